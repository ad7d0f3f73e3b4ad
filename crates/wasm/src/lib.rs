//! The shell for WebAssembly. It answers the explorer's questions, as the server of `ublc explore` does.
//!
//! Only numbers can cross into a module, so the two sides share one buffer:
//!
//! 1. JavaScript calls [`buffer`] with the length of a question, and copies the question's JSON to the
//!    address that it gets.
//! 2. It calls [`answer`], which puts the answer's JSON in the buffer and gives its length.
//! 3. It calls [`buffer`] with that length, and reads the answer from the address that it gets.

#![cfg(target_family = "wasm")]

use std::cell::RefCell;
use std::sync::Arc;

use ublc::{Answerer, NoFiles};

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();
    static ANSWERER: Answerer = Answerer::new(Arc::new(NoFiles("the page has no such file; add it under Files")));
}

/// Makes the buffer `length` bytes long, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the question in the buffer by its answer, and gives the answer's length.
#[unsafe(no_mangle)]
pub extern "C" fn answer() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let answer = ANSWERER.with(|answerer| answerer.answer_request(buffer));
        *buffer = answer.unwrap_or_else(|refusal| refusal.as_answer()).get().into();
        buffer.len()
    })
}
