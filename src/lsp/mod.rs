//! The language server. After every edit, it checks each affected open file again as the main file
//! of a program. That is fast enough, so nothing is incremental or runs in the background.
//!
//! | File | Handles |
//! | --- | --- |
//! | [`transport`], [`client`] | the protocol's messages, and the editor's capabilities |
//! | [`workspace`], [`overlay`], [`positions`] | the open documents, and positions in them |
//! | [`watchers`] | requests to watch files on the disk |
//! | [`diagnostics`] | errors, warnings and their quick fixes |
//! | [`names`] | hover, definition and symbols |
//! | [`references`], [`rename`] | references and rename, across files |
//! | [`completion`] | what could be typed next |
//! | [`text`] | formatting and colours |

mod client;
mod completion;
mod diagnostics;
mod names;
mod overlay;
mod positions;
mod references;
mod rename;
mod text;
mod transport;
mod uris;
mod watchers;
mod workspace;

use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, ErrorCodes, ExecuteCommandParams, LspErrorCodes, MessageType, Uri,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};
use ublc_source::Loader;

use self::client::{APPLY_FIX, Client};
use self::transport::{Outbox, RpcError, RpcMessage};
use self::watchers::Watchers;
use self::workspace::Workspace;
use crate::driver::Language;

/// The reason why a request is refused, as a message for the user.
type RefusalReason = String;

#[derive(PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct LanguageServer<'a> {
    phase: Phase,
    workspace: Workspace<'a>,
    watchers: Watchers,
    outbox: Outbox,
}

/// Serves until the editor exits or closes the input. Returns whether the editor sent `shutdown`
/// first.
pub fn serve(
    input: &mut impl BufRead,
    output: &mut impl Write,
    disk: &dyn Loader,
    language: Language,
) -> io::Result<bool> {
    let (workspace, (watchers, outbox)) = (Workspace::new(disk, language), Default::default());
    let mut server = LanguageServer { phase: Phase::Starting, workspace, watchers, outbox };
    while let Some(message) = transport::read(input)? {
        match message {
            RpcMessage::Request { id, method, parameters } => {
                let result = guarded(&method, || server.respond(&method, parameters));
                server.outbox.respond(id, result);
            }
            RpcMessage::Notification { method, .. } if method == "exit" => break,
            RpcMessage::Notification { method, parameters } if server.phase == Phase::Serving => {
                // A notification has no answer, so its error goes to the editor's log.
                if let Err(error) =
                    guarded(&method, || server.handle_notification(&method, parameters))
                {
                    let message = format!("{method} was ignored: {}", error.message);
                    let entry = json!({ "type": MessageType::Error, "message": message });
                    server.outbox.notify("window/logMessage", entry);
                }
            }
            RpcMessage::Invalid { id, error } => server.outbox.respond(id, Err(error)),
            RpcMessage::Notification { .. } | RpcMessage::Response => {}
        }
        server.outbox.send(output)?;
    }
    Ok(server.phase == Phase::ShutDown)
}

/// Turns a panic into an error response, so that a bug on one document does not stop the server.
fn guarded<T>(method: &str, handler: impl FnOnce() -> Result<T, RpcError>) -> Result<T, RpcError> {
    let failed = |_| RpcError::new(ErrorCodes::InternalError, format!("`ublc` failed on {method}"));
    catch_unwind(AssertUnwindSafe(handler)).map_err(failed)?
}

