//! The acts that live in the scope outside every file.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Print,
    Println,
    Eprint,
    Eprintln,
    Chr,
    Hex,
    Putc,
    Getc,
    Eof,
    Exit,
    Len,
}

impl Builtin {
    pub(super) const ALL: [(&str, Builtin); 11] = [
        ("print", Builtin::Print),
        ("println", Builtin::Println),
        ("eprint", Builtin::Eprint),
        ("eprintln", Builtin::Eprintln),
        ("chr", Builtin::Chr),
        ("hex", Builtin::Hex),
        ("putc", Builtin::Putc),
        ("getc", Builtin::Getc),
        ("eof", Builtin::Eof),
        ("exit", Builtin::Exit),
        ("len", Builtin::Len),
    ];

    /// Whether this is the name of one whose call has no result.
    pub fn gives_nothing(name: &str) -> bool {
        let found = Builtin::ALL.iter().find(|entry| entry.0 == name);
        found.is_some_and(|&(_, it)| {
            it.arity().is_none() || matches!(it, Builtin::Putc | Builtin::Exit)
        })
    }

    /// How many arguments it takes; `None` for the printing acts, which take any number.
    pub(super) fn arity(self) -> Option<usize> {
        match self {
            Builtin::Print | Builtin::Println | Builtin::Eprint | Builtin::Eprintln => None,
            Builtin::Getc | Builtin::Eof => Some(0),
            Builtin::Chr | Builtin::Hex | Builtin::Putc | Builtin::Exit | Builtin::Len => Some(1),
        }
    }
}
