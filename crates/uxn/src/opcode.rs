//! An instruction is one byte: an operation in the low five bits, and three mode bits above it.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u8);

const OPERATION: u8 = 0x1f;
const SHORT: u8 = 0x20;
const RETURN: u8 = 0x40;
const KEEP: u8 = 0x80;

/// Declares a constant and a mnemonic for operations 1 to 31.
macro_rules! operations {
    ($($name:ident = $byte:literal,)*) => {
        impl Opcode {
            $(pub const $name: Opcode = Opcode($byte);)*
        }

        const MNEMONICS: [&str; 32] = ["LIT", $(stringify!($name)),*];

        fn operation_named(mnemonic: &str) -> Option<Opcode> {
            match mnemonic {
                "LIT" => Some(Opcode::LIT),
                $(stringify!($name) => Some(Opcode::$name),)*
                _ => None,
            }
        }
    };
}

operations! {
                INC = 0x01, POP = 0x02, NIP = 0x03, SWP = 0x04, ROT = 0x05, DUP = 0x06, OVR = 0x07,
    EQU = 0x08, NEQ = 0x09, GTH = 0x0a, LTH = 0x0b, JMP = 0x0c, JCN = 0x0d, JSR = 0x0e, STH = 0x0f,
    LDZ = 0x10, STZ = 0x11, LDR = 0x12, STR = 0x13, LDA = 0x14, STA = 0x15, DEI = 0x16, DEO = 0x17,
    ADD = 0x18, SUB = 0x19, MUL = 0x1a, DIV = 0x1b, AND = 0x1c, ORA = 0x1d, EOR = 0x1e, SFT = 0x1f,
}

impl Opcode {
    // Operation 0 uses its mode bits to encode eight instructions: these four, and the four forms
    // of `LIT`.
    pub const BRK: Opcode = Opcode(0x00);
    pub const JCI: Opcode = Opcode(0x20);
    pub const JMI: Opcode = Opcode(0x40);
    pub const JSI: Opcode = Opcode(0x60);
    pub const LIT: Opcode = Opcode(0x80);

    /// Returns the form that works on 16-bit values.
    pub const fn short(self) -> Opcode {
        Opcode(self.0 | SHORT)
    }

    /// Returns the form that leaves its operands in place.
    pub const fn keep(self) -> Opcode {
        Opcode(self.0 | KEEP)
    }

    /// Returns the form that swaps the roles of the two stacks.
    pub const fn ret(self) -> Opcode {
        Opcode(self.0 | RETURN)
    }

    pub const fn is_short(self) -> bool {
        self.modes() & SHORT != 0
    }

    pub const fn is_keep(self) -> bool {
        self.modes() & KEEP != 0
    }

    pub const fn is_return(self) -> bool {
        self.modes() & RETURN != 0
    }

    /// Returns whether it is a jump or a call, of any kind.
    pub const fn is_jump(self) -> bool {
        use Opcode as O;
        matches!(self.base(), O::JCI | O::JMI | O::JSI | O::JMP | O::JCN | O::JSR)
    }

    /// Returns the instruction with no modes.
    pub const fn base(self) -> Opcode {
        match self.0 & OPERATION {
            0 if self.0 & KEEP != 0 => Opcode::LIT,
            0 => self,
            operation => Opcode(operation),
        }
    }

    /// Returns the bits that really act as modes. For example, `JCI` is not in short mode, and
    /// `LIT` is not in keep mode.
    const fn modes(self) -> u8 {
        self.0 ^ self.base().0
    }

