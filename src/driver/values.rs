//! Formats the bytes of a value in UBL's syntax.

use ublc_source::wording::quoted;

use crate::semantics::TypeShape;

/// A pointer or an act inside a value.
#[derive(Clone, Copy)]
pub struct Address {
    pub value: u16,
    pub may_be_text: bool,
    /// Where it starts in the value's bytes. An element of a slice is outside them.
    pub offset: Option<usize>,
}

pub struct ValueWriter<'a> {
    /// When the text is this long, further elements and characters are left out.
    pub longest: usize,
    /// Returns the text for an address that is not `null`, unless a number has to do.
    pub name_of: &'a dyn Fn(Address) -> Option<String>,
    /// Where the elements of slices are read. Without it, a slice is shown as a part of its object.
    pub memory: Option<&'a [u8]>,
}

impl ValueWriter<'_> {
    /// `bytes` starts with the value. Any bytes that it lacks count as zeros.
    pub fn spell(&self, shape: &TypeShape, bytes: &[u8]) -> String {
        let mut text = String::new();
        self.value(shape, bytes, 0, &mut text);
        text
    }

    /// Formats a value that has at most 32 bits.
    pub fn spell_scalar(&self, shape: &TypeShape, value: u32) -> String {
        self.spell(shape, &value.to_be_bytes()[4 - usize::from(shape.size())..])
    }

    fn value(&self, shape: &TypeShape, bytes: &[u8], at: usize, text: &mut String) {
        let long =
            u32::from_be_bytes([0, 1, 2, 3].map(|it| bytes.get(at + it).copied().unwrap_or(0)));
        let (byte, short) = ((long >> 24) as u8, (long >> 16) as u16);
        *text += &match shape {
            TypeShape::Integer { size, is_signed: false } => (long >> (32 - 8 * size)).to_string(),
            TypeShape::Integer { size, is_signed: true } => {
                (long.cast_signed() >> (32 - 8 * size)).to_string()
            }
            TypeShape::Slice(element) => self.slice(element.as_deref(), short, long as u16, at),
            TypeShape::Bool => (byte != 0).to_string(),
            TypeShape::Enum(name, members) => match members.iter().find(|it| it.1 == byte) {
                Some((member, _)) => format!("{name}.{member}"),
                None => format!("{byte} as {name}"),
            },
            TypeShape::Address { .. } if short == 0 => "null".into(),
            &TypeShape::Address { may_be_text } => {
                let name = (self.name_of)(Address { value: short, may_be_text, offset: Some(at) });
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

    fn slice(&self, element: Option<&TypeShape>, start: u16, length: u16, offset: usize) -> String {
        let (Some(element), Some(memory)) = (element, self.memory) else {
            let name =
                (self.name_of)(Address { value: start, may_be_text: false, offset: Some(offset) });
            return match name.unwrap_or_else(|| format!("{start:#06x}")) {
                _ if length == 0 => "[]".into(),
                name if name.starts_with('&') => format!("({name})[0..{length}]"),
                name => format!("{name}[0..{length}]"),
            };
        };
        let rest = &memory[start.into()..];
        let bytes = &rest[..rest.len().min(length.into())];
        let is_readable =
            |text: &str| !text.is_empty() && text.chars().all(|it| !it.is_control() || it == '\n');
        if *element == (TypeShape::Integer { size: 1, is_signed: false })
            && str::from_utf8(bytes).is_ok_and(is_readable)
        {
            return string(bytes, self.longest);
        }
        let name_of = &|address| (self.name_of)(Address { offset: None, ..address });
        ValueWriter { name_of, ..*self }
            .spell(&TypeShape::Array(length, element.clone().into()), rest)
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
