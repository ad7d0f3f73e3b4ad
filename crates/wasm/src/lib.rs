//! The shell for WebAssembly. Each file in `examples/` is a module that turns a request into a reply.
//! They are not binaries, because `cargo install --git` refuses a repository in which two packages have those.
//!
//! Only numbers can cross into a module, so the two sides share one buffer. `web/page/site/exchange.js`
//! is the other side:
//!
//! 1. It calls `buffer` with the length of a request, and copies the request to the address that it gets.
//! 2. It calls `answer`, which puts the reply in the buffer and gives its length.
//! 3. It calls `buffer` with that length, and reads the reply from the address that it gets.

/// Makes a module of a function from a request's bytes to its reply's. For any other target it makes a
/// program that does nothing, so that the whole workspace still builds.
#[macro_export]
macro_rules! module {
    ($reply:expr) => {
        fn main() {}

        #[cfg(target_family = "wasm")]
        const _: () = {
            thread_local! {
                static BUFFER: std::cell::RefCell<Vec<u8>> = Default::default();
            }

            #[unsafe(no_mangle)]
            extern "C" fn buffer(length: usize) -> *mut u8 {
                BUFFER.with_borrow_mut(|buffer| {
                    buffer.resize(length, 0);
                    buffer.as_mut_ptr()
                })
            }

            #[unsafe(no_mangle)]
            extern "C" fn answer() -> usize {
                let reply: fn(&[u8]) -> Vec<u8> = $reply;
                BUFFER.with_borrow_mut(|buffer| {
                    *buffer = reply(buffer);
                    buffer.len()
                })
            }
        };
    };
}