    /// Describes the operation, ignoring its modes.
    pub fn meaning(self) -> &'static str {
        match self.base() {
            Opcode::BRK => "ends the vector",
            Opcode::JCI => "takes a byte, and jumps unless it is zero",
            Opcode::JMI => "jumps",
            Opcode::JSI => "pushes the next address on the return stack, and jumps",
            Opcode::LIT => "pushes the value that follows it",
            Opcode::INC => "adds one",
            Opcode::POP => "drops the top value",
            Opcode::NIP => "drops the value under the top",
            Opcode::SWP => "swaps the top two values",
            Opcode::ROT => "brings the third value to the top",
            Opcode::DUP => "copies the top value",
            Opcode::OVR => "copies the value under the top",
            Opcode::EQU => "pushes 01 if two values are equal, and otherwise 00",
            Opcode::NEQ => "pushes 01 if two values differ, and otherwise 00",
            Opcode::GTH => {
                "pushes 01 if the second value is greater than the top, and otherwise 00"
            }
            Opcode::LTH => "pushes 01 if the second value is less than the top, and otherwise 00",
            Opcode::JMP => "takes an address, and jumps to it",
            Opcode::JCN => "takes an address and a byte, and jumps unless the byte is zero",
            Opcode::JSR => "takes an address, pushes the next one on the other stack, and jumps",
            Opcode::STH => "moves a value to the other stack",
            Opcode::LDZ => "takes an address in the zero page, and pushes what is there",
            Opcode::STZ => "takes an address in the zero page, and stores the value under it",
            Opcode::LDR => "takes a distance, and pushes what lies that far away",
            Opcode::STR => "takes a distance, and stores the value under it that far away",
            Opcode::LDA => "takes an address, and pushes what is there",
            Opcode::STA => "takes an address, and stores the value under it",
            Opcode::DEI => "takes a port, and pushes what its device gives",
            Opcode::DEO => "takes a port, and sends it the value underneath",
            Opcode::ADD => "adds the top two values",
            Opcode::SUB => "subtracts the top value from the one under it",
            Opcode::MUL => "multiplies the top two values",
            Opcode::DIV => "divides by the top value",
            Opcode::AND => "keeps the bits that both values have",
            Opcode::ORA => "keeps the bits that either value has",
            Opcode::EOR => "keeps the bits in which two values differ",
            _ => "shifts right by the top byte's low digit, and left by its high one",
        }
    }

    /// Reads an Uxntal mnemonic, with its modes in any order. `JCI`, `JMI` and `JSI` have none:
    /// Uxntal writes them as `?label`, `!label` and `label`.
    pub fn parse(word: &str) -> Option<Opcode> {
        if word == "BRK" {
            return Some(Opcode::BRK);
        }
        let (mnemonic, modes) = word.split_at_checked(3)?;
        modes.bytes().try_fold(operation_named(mnemonic)?, |opcode, mode| match mode {
            b'2' => Some(opcode.short()),
            b'k' => Some(opcode.keep()),
            b'r' => Some(opcode.ret()),
            _ => None,
        })
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self.base() {
            Opcode::BRK => "BRK",
            Opcode::JCI => "JCI",
            Opcode::JMI => "JMI",
            Opcode::JSI => "JSI",
            base => MNEMONICS[usize::from(base.0 & OPERATION)],
        })?;
        let modes = [(self.is_short(), "2"), (self.is_keep(), "k"), (self.is_return(), "r")];
        modes.iter().filter(|(set, _)| *set).try_for_each(|(_, mode)| formatter.write_str(mode))
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::Opcode;

    #[test]
    fn every_mnemonic_reads_back() {
        for opcode in (0..=255).map(Opcode) {
            let has_mnemonic = ![Opcode::JCI, Opcode::JMI, Opcode::JSI].contains(&opcode);
            assert_eq!(Opcode::parse(&opcode.to_string()), has_mnemonic.then_some(opcode));
            assert_eq!(opcode.to_string(), raven_uxn::op::NAMES[usize::from(opcode.0)]);
        }
    }

    #[test]
    fn modes_come_in_any_order() {
        assert_eq!(Opcode::parse("ADDrk2"), Some(Opcode::ADD.short().keep().ret()));
        assert_eq!(Opcode::parse("LITk"), Some(Opcode::LIT));
        for word in ["BRK2", "ADDx", "add", "AD", "ADé"] {
            assert_eq!(Opcode::parse(word), None);
        }
    }
}
