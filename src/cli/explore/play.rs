//! Keeps the programs that pages are playing. A machine cannot move between threads, so each has a
//! thread of its own, which sleeps between requests.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread;

use ublc_player::{Player, starts_a_program};

/// This is more than one person watches at once. A closed tab leaves its session behind, so a new
/// session replaces the one that has been unused for longest.
const MAX_SESSIONS: usize = 8;

/// A request, and where its reply goes.
type Job = (Vec<u8>, Sender<Vec<u8>>);

/// Each session has the random name that its page chose. The one that was used last is at the back.
#[derive(Default)]
pub struct Sessions(Mutex<VecDeque<(String, Sender<Job>)>>);

pub enum PlayFailure {
    Dropped,
    Crashed,
}

impl Sessions {
    /// Returns the player's reply. An empty request ends the session.
    pub fn answer(&self, name: &str, request: Vec<u8>) -> Result<Vec<u8>, PlayFailure> {
        let mut sessions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = sessions.iter().position(|it| it.0 == name);
        let jobs = match index.and_then(|index| sessions.remove(index)) {
            _ if request.is_empty() => return Ok(Vec::new()),
            Some((_, jobs)) => jobs,
            None if starts_a_program(&request) => spawn_player(),
            None => return Err(PlayFailure::Dropped),
        };
        let (sender, reply) = mpsc::channel();
        jobs.send((request, sender)).map_err(|_| PlayFailure::Crashed)?;
        if sessions.len() == MAX_SESSIONS {
            sessions.pop_front();
        }
        sessions.push_back((name.into(), jobs));
        drop(sessions);
        reply.recv().map_err(|_| PlayFailure::Crashed)
    }
}

/// The thread ends when the sender is dropped. If no thread can be started, sending fails.
fn spawn_player() -> Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    _ = thread::Builder::new().spawn(move || {
        let mut player = Player::default();
        for (request, reply) in jobs {
            _ = reply.send(player.answer(&request));
        }
    });
    sender
}
