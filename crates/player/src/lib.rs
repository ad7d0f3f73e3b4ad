//! Plays a ROM for a web page. A [`Player`] turns one request into one reply, and does a bounded
//! amount of work for each. The page keeps the time, so nothing here waits or reads a clock.
//!
//! The same bytes go to the server of `ublc explore`, or through `crates/wasm` to a Worker.
//! `protocol.rs` defines them, and `web/page/player/protocol.js` is the other side.

// This crate is part of the core, which may not touch the host: see `clippy.toml`.
#![cfg_attr(
    not(test),
    deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)
)]

mod folder;
mod protocol;
mod run;
#[cfg(test)]
mod tests;

pub use self::protocol::starts_a_program;
use self::protocol::{End, Reply, Request};
use self::run::Run;

#[derive(Default)]
pub struct Player {
    run: Option<Run>,
}

impl Player {
    /// A request that makes no sense ends the run, with a reply that says why.
    pub fn answer(&mut self, request: &[u8]) -> Vec<u8> {
        let reply = Request::read(request).and_then(|request| self.advance(&request));
        let reply = reply.unwrap_or_else(|reason| Reply {
            end: Some(End::Fault(format!("The player cannot go on, because {reason}."))),
            ..Reply::default()
        });
        if reply.end.is_some() {
            self.run = None;
        }
        reply.write()
    }

    fn advance(&mut self, request: &Request) -> Result<Reply, &'static str> {
        if let Some(start) = &request.start {
            self.run = Some(Run::new(start));
        }
        self.run.as_mut().ok_or("no program is running")?.advance(request)
    }
}
