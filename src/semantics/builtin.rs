//! The built-in acts. They are declared in a scope that encloses every file.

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
    pub const ALL: [(&str, Builtin); 11] = [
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

    pub(super) fn named(name: &str) -> Option<Builtin> {
        Builtin::ALL.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Returns its signature and its description, for documentation.
    pub fn manual(self) -> (&'static str, &'static str) {
        match self {
            Builtin::Print => {
                ("print(…)", "Writes each argument in turn: integers, `bool`s, enums and texts.")
            }
            Builtin::Println => ("println(…)", "Writes each argument in turn, and then a newline."),
            Builtin::Eprint => ("eprint(…)", "`print`, on the error port."),
            Builtin::Eprintln => ("eprintln(…)", "`println`, on the error port."),
            Builtin::Chr => ("chr(c: u8)", "As an argument of `print`, writes the byte itself."),
            Builtin::Hex => {
                ("hex(n)", "As an argument of `print`, writes two, four or eight hex digits.")
            }
            Builtin::Putc => ("putc(c: u8)", "Writes one byte."),
            Builtin::Getc => {
                ("getc() -> u8", "Waits for a byte of standard input; 0 after its end.")
            }
            Builtin::Eof => ("eof() -> bool", "Whether `getc` has met the end of the input."),
            Builtin::Exit => ("exit(status: u8)", "Ends the program at once."),
            Builtin::Len => (
                "len(a)",
                "The number of elements in an array or a slice, or of members in an enum.",
            ),
        }
    }

    /// Whether `name` is a built-in act that has no result.
    pub fn gives_nothing(name: &str) -> bool {
        Builtin::named(name)
            .is_some_and(|it| it.arity().is_none() || matches!(it, Builtin::Putc | Builtin::Exit))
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
