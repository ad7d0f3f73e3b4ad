//! Builds `module.rs` as WebAssembly, and has `web/bench/interpreter.js` time it in Node.js.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::TimedRun;

const TARGET: &str = "wasm32-unknown-unknown";

/// Returns the module's path.
pub fn build_module(profile: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wasm");
    let status = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--package", "ublc-wasm-bench", "--examples"])
        .args(["--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&folder)
        .status();
    assert!(status.is_ok_and(|it| it.success()), "the module for {TARGET} could not be built");
    folder.join(TARGET).join(profile).join("examples/interpreters.wasm")
}

/// One process makes all the runs of an interpreter, so that Node.js optimises the module only once.
#[expect(clippy::zombie_processes, reason = "it ends with its input, when the benchmark ends")]
pub fn start(module: &Path, interpreter: u8) -> TimedRun {
    let mut node = Command::new("node")
        .args([Path::new("web/bench/interpreter.js"), module])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Node.js is installed");
    let mut requests = node.stdin.take().expect("it is a pipe");
    let mut replies = BufReader::new(node.stdout.take().expect("it is a pipe")).lines();
    Box::new(move |rom, input| {
        let request = [&[interpreter][..], &(rom.len() as u16).to_be_bytes(), rom, input].concat();
        requests.write_all(format!("{request:?}\n").as_bytes()).expect("Node.js is running");
        let reply = replies.next().and_then(Result::ok).expect("Node.js replies");
        serde_json::from_str(&reply).expect("the reply is a time and an output")
    })
}
