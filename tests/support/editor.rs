//! Plays the editor's part for `ublc lsp`.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

pub struct Editor {
    pub server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    requests: i32,
    /// The diagnostics that came before the last answer, in order.
    pub published: Vec<Value>,
}

impl Editor {
    pub fn start(root: Option<&str>) -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
        command.arg("lsp").env_remove("UBLC_FLAGS").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.stderr(Stdio::piped()).spawn().unwrap();
        let (input, output) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let mut editor = Editor { server, input, output, requests: 0, published: Vec::new() };
        editor.request("initialize", json!({ "rootUri": root, "capabilities": {} })).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.into(), parameters)).write(&mut self.input).unwrap();
    }

    /// A refusal is its message.
    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.requests += 1;
        Message::from(Request::new(self.requests.into(), method.into(), parameters))
            .write(&mut self.input)
            .unwrap();
        self.published.clear();
        loop {
            match self.receive() {
                Message::Response(response) => {
                    return response.response_result.map_err(|it| it.message);
                }
                Message::Notification(notice) => self.published.push(notice.params),
                Message::Request(request) => panic!("{request:?}"),
            }
        }
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.output).unwrap().expect("the server has gone")
    }

    /// Waits for the diagnostics of a document.
    fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        loop {
            if let Message::Notification(notice) = self.receive()
                && notice.params["uri"] == uri
            {
                return notice.params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        let document = json!({ "uri": uri, "languageId": "ubl", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.diagnostics(uri)
    }

    /// With no range, `text` is the whole document.
    pub fn change(&mut self, uri: &str, range: Option<[Value; 2]>, text: &str) -> Vec<Value> {
        let change = match range {
            Some([start, end]) => json!({ "range": { "start": start, "end": end }, "text": text }),
            None => json!({ "text": text }),
        };
        let document = json!({ "uri": uri, "version": 1 });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
        self.diagnostics(uri)
    }
}

/// The editor's name for a byte offset.
pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}
