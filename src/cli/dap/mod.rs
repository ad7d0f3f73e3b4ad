//! The `ublc dap` command: the debugger's face for editors, in the Debug Adapter Protocol.
//!
//! | File | Holds |
//! | --- | --- |
//! | [`client`] | the messages to and from the editor |
//! | [`launch`] | the program that the editor asks for |
//! | [`session`] | the loop that moves the debugger and answers requests |
//! | [`breakpoints`], [`inspection`], [`memory`] | the other requests |
//! | [`outside`] | the window and the input of the program |

mod breakpoints;
mod client;
mod inspection;
mod launch;
mod memory;
mod outside;
mod session;

use std::io;

use serde_json::{Value, json};

use self::breakpoints::Wishes;
use self::client::{Client, Request};
use self::launch::Launched;
use super::flags::{RunFlags, Settings};
use super::{Failure, Reporter};
use crate::driver::Language;

/// Run the debugger (DAP) for an editor, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "An editor starts it. Example of a launch configuration:\n  \
    { \"type\": \"ubl\", \"request\": \"launch\", \"name\": \"Debug\", \"program\": \"game.ubl\" }")]
pub struct DapCommand {
    #[command(flatten)]
    flags: RunFlags,
}

impl DapCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<(), Failure> {
        let settings = self.flags.settings_to_debug()?;
        let changes = settings.changes(reporter)?;
        match serve(&mut Client::on_standard_streams(), &settings, changes.language()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::cannot_write_stdout(error))
            }
            _ => Ok(()),
        }
    }
}

/// Answers requests until a program is launched, and then hands over to its session. An editor may
/// set breakpoints before or after it launches the program.
fn serve(client: &mut Client, settings: &Settings, language: Language) -> io::Result<()> {
    let (mut wishes, mut is_configured) = (Wishes::default(), false);
    while let Some(request) = client.wait() {
        let result = match &*request.command {
            "initialize" => {
                client.initialize(&request);
                client.respond(&request, Ok(capabilities()))?;
                client.event("initialized", Value::Null)?;
                continue;
            }
            "launch" => match Launched::new(&request, settings, language, client)? {
                Ok(launched) => {
                    client.respond(&request, Ok(Value::Null))?;
                    return session::run(client, &launched, wishes, is_configured);
                }
                Err(reason) => Err(reason),
            },
            "configurationDone" => {
                is_configured = true;
                Ok(Value::Null)
            }
            "disconnect" => return client.respond(&request, Ok(Value::Null)),
            "attach" => Err("a program cannot be attached to; launch it instead".into()),
            _ => wishes
                .note(&request, client)
                .map(|answer| answer.map(|ids| wishes.answer(&ids, client)))
                .unwrap_or_else(|| {
                    answer_always(&request).unwrap_or_else(|| {
                        Err(format!("`{}` needs a launched program", request.command))
                    })
                }),
        };
        client.respond(&request, result)?;
    }
    Ok(())
}

/// Answers the requests that do not depend on a program.
fn answer_always(request: &Request) -> Option<Result<Value, String>> {
    match &*request.command {
        "threads" => Some(Ok(json!({ "threads": [{ "id": session::THREAD, "name": "Uxn" }] }))),
        // A failed check always stops the program.
        "setExceptionBreakpoints" => Some(Ok(Value::Null)),
        _ => None,
    }
}

fn capabilities() -> Value {
    let supported = [
        "ConfigurationDoneRequest",
        "ConditionalBreakpoints",
        "FunctionBreakpoints",
        "InstructionBreakpoints",
        "DataBreakpoints",
        "StepBack",
        "SteppingGranularity",
        "EvaluateForHovers",
        "ExceptionInfoRequest",
        "DisassembleRequest",
        "ReadMemoryRequest",
        "DelayedStackTraceLoading",
        "TerminateRequest",
    ];
    supported.into_iter().map(|name| (format!("supports{name}"), true)).collect()
}
