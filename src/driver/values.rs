//! Formats the bytes of a value in UBL's syntax.

use ublc_source::wording::quoted;

use crate::semantics::TypeShape;

/// A pointer or an act inside a value.
#[derive(Clone, Copy)]
pub struct Address {
    pub value: u16,
    pub may_be_text: bool,
    /// Where it starts in the value's bytes.
    pub offset: usize,
}

pub struct ValueWriter<'a> {
    /// When the text is this long, further elements and characters are left out.
    pub longest: usize,
    /// Returns the text for an address that is not `null`, unless a number has to do.
    pub name_of: &'a dyn Fn(Address) -> Option<String>,
}

impl ValueWriter<'_> {
    /// `bytes` starts with the value. Any bytes that it lacks count as zeros.
    pub fn spell(&self, shape: &TypeShape, bytes: &[u8]) -> String {
        let mut text = String::new();
        self.value(shape, bytes, 0, &mut text);
        text
    }

    /// Formats a byte or a short.
    pub fn spell_scalar(&self, shape: &TypeShape, value: u16) -> String {
        self.spell(shape, &value.to_be_bytes()[usize::from(shape.size() == 1)..])
    }

    fn value(&self, shape: &TypeShape, bytes: &[u8], at: usize, text: &mut String) {
        let [byte, next] = [at, at + 1].map(|at| bytes.get(at).copied().unwrap_or(0));
        let short = u16::from_be_bytes([byte, next]);
        *text += &match shape {
            TypeShape::Integer { size: 1, is_signed: false } => byte.to_string(),
            TypeShape::Integer { size: 1, is_signed: true } => byte.cast_signed().to_string(),
            TypeShape::Integer { is_signed: false, .. } => short.to_string(),
            TypeShape::Integer { is_signed: true, .. } => short.cast_signed().to_string(),
            TypeShape::Bool => (byte != 0).to_string(),
            TypeShape::Enum(name, members) => match members.iter().find(|it| it.1 == byte) {
                Some((member, _)) => format!("{name}.{member}"),
                None => format!("{byte} as {name}"),
            },
            TypeShape::Address { .. } if short == 0 => "null".into(),
            &TypeShape::Address { may_be_text } => {
                let name = (self.name_of)(Address { value: short, may_be_text, offset: at });
                name.unwrap_or_else(|| format!("{short:#06x}"))
            }
            TypeShape::Array(length, element) => {
                let elements = (0..*length).map(|_| (None, &**element));
                return self.parts(["[", "]"], elements, (bytes, at), text);
            }
            TypeShape::Struct(fields) => {
                let fields = fields.iter().map(|(name, shape)| (Some(name.as_str()), shape));
                return self.parts(["{ ", " }"], fields, (bytes, at), text);
            }
        };
    }

    fn parts<'s>(
        &self,
        [open, close]: [&str; 2],
        parts: impl Iterator<Item = (Option<&'s str>, &'s TypeShape)>,
        (bytes, mut at): (&[u8], usize),
        text: &mut String,
    ) {
        *text += open;
        for (index, (name, shape)) in parts.enumerate() {
            *text += if index == 0 { "" } else { ", " };
            if text.len() > self.longest {
                text.push('…');
                break;
            }
            text.extend(name.map(|name| format!("{name}: ")));
            self.value(shape, bytes, at, text);
            at += usize::from(shape.size());
        }
        *text += close;
    }
}

/// Quotes the string that `bytes` starts with, or its first `longest` bytes.
pub fn string(bytes: &[u8], longest: usize) -> String {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    quoted(&text[..text.len().min(longest)], '"') + if text.len() > longest { "…" } else { "" }
}

/// Formats an address that is `offset` bytes after the start of a variable.
pub fn inside(name: &str, offset: u16) -> String {
    match offset.cast_signed() {
        0 => format!("&{name}"),
        1 => format!("&{name} + 1 byte"),
        -1 => format!("&{name} - 1 byte"),
        // A pointer is more likely to be a little before its object than 65,000 bytes after it.
        before @ -256..0 => format!("&{name} - {} bytes", -before),
        _ => format!("&{name} + {offset} bytes"),
    }
}