impl LanguageServer<'_> {
    fn handle_notification(&mut self, method: &str, parameters: Value) -> Result<(), RpcError> {
        let LanguageServer { workspace, watchers, outbox, .. } = self;
        let checked_again = match method {
            "initialized" => {
                watchers.start(workspace, outbox);
                Vec::new()
            }
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document: it } = from_value(parameters)?;
                workspace.open(it.uri, it.version, it.text)
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: it, content_changes } =
                    from_value(parameters)?;
                workspace.change(it.text_document_identifier.uri, it.version, content_changes)
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document: it } = from_value(parameters)?;
                workspace.close(it.uri)
            }
            // A file that some document uses may have appeared or changed.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.check_all(),
            "workspace/didChangeWorkspaceFolders" => {
                let DidChangeWorkspaceFoldersParams { event } = from_value(parameters)?;
                workspace.remove_folders(event.removed.into_iter().map(|it| it.uri));
                workspace.add_folders(event.added.into_iter().map(|it| it.uri));
                Vec::new()
            }
            _ => return Ok(()),
        };
        watchers.update(workspace, outbox);
        for uri in checked_again {
            let parameters = json!(diagnostics::publish(workspace, uri));
            outbox.notify("textDocument/publishDiagnostics", parameters);
        }
        Ok(())
    }

    fn respond(&mut self, method: &str, parameters: Value) -> Result<Value, RpcError> {
        match (method, &self.phase) {
            ("initialize", Phase::Starting) => self.initialize(&parameters),
            (_, Phase::Starting) => {
                Err(RpcError::new(ErrorCodes::ServerNotInitialized, "`initialize` comes first"))
            }
            (_, Phase::ShutDown) => {
                Err(RpcError::new(ErrorCodes::InvalidRequest, "the server has shut down"))
            }
            ("initialize", _) => {
                Err(RpcError::new(ErrorCodes::InvalidRequest, "`initialize` comes only once"))
            }
            ("shutdown", _) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            ("workspace/executeCommand", _) => self.apply_fix(from_value(parameters)?),
            _ => answer(&self.workspace, method, parameters),
        }
    }

    fn initialize(&mut self, parameters: &Value) -> Result<Value, RpcError> {
        if !parameters.is_object() {
            return Err(RpcError::new(ErrorCodes::InvalidParams, "`initialize` takes an object"));
        }
        self.phase = Phase::Serving;
        self.workspace.client = Client::new(parameters["capabilities"].clone());
        self.workspace.add_folders(folders(parameters));
        Ok(self.workspace.client.initialize_result())
    }

    /// Asks the editor to apply the edit that is the command's argument.
    fn apply_fix(&mut self, request: ExecuteCommandParams) -> Result<Value, RpcError> {
        let (APPLY_FIX, Some([edit])) = (&*request.command, request.arguments.as_deref()) else {
            let message = format!("the only command is `{APPLY_FIX}`, which takes one edit");
            return Err(RpcError::new(ErrorCodes::InvalidParams, message));
        };
        self.outbox.request("workspace/applyEdit", json!({ "edit": edit }));
        Ok(Value::Null)
    }
}

fn answer(workspace: &Workspace, method: &str, parameters: Value) -> Result<Value, RpcError> {
    fn call<P: DeserializeOwned, R: Serialize>(
        parameters: Value,
        handler: impl FnOnce(P) -> Result<R, RefusalReason>,
    ) -> Result<Value, RpcError> {
        let result = handler(from_value(parameters)?);
        result.map(|it| json!(it)).map_err(|text| RpcError::new(LspErrorCodes::RequestFailed, text))
    }
    match method.strip_prefix("textDocument/").unwrap_or_default() {
        "hover" => call(parameters, |it| Ok(names::hover(workspace, it))),
        "definition" => call(parameters, |it| Ok(names::definition(workspace, it))),
        "documentSymbol" => call(parameters, |it| Ok(names::symbols(workspace, it))),
        "references" => call(parameters, |it| Ok(references::find(workspace, it))),
        "prepareRename" => call(parameters, |it| rename::prepare(workspace, it)),
        "rename" => call(parameters, |it| rename::rename(workspace, it)),
        "completion" => call(parameters, |it| Ok(completion::complete(workspace, it))),
        "codeAction" => call(parameters, |it| Ok(diagnostics::quick_fixes(workspace, it))),
        "formatting" => call(parameters, |it| Ok(text::format(workspace, it))),
        "semanticTokens/full" => call(parameters, |it| Ok(text::colours(workspace, it))),
        _ => Err(RpcError::new(
            ErrorCodes::MethodNotFound,
            format!("`ublc` does not answer {method}"),
        )),
    }
}

/// Returns the folders that the editor has open.
fn folders(parameters: &Value) -> impl Iterator<Item = Uri> {
    let listed =
        parameters["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
    listed.chain([&parameters["rootUri"]]).filter_map(|uri| uri.as_str().map(Uri::from))
}
