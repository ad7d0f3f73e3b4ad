//! Plays the editor's part for `ublc lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Editor {
    pub server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    requests: i32,
    /// What the server offered in its answer to `initialize`.
    pub offers: Value,
    /// The parameters of the notifications that came before the last answer, in order.
    pub published: Vec<Value>,
    /// Every request that the server has made.
    pub asked: Vec<Value>,
}

/// Those of an editor that takes the richest form of most answers.
pub fn capabilities() -> Value {
    let kinds = json!({ "valueSet": Vec::from_iter(1..=26) });
    json!({ "textDocument": {
        "hover": { "contentFormat": ["markdown", "plaintext"] },
        "completion": {
            "completionItem": { "documentationFormat": ["markdown"] },
            "completionItemKind": kinds,
        },
        "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
        "publishDiagnostics": {
            "relatedInformation": true,
            "versionSupport": true,
            "tagSupport": { "valueSet": [1, 2] },
        },
        "codeAction": {
            "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } },
            "isPreferredSupport": true,
        },
        "rename": { "prepareSupport": true },
        "semanticTokens": {
            "requests": { "full": true },
            "tokenTypes": ["macro", "comment", "string", "number", "type", "keyword"],
        },
    } })
}

/// A message's bytes after their header.
pub fn framed(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

impl Editor {
    pub fn start(root: Option<&str>) -> Editor {
        Editor::with(root, capabilities())
    }

    pub fn with(root: Option<&str>, capabilities: Value) -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
        Editor::on(command.arg("lsp").env_remove("UBLC_FLAGS"), root, capabilities)
    }

    pub fn on(command: &mut Command, root: Option<&str>, capabilities: Value) -> Editor {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.stderr(Stdio::piped()).spawn().unwrap();
        let (input, output) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (requests, offers, published, asked) = Default::default();
        let mut editor = Editor { server, input, output, requests, offers, published, asked };
        let parameters = json!({ "rootUri": root, "capabilities": capabilities });
        editor.offers = editor.request("initialize", parameters).unwrap()["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(&framed(message.to_string().as_bytes()));
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({ "method": method, "params": parameters }));
    }

    /// A refusal is its message.
    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": parameters }));
        self.published.clear();
        loop {
            let mut message = self.receive();
            if message.get("method").is_some() {
                self.published.push(message["params"].take());
                continue;
            }
            assert_eq!(message["id"], self.requests, "{message}");
            let refusal = message["error"]["message"].as_str().map(String::from);
            return refusal.map_or(Ok(message["result"].take()), Err);
        }
    }

    /// The next response or notification. A request is granted, and noted.
    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.output.read_line(&mut header).unwrap() > 0, "the server has gone");
        }
        let length = header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
        let mut body = vec![0; length];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        let (Some(id), Some(_)) = (message.get("id"), message.get("method")) else {
            return message;
        };
        self.send(json!({ "id": id, "result": null }));
        self.asked.push(message);
        self.receive()
    }

    /// Waits for the diagnostics of a document.
    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        loop {
            let notice = self.receive();
            if notice["params"]["uri"] == uri {
                return notice["params"]["diagnostics"].as_array().unwrap().clone();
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
