//! The language server. Each open file is checked as the main file of a program, afresh after every
//! edit, which is fast enough that nothing need be incremental or run in the background.
//!
//! | File | Answers with |
//! | --- | --- |
//! | [`workspace`], [`positions`] | the editor's buffers, and its way of naming places in them |
//! | [`diagnostics`] | errors, warnings and their quick fixes |
//! | [`names`] | hover, definition and symbols |
//! | [`references`], [`rename`] | references and rename, across files |
//! | [`completion`] | what could be typed next |
//! | [`text`] | formatting and colours |

mod completion;
mod diagnostics;
mod names;
mod positions;
mod references;
mod rename;
mod text;
mod workspace;

use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::workspace::Workspace;
use crate::source::Loader;
use crate::syntax::Dialect;

/// Why a request has no answer, in words for the user.
type Refusal = String;

#[derive(PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

/// Serves until the editor leaves. Returns whether it asked for `shutdown` first.
pub fn serve(
    input: &mut impl BufRead,
    output: &mut impl Write,
    disk: &dyn Loader,
    dialect: Option<&Dialect>,
) -> io::Result<bool> {
    let (mut workspace, mut phase) = (Workspace::new(disk, dialect), Phase::Starting);
    while let Some(message) = Message::read(input)? {
        match message {
            Message::Request(request) => {
                Message::from(respond(&mut workspace, &mut phase, request)).write(output)?
            }
            Message::Notification(notice) if notice.method == "exit" => break,
            Message::Notification(notice) if phase == Phase::Serving => {
                // A fault of ours in one text should not cost the editor its server.
                let changes =
                    catch_unwind(AssertUnwindSafe(|| take_notice(&mut workspace, notice)));
                for uri in changes.ok().and_then(Result::ok).unwrap_or_default() {
                    let parameters = diagnostics::publish(&workspace, uri);
                    let method = "textDocument/publishDiagnostics".into();
                    Message::from(Notification::new(method, parameters)).write(output)?;
                }
            }
            _ => {}
        }
    }
    Ok(phase == Phase::ShutDown)
}

/// Gives the documents that have been checked again.
fn take_notice(workspace: &mut Workspace, notice: Notification) -> serde_json::Result<Vec<Uri>> {
    Ok(match &*notice.method {
        "textDocument/didOpen" => {
            let DidOpenTextDocumentParams { text_document: it } =
                serde_json::from_value(notice.params)?;
            workspace.open(it.uri, it.version, it.text)
        }
        "textDocument/didChange" => {
            let DidChangeTextDocumentParams { text_document: it, content_changes } =
                serde_json::from_value(notice.params)?;
            workspace.change(it.text_document_identifier.uri, it.version, content_changes)
        }
        "textDocument/didClose" => {
            let DidCloseTextDocumentParams { text_document: it } =
                serde_json::from_value(notice.params)?;
            workspace.close(it.uri)
        }
        // A file that some document uses may have appeared or changed.
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.check_all(),
        _ => Vec::new(),
    })
}

fn respond(workspace: &mut Workspace, phase: &mut Phase, request: Request) -> Response {
    let Request { id, method, params } = request;
    let result = match (&*method, &phase) {
        ("initialize", Phase::Starting) => {
            *phase = Phase::Serving;
            workspace.add_folders(folders(&params));
            Ok(introduction())
        }
        (_, Phase::Starting) => {
            Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into()))
        }
        (_, Phase::ShutDown) => Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
        ("shutdown", _) => {
            *phase = Phase::ShutDown;
            Ok(Value::Null)
        }
        _ => catch_unwind(AssertUnwindSafe(|| answer(workspace, &method, params))).unwrap_or_else(
            |_| Err((ErrorCode::InternalError, format!("`ublc` failed on {method}"))),
        ),
    };
    match result {
        Ok(value) => Response::new_ok(id, value),
        Err((code, text)) => Response::new_err(id, code as i32, text),
    }
}

fn answer(
    workspace: &Workspace,
    method: &str,
    parameters: Value,
) -> Result<Value, (ErrorCode, Refusal)> {
    fn call<P: DeserializeOwned, R: Serialize>(
        parameters: Value,
        handler: impl FnOnce(P) -> Result<R, Refusal>,
    ) -> Result<Value, (ErrorCode, Refusal)> {
        let parameters = serde_json::from_value(parameters)
            .map_err(|it| (ErrorCode::InvalidParams, it.to_string()))?;
        handler(parameters)
            .map(|result| json!(result))
            .map_err(|text| (ErrorCode::RequestFailed, text))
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
        _ => Err((ErrorCode::MethodNotFound, format!("`ublc` does not answer {method}"))),
    }
}

/// The folders that the editor has open.
fn folders(parameters: &Value) -> impl Iterator<Item = Uri> {
    let listed =
        parameters["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
    listed.chain([&parameters["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok())
}

fn introduction() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "ublc", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "completionProvider": { "triggerCharacters": ["."] },
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "semanticTokensProvider": {
                "legend": { "tokenTypes": text::TOKEN_TYPES, "tokenModifiers": [] },
                "full": true,
            },
        },
    })
}
