//! Runs a program, and records the machine's state before each instruction in one window. A window
//! is a range of `WINDOW` consecutive steps.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};

use ublc_document::json::{self, Json};
use ublc_source::wording::counted;
use ublc_uxn::disassembler::decode;
use ublc_uxn::varvara::{MAX_KEPT_BYTES, Transcript};
use ublc_uxn::{Host, Machine, Opcode, RunEnd, RunOptions, StackName, Watch};

use crate::driver::CompiledProgram;
use crate::explore::answers::{Moment, Run};

/// After this many instructions the program is assumed to be endless. The limit keeps an answer
/// fast.
const MAX_STEPS: u64 = 10_000_000;
/// The number of steps in one answer. The page asks for another window when the user steps past
/// this one.
const WINDOW: u64 = 1000;

pub fn run(program: &CompiledProgram, input: &str, window: u64) -> Json {
    let (output, read) = (&RefCell::new(Vec::new()), &Cell::new(0));
    let input = &mut SingleByteReader(input.as_bytes(), read);
    let streams = &mut (Transcript::of_the_start(output), Transcript::of_the_start(output));
    let host = Host::sealed(&mut streams.0, &mut streams.1);
    let (mut moments, first) = (Vec::new(), window.saturating_mul(WINDOW));
    let mut look = |machine: &Machine, address: Option<u16>| {
        moments.push(moment(machine, address, output.borrow().len(), read.get()));
    };
    let watch = Watch { steps: first..first.saturating_add(WINDOW), look: &mut look };
    let options = RunOptions { max_steps: Some(MAX_STEPS), check_stacks: true, flush_lines: false };
    let outcome = ublc_uxn::run_watched(&program.assembly.rom, input, host, options, watch);

    let output = output.take();
    count_in_units(&mut moments, &output);
    let steps = counted(grouped(outcome.instructions), "instruction");
    let mut ending = match &outcome.end {
        RunEnd::Exit(status) => format!("The program ends with status {status}, after {steps}."),
        RunEnd::StackFault(fault) => format!("After {steps}, {}.", program.explain(fault).message),
        _ => format!("The explorer stops the program after {steps}. It may be endless."),
    };
    if outcome.picture.is_some() {
        ending += " It uses the Screen, which the Play tab shows.";
    }
    if output.len() == MAX_KEPT_BYTES {
        ending += &format!(" Only the first {MAX_KEPT_BYTES} bytes of output are kept.");
    }
    json::of(&Run {
        instructions: outcome.instructions,
        finished: !matches!(outcome.end, RunEnd::StepLimit),
        succeeded: matches!(outcome.end, RunEnd::Exit(0)),
        ending,
        output: String::from_utf8_lossy(&output).into(),
        window: WINDOW,
        first,
        moments,
    })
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

/// Supplies one byte for each read and counts the bytes, so the count shows how far the program has
/// read.
struct SingleByteReader<'a>(&'a [u8], &'a Cell<usize>);

impl Read for SingleByteReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.by_ref().take(1).read(buffer)?;
        self.1.update(|read| read + count);
        Ok(count)
    }
}
