//! A launched program. The loop takes turns at answering the editor and at moving the debugger.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};
use ublc_source::{Diagnostic, render};
use ublc_uxn::RunOptions;
use ublc_uxn::varvara::{Computer, OwnedHost};

use super::answer_always;
use super::breakpoints::Wishes;
use super::client::{Client, Received, Request};
use super::inspection::Handles;
use super::launch::Launched;
use super::outside::{Outside, Stream, Written};
use crate::cli::disk;
use crate::debugger::{Advance, Debugger, Motion, Stop, Watchpoint};
use crate::dialect::Dialect;

/// Uxn has one thread.
pub const THREAD: u32 = 1;

/// A program that waits is woken at this interval, which is well under a frame.
const WAITING: Duration = Duration::from_millis(2);
/// While the program is stopped, its window is redrawn at this interval.
const STOPPED: Duration = Duration::from_millis(50);

pub struct Session<'a> {
    pub client: &'a mut Client,
    pub debugger: Debugger<'a>,
    pub grammar: Dialect,
    pub outside: Outside,
    pub handles: Handles,
    /// Each place that the editor has asked whether it can watch, with its expression.
    pub watchable: Vec<(String, Watchpoint)>,
    /// The expression of each of the debugger's watchpoints.
    pub watched: Vec<String>,
    launched: &'a Launched,
    wishes: Wishes,
    written: Written,
    /// Whether the next stop is the first, and the editor has asked for it.
    is_entering: bool,
    has_started: bool,
}

pub fn run(
    client: &mut Client,
    launched: &Launched,
    wishes: Wishes,
    is_configured: bool,
) -> io::Result<()> {
    let (target, written, configuration) =
        (launched.target(), Written::default(), &launched.configuration);
    let [output, error] = ["stdout", "stderr"].map(|name| Box::new(Stream(written.clone(), name)));
    let host = OwnedHost { output, error, folder: disk::working_folder(), clock: ublc_host::CLOCK };
    let arguments: Vec<Vec<u8>> = configuration.args.iter().map(|it| it.clone().into()).collect();
    // Uxntal may wrap its stacks around on purpose. Compiled code never does.
    let options = RunOptions { check_stacks: target.program().is_some(), ..RunOptions::default() };
    let mut session = Session {
        client,
        debugger: Debugger::new(
            &target,
            Computer::new(&target.assembly.rom, &arguments, host, options),
        ),
        grammar: Dialect::ubl(),
        outside: Outside::new(launched),
        handles: Handles::default(),
        watchable: Vec::new(),
        watched: Vec::new(),
        launched,
        wishes,
        written,
        is_entering: configuration.stop_on_entry && !configuration.no_debug,
        has_started: false,
    };
    let ids = session.wishes.ids();
    session.place_breakpoints(&ids);
    for id in ids {
        let breakpoint = session.wishes.describe(id, session.client);
        session
            .client
            .event("breakpoint", json!({ "reason": "changed", "breakpoint": breakpoint }))?;
    }
    if is_configured {
        session.begin()?;
    }
    session.serve()
}

