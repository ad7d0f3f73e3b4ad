//! Runs a program, and records the machine's state before each instruction in one window. A window
//! is a range of `WINDOW` consecutive steps.

use std::cell::RefCell;

use ublc_document::json::{self, Json};
use ublc_source::wording::counted;
use ublc_uxn::disassembler::decode;
use ublc_uxn::varvara::{Computer, MAX_KEPT_BYTES, OwnedHost, Transcript};
use ublc_uxn::{Fault, Machine, Opcode, RunEnd, RunOptions, StackName};

use super::builds::CachedBuild;
use crate::debugger::{Debugger, Scripted, Target};
use crate::explore::answers::{Message, Moment, Run};
use crate::explore::{Declined, messages};

/// After this many instructions the program is assumed to be endless. The limit keeps an answer
/// fast.
const MAX_STEPS: u64 = 10_000_000;
/// The number of steps in one answer. The page asks for another window when the user steps past
/// this one.
const WINDOW: u64 = 1000;

/// A run, and the start of its output.
pub struct PageRun<'a> {
    pub debugger: Debugger<'a>,
    pub surroundings: Scripted,
    output: &'a RefCell<Vec<u8>>,
}

impl CachedBuild {
    /// Calls `task` with a new run of the program.
    pub(super) fn with_run<T>(
        &self,
        surroundings: Scripted,
        task: impl FnOnce(PageRun) -> T,
    ) -> Result<T, Declined> {
        let (program, output) = (self.program()?, &RefCell::default());
        let target = Target::of_program(program, &self.analysed, &self.sources);
        let [stream, error] = [(); 2].map(|()| Box::new(Transcript::of_the_start(output)));
        let host = OwnedHost { output: stream, error, folder: None, clock: Default::default() };
        let options =
            RunOptions { max_steps: Some(MAX_STEPS), check_stacks: true, flush_lines: false };
        let computer = Computer::new(&program.assembly.rom, &[], host, options);
        Ok(task(PageRun { debugger: Debugger::new(&target, computer), surroundings, output }))
    }

    pub(super) fn report(&self, fault: &Fault) -> Option<Message> {
        let error = self.program.as_ref()?.explain(fault, &self.sources);
        messages::list(&[error], &self.sources, &self.places).pop()
    }

    /// Returns the report of the fault that ends a run, if one does.
    pub(super) fn verdict(&self, mut run: PageRun) -> Option<Message> {
        run.debugger.go_to(u64::MAX, &mut run.surroundings);
        self.report(run.debugger.timeline.fault()?)
    }

    pub(super) fn window(&self, run: PageRun, window: u64) -> Json {
        let PageRun { mut debugger, mut surroundings, output } = run;
        let (mut moments, first) = (Vec::new(), window.saturating_mul(WINDOW));
        for step in first..first.saturating_add(WINDOW) {
            debugger.go_to(step, &mut surroundings);
            let timeline = &mut debugger.timeline;
            if timeline.now() < step {
                break;
            }
            _ = timeline.computer.flush();
            let address =
                timeline.pc().filter(|_| !matches!(timeline.end(), Some(RunEnd::StepLimit)));
            moments.push(moment(
                timeline.machine(),
                address,
                output.borrow().len(),
                surroundings.bytes_read,
            ));
        }
        debugger.go_to(u64::MAX, &mut surroundings);
        let timeline = &mut debugger.timeline;
        _ = timeline.computer.flush();

        let (output, instructions) = (output.take(), timeline.now());
        count_in_units(&mut moments, &output);
        let steps = counted(grouped(instructions), "instruction");
        let fault = timeline.fault().and_then(|fault| self.report(fault));
        let mut ending = match (timeline.end(), &fault) {
            (Some(RunEnd::Exit(status)), _) => {
                format!("The program ends with status {status}, after {steps}.")
            }
            (_, Some(fault)) => format!("After {steps}, the program stops: {}.", fault.text),
            _ => format!("The explorer stops the program after {steps}. It may be endless."),
        };
        if timeline.computer.uses_screen() && !surroundings.has_frames {
            ending += " It uses the Screen, which the Play tab shows.";
        }
        if output.len() == MAX_KEPT_BYTES {
            ending += &format!(" Only the first {MAX_KEPT_BYTES} bytes of output are kept.");
        }
        json::of(&Run {
            instructions,
            finished: !matches!(timeline.end(), Some(RunEnd::StepLimit)),
            succeeded: matches!(timeline.end(), Some(RunEnd::Exit(0))),
            ending,
            output: String::from_utf8_lossy(&output).into(),
            window: WINDOW,
            first,
            moments,
            fault,
        })
    }
}

/// Converts each snapshot's output length from bytes to the UTF-16 units that the page uses.
fn count_in_units(moments: &mut [Moment], output: &[u8]) {
    for alike in moments.chunk_by_mut(|a, b| a.written == b.written) {
        // A character shows once its last byte is written.
        let (so_far, next) = output.split_at(alike[0].written);
        let is_unfinished = next.first().is_some_and(|byte| byte & 0xc0 == 0x80);
        let units = String::from_utf8_lossy(so_far).encode_utf16().count();
        alike.iter_mut().for_each(|it| it.written = units.saturating_sub(is_unfinished.into()));
    }
}

fn moment(machine: &Machine, address: Option<u16>, written: usize, read: usize) -> Moment {
    let opcode = address.map_or(Opcode::BRK, |at| Opcode(machine.ram[usize::from(at)]));
    let mut takes = [0, 0];
    takes[usize::from(opcode.is_return())] = opcode.bytes_taken();
    let hexadecimal =
        |name| machine.stack(name).contents().iter().map(|byte| format!("{byte:02x}")).collect();
    Moment {
        address,
        instruction: address.map(|at| decode(&machine.ram, at).text()).unwrap_or_default(),
        meaning: opcode.meaning(),
        stacks: [StackName::Working, StackName::Return].map(hexadecimal),
        takes,
        written,
        read,
    }
}

/// Formats a number with commas, as the page does: `10,000,000`.
fn grouped(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}
