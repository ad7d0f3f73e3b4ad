//! The `ublc` command.

fn main() -> std::process::ExitCode {
    ublc::command_line()
}
