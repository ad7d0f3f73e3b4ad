//! Answers the editor's requests for instructions, bytes and the text of standard modules.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use ublc_uxn::MEMORY_BYTES;
use ublc_uxn::disassembler::{decode, hex};

use super::launch::{find_file, place};
use super::session::Session;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Arguments {
    memory_reference: String,
    offset: i64,
    count: usize,
    instruction_offset: i64,
    instruction_count: usize,
    source_reference: usize,
}

pub fn reference(address: i64) -> String {
    if address < 0 { address.to_string() } else { format!("{address:#06x}") }
}

/// The result may be outside memory.
pub fn parse_address(reference: &str, offset: i64) -> Result<i64, String> {
    let number =
        reference.strip_prefix("0x").map_or(reference.parse(), |it| i64::from_str_radix(it, 16));
    number
        .map(|it| it.saturating_add(offset))
        .map_err(|_| format!("`{reference}` is not an address"))
}

impl Session<'_> {
    pub fn read_memory(
        &self,
        Arguments { memory_reference, offset, count, .. }: Arguments,
    ) -> Result<Value, String> {
        let (address, ram) =
            (parse_address(&memory_reference, offset)?, &self.debugger.timeline.machine().ram);
        let rest =
            usize::try_from(address).ok().and_then(|start| ram.get(start..)).unwrap_or_default();
        let bytes = &rest[..rest.len().min(count)];
        let (data, missing) = (BASE64_STANDARD.encode(bytes), count - bytes.len());
        Ok(json!({ "address": reference(address), "data": data, "unreadableBytes": missing }))
    }

    /// The protocol wants exactly as many instructions as were asked for, so the program's own are
    /// padded at both ends.
    pub fn disassemble(&self, arguments: Arguments) -> Result<Value, String> {
        let (target, ram) = (self.debugger.target, &self.debugger.timeline.machine().ram);
        let (all, address) = (
            &target.assembly.instructions,
            parse_address(&arguments.memory_reference, arguments.offset)?,
        );
        let here = all.partition_point(|it| i64::from(it.0) < address) as i64;
        let first = here
            .saturating_add(arguments.instruction_offset)
            .clamp(i32::MIN.into(), i32::MAX.into());
        let describe = |index: i64| {
            let Some(&(address, _)) = usize::try_from(index).ok().and_then(|index| all.get(index))
            else {
                let address = if index < 0 { index } else { MEMORY_BYTES as i64 + index };
                return json!({ "address": reference(address), "instruction": "", "presentationHint": "invalid" });
            };
            let instruction = decode(ram, address);
            let bytes = Vec::from_iter(
                ram[address.into()..].iter().take(instruction.length().into()).copied(),
            );
            let mut described = json!({
                "address": reference(address.into()),
                "instruction": instruction.text() + target.remark_at(address),
                "instructionBytes": hex(&bytes),
            });
            if let Some(label) =
                target.assembly.labels.iter().rfind(|label| label.address == address)
            {
                described["symbol"] = (*label.name).into();
            }
            if let Some(mut place) =
                target.lines.source(address).map(|span| place(target, span, self.client))
            {
                (described["location"], described["line"]) =
                    (place["source"].take(), place["line"].take());
            }
            described
        };
        let instructions =
            (first..).take(arguments.instruction_count.min(MEMORY_BYTES)).map(describe);
        Ok(json!({ "instructions": instructions.collect::<Value>() }))
    }

    pub fn source(&self, Arguments { source_reference, .. }: Arguments) -> Result<Value, String> {
        let file = find_file(self.debugger.target, None, source_reference)
            .ok_or("there is no such source")?;
        Ok(json!({ "content": *self.debugger.target.sources.file(file).text }))
    }
}
