//! `ublc completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Arguments, Failure, output};

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    source <(ublc completions bash)\n  \
    ublc completions fish > ~/.config/fish/completions/ublc.fish")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<(), Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "ublc", &mut script);
        output::print_bytes(&script)
    }
}
