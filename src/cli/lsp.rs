//! The `ublc lsp` command, which starts the language server.

use std::io;

use super::flags::CompileFlags;
use super::{Failure, Reporter};
use crate::lsp;

/// Run the language server (LSP) for an editor, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "An editor starts it. Example, in Neovim:\n  \
    :lua vim.lsp.start({ name = 'ublc', cmd = { 'ublc', 'lsp' }, root_dir = vim.fn.getcwd() })")]
pub struct LspCommand {
    /// Has no effect; some editors pass it
    #[arg(long)]
    stdio: bool,

    #[command(flatten)]
    flags: CompileFlags,
}

impl LspCommand {
    /// The status is 1 if the editor did not send `shutdown`, as the protocol requires.
    pub fn execute(self, reporter: &mut Reporter) -> Result<u8, Failure> {
        let settings = self.flags.settings()?;
        let changes = settings.changes(reporter)?;
        let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
        match lsp::serve(&mut input, &mut output, &settings.disk, changes.language()) {
            Ok(was_shut_down) => Ok((!was_shut_down).into()),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(0),
            Err(error) => Err(Failure::cannot_read_stdin(error)),
        }
    }
}