impl Session<'_> {
    fn serve(&mut self) -> io::Result<()> {
        loop {
            let timeout = match self.debugger.is_moving().then(|| self.advance()).transpose()? {
                Some(Advance::Moving) => Duration::ZERO,
                Some(Advance::Waiting) => WAITING,
                _ => {
                    self.outside.window.iter_mut().for_each(|window| _ = window.poll());
                    STOPPED
                }
            };
            match self.client.receive(timeout) {
                Received::Request(request) if request.command == "disconnect" => {
                    return self.client.respond(&request, Ok(Value::Null));
                }
                Received::Request(request) => self.handle(&request)?,
                Received::Nothing => {}
                Received::Closed => return Ok(()),
            }
        }
    }

    fn handle(&mut self, request: &Request) -> io::Result<()> {
        let by_instruction =
            request.arguments::<Value>().is_ok_and(|it| it["granularity"] == "instruction");
        let step = |motion| if by_instruction { Motion::Instruction } else { motion };
        let (motion, is_backward) = match &*request.command {
            "continue" => (Motion::Continue, false),
            "reverseContinue" => (Motion::Continue, true),
            "next" => (step(Motion::Over), false),
            "stepBack" => (step(Motion::Over), true),
            "stepIn" => (step(Motion::Into), false),
            "stepOut" => (Motion::Out, false),
            "configurationDone" | "pause" | "terminate" => {
                self.client.respond(request, Ok(Value::Null))?;
                return match &*request.command {
                    "configurationDone" => self.begin(),
                    "pause" if self.debugger.is_moving() => {
                        self.debugger.pause();
                        self.announce("pause", json!({}))
                    }
                    "pause" => Ok(()),
                    _ => self.terminate(),
                };
            }
            _ => {
                let result = self.answer(request);
                return self.client.respond(request, result);
            }
        };
        self.debugger.start(motion, is_backward);
        let body = if request.command == "continue" {
            json!({ "allThreadsContinued": true })
        } else {
            Value::Null
        };
        self.client.respond(request, Ok(body))
    }

    fn answer(&mut self, request: &Request) -> Result<Value, String> {
        if let Some(ids) = self.wishes.note(request, self.client).transpose()? {
            self.place_breakpoints(&ids);
            return Ok(self.wishes.answer(&ids, self.client));
        }
        match &*request.command {
            "stackTrace" => self.stack_trace(request.arguments()?),
            "scopes" => self.scopes(request.arguments()?),
            "variables" => self.variables(request.arguments()?),
            "evaluate" => self.evaluate(request.arguments()?),
            "dataBreakpointInfo" => self.data_breakpoint_info(request.arguments()?),
            "setDataBreakpoints" => self.set_data_breakpoints(request.arguments()?),
            "disassemble" => self.disassemble(request.arguments()?),
            "readMemory" => self.read_memory(request.arguments()?),
            "source" => self.source(request.arguments()?),
            "exceptionInfo" => {
                let error = self.report().ok_or("no check has failed here")?;
                let details = json!({ "message": error.message, "stackTrace": self.drawn(&error) });
                Ok(json!({
                    "exceptionId": error.code,
                    "description": error.message,
                    "breakMode": "always",
                    "details": details,
                }))
            }
            command => answer_always(request)
                .unwrap_or_else(|| Err(format!("`{command}` is not supported"))),
        }
    }

    fn place_breakpoints(&mut self, ids: &[usize]) {
        self.wishes.find(ids, self.debugger.target, &self.grammar);
        if !self.launched.configuration.no_debug {
            self.debugger.breakpoints = self.wishes.active().map(|it| it.1).collect();
        }
    }

    fn begin(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.has_started, true) {
            return Ok(());
        }
        let motion = if self.is_entering { Motion::Into } else { Motion::Continue };
        match self.debugger.stop_at_start(motion) {
            Some(stop) => self.stopped(stop),
            None => {
                self.debugger.start(motion, false);
                Ok(())
            }
        }
    }

    fn advance(&mut self) -> io::Result<Advance> {
        let advance = self.debugger.advance(&mut self.outside);
        _ = self.debugger.timeline.computer.flush();
        for (stream, text) in self.written.take(self.debugger.timeline.end().is_some()) {
            self.client.output(stream, &text)?;
        }
        if let Advance::Stopped(stop) = &advance {
            self.stopped(stop.clone())?;
        }
        self.outside.remark.take().map_or(Ok(()), |remark| self.client.say(&remark))?;
        Ok(advance)
    }

    fn report(&self) -> Option<Diagnostic> {
        let target = self.debugger.target;
        Some(target.program()?.explain(self.debugger.timeline.fault()?, target.sources))
    }

    fn drawn(&self, error: &Diagnostic) -> String {
        render::human(error, self.debugger.target.sources, false) + "\n"
    }

    fn stopped(&mut self, stop: Stop) -> io::Result<()> {
        let is_entering = std::mem::take(&mut self.is_entering);
        match stop {
            Stop::Step if !is_entering => self.announce("step", json!({})),
            Stop::Step | Stop::Start => self.announce("entry", json!({})),
            Stop::Breakpoint(index) => {
                let ids = Vec::from_iter(self.wishes.active().nth(index).map(|it| it.0));
                self.announce("breakpoint", json!({ "hitBreakpointIds": ids }))
            }
            Stop::BadCondition(reason) => {
                self.client.say(&format!("This breakpoint's condition has no value: {reason}."))?;
                self.announce("breakpoint", json!({}))
            }
            Stop::Write { watchpoint, .. } => {
                let description = format!("`{}` has just been written", self.watched[watchpoint]);
                self.announce("data breakpoint", json!({ "description": description }))
            }
            Stop::Fault if let Some(error) = self.report() => {
                self.client.output("stderr", &self.drawn(&error))?;
                match self.launched.configuration.no_debug {
                    true => self.terminate(),
                    false => self.announce(
                        "exception",
                        json!({ "description": "A check has failed", "text": error.message }),
                    ),
                }
            }
            Stop::Fault | Stop::End => self.terminate(),
        }
    }

    /// Tells the editor that the program has stopped, and shows the picture of that moment.
    fn announce(&mut self, reason: &str, mut body: Value) -> io::Result<()> {
        self.handles = Handles::default();
        let timeline = &mut self.debugger.timeline;
        if let Some((window, picture)) =
            self.outside.show(&mut timeline.computer).zip(timeline.picture())
        {
            window.show_picture(picture);
        }
        (body["reason"], body["threadId"]) = (reason.into(), THREAD.into());
        body["allThreadsStopped"] = true.into();
        self.client.event("stopped", body)
    }

    fn terminate(&mut self) -> io::Result<()> {
        self.debugger.pause();
        if let Some(status) = self.debugger.exit_status() {
            self.client.event("exited", json!({ "exitCode": status }))?;
        }
        self.client.event("terminated", Value::Null)
    }
}
