//! JSON-RPC, over the messages of [`framing`]. Invalid input gets an error response.

use std::io::{self, BufRead, Write};

use gen_lsp_types::ErrorCodes;
use serde_json::{Value, json};

use crate::framing;

/// An error response, with a message for the user.
pub struct RpcError {
    code: i32,
    pub message: String,
}

impl RpcError {
    pub fn new(code: impl Into<i32>, message: impl Into<String>) -> RpcError {
        RpcError { code: code.into(), message: message.into() }
    }
}

impl From<serde_json::Error> for RpcError {
    fn from(error: serde_json::Error) -> RpcError {
        RpcError::new(ErrorCodes::InvalidParams, error.to_string())
    }
}

pub enum RpcMessage {
    Request {
        id: Value,
        method: String,
        parameters: Value,
    },
    Notification {
        method: String,
        parameters: Value,
    },
    /// The editor's response to a request from the server. The server ignores it.
    Response,
    /// The `id` is null if it could not be read.
    Invalid {
        id: Value,
        error: RpcError,
    },
}

/// Returns `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<RpcMessage>> {
    let unreadable = |message| RpcMessage::Invalid {
        id: Value::Null,
        error: RpcError::new(ErrorCodes::ParseError, message),
    };
    Ok(framing::read(input)?.map(|message| message.map_or_else(unreadable, classify)))
}

fn classify(mut json: Value) -> RpcMessage {
    let is_response = json.get("result").or(json.get("error")).is_some();
    let [id, method, parameters] =
        ["id", "method", "params"].map(|field| json.get_mut(field).map(Value::take));
    let is_id = |id: &Value| id.is_number() || id.is_string();
    let parameters = parameters.unwrap_or_default();
    match (id, method) {
        (None, Some(Value::String(method))) => RpcMessage::Notification { method, parameters },
        (Some(id), Some(Value::String(method))) if is_id(&id) => {
            RpcMessage::Request { id, method, parameters }
        }
        (_, None) if is_response => RpcMessage::Response,
        (id, _) => {
            let message = "a request is an object with a `method` that is a string, and an `id` that \
                is a number or a string";
            let error = RpcError::new(ErrorCodes::InvalidRequest, message);
            RpcMessage::Invalid { id: id.filter(is_id).unwrap_or_default(), error }
        }
    }
}

/// The messages that the server has yet to send.
#[derive(Default)]
pub struct Outbox {
    waiting: Vec<Value>,
    requests: u64,
}

impl Outbox {
    pub fn respond(&mut self, id: Value, result: Result<Value, RpcError>) {
        self.waiting.push(match result {
            Ok(result) => json!({ "id": id, "result": result }),
            Err(RpcError { code, message }) => {
                json!({ "id": id, "error": { "code": code, "message": message } })
            }
        });
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.waiting.push(json!({ "method": method, "params": parameters }));
    }

    pub fn request(&mut self, method: &str, parameters: Value) {
        self.requests += 1;
        self.waiting.push(json!({ "id": self.requests, "method": method, "params": parameters }));
    }

    pub fn send(&mut self, output: &mut impl Write) -> io::Result<()> {
        for mut message in self.waiting.drain(..) {
            message["jsonrpc"] = "2.0".into();
            framing::write(output, &message)?;
        }
        output.flush()
    }
}
