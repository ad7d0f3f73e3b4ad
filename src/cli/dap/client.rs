//! The connection to the editor. A thread reads its requests, so that a running program can be paused.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::framing;

#[derive(Deserialize)]
pub struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

impl Request {
    pub fn arguments<'a, T: Deserialize<'a>>(&'a self) -> Result<T, String> {
        T::deserialize(&self.arguments).map_err(|error| format!("in `{}`: {error}", self.command))
    }
}

pub struct Client {
    requests: Receiver<Result<Request, String>>,
    sent: u64,
    /// The numbers that the editor gives to the first line and the first column.
    pub first_line: usize,
    pub first_column: usize,
}

pub enum Received {
    Request(Request),
    Nothing,
    Closed,
}

impl Client {
    pub fn on_standard_streams() -> Client {
        let (sender, requests) = mpsc::channel();
        thread::spawn(move || {
            while let Ok(Some(message)) = framing::read(&mut io::stdin().lock()) {
                let request = message.and_then(|json| {
                    serde_json::from_value(json)
                        .map_err(|error| format!("the message is not a request: {error}"))
                });
                if sender.send(request).is_err() {
                    break;
                }
            }
        });
        Client { requests, sent: 0, first_line: 1, first_column: 1 }
    }

    pub fn initialize(&mut self, request: &Request) {
        let first = |name: &str| usize::from(request.arguments[name] != false);
        (self.first_line, self.first_column) = (first("linesStartAt1"), first("columnsStartAt1"));
    }

    /// Returns the next request, or `None` if the editor has gone.
    pub fn wait(&mut self) -> Option<Request> {
        loop {
            match self.receive(Duration::MAX) {
                Received::Request(request) => return Some(request),
                Received::Nothing => {}
                Received::Closed => return None,
            }
        }
    }

    pub fn receive(&mut self, timeout: Duration) -> Received {
        match self.requests.recv_timeout(timeout) {
            Ok(Ok(request)) => Received::Request(request),
            // A response needs the request's number, so this goes to the editor's console.
            Ok(Err(reason)) => self.say(&reason).map_or(Received::Closed, |()| Received::Nothing),
            Err(RecvTimeoutError::Timeout) => Received::Nothing,
            Err(RecvTimeoutError::Disconnected) => Received::Closed,
        }
    }

    pub fn respond(&mut self, request: &Request, result: Result<Value, String>) -> io::Result<()> {
        let Request { seq, command, .. } = request;
        let mut message = json!({ "type": "response", "request_seq": seq, "command": command, "success": result.is_ok() });
        let body = result.unwrap_or_else(|reason| {
            message["message"] = reason.into();
            json!({})
        });
        self.send(message, body)
    }

    pub fn event(&mut self, name: &str, body: Value) -> io::Result<()> {
        self.send(json!({ "type": "event", "event": name }), body)
    }

    pub fn output(&mut self, category: &str, text: &str) -> io::Result<()> {
        self.event("output", json!({ "category": category, "output": text }))
    }

    /// Shows a line of the debugger's own in the editor's console.
    pub fn say(&mut self, text: &str) -> io::Result<()> {
        self.output("console", &format!("{text}\n"))
    }

    fn send(&mut self, mut message: Value, body: Value) -> io::Result<()> {
        self.sent += 1;
        message["seq"] = self.sent.into();
        if !body.is_null() {
            message["body"] = body;
        }
        let mut output = io::stdout().lock();
        framing::write(&mut output, &message)?;
        output.flush()
    }
}
