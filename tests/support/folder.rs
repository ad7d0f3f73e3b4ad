//! Runs the built `ublc` in a folder of its own.

use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// A working directory, on a host with no display and no sound server.
pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// What a run that went well printed.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!((self.status, self.stderr.as_str()), (0, ""), "{}", self.stdout);
        self.stdout
    }
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `line` is split at spaces, and `@` stands for the project's folder.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
        let words = line.split_whitespace().map(|it| it.replace('@', env!("CARGO_MANIFEST_DIR")));
        command.args(words).current_dir(self.0.path());
        for variable in ["UBLC_FLAGS", "CLICOLOR_FORCE", "DISPLAY"] {
            command.env_remove(variable);
        }
        command.env("PULSE_SERVER", self.path("pulse")).env("ALSA_CONFIG_PATH", self.path("alsa"));
        command
    }

    pub fn ublc(&self, line: &str) -> Ran {
        finish(&mut self.command(line), b"")
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Ran {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).and_then(|()| file.rewind()).unwrap();
    let output = command.stdin(file).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Ran { status: output.status.code().unwrap(), stdout, stderr }
}
