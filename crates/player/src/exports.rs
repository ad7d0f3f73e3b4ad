//! The shell for WebAssembly. Only numbers can cross into a module, so the two sides share one
//! buffer, as they do in `crates/wasm`.

use std::cell::RefCell;

use crate::Player;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();
    static PLAYER: RefCell<Player> = RefCell::default();
}

/// Makes the buffer `length` bytes long, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer by its reply, and gives the reply's length.
#[unsafe(no_mangle)]
pub extern "C" fn answer() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = PLAYER.with_borrow_mut(|player| player.answer(buffer));
        buffer.len()
    })
}
