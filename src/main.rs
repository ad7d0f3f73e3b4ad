//! The `ublc` command.

/// A short run spends much of its time on fresh pages of memory, and this asks for fewer.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ublc::command_line()
}
