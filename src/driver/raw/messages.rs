//! The errors for the rules that UBL adds to Uxntal in raw blocks.

use ublc_source::{Diagnostic, Span};
use ublc_uxn::UxntalWord;

pub fn origin(span: Span) -> Diagnostic {
    Diagnostic::error("raw-origin", span, "a raw block cannot set its own address with `|`")
        .note("the compiler decides where each block lies")
        .help("`$` reserves bytes, and `device` declares ports")
}

pub fn include(span: Span) -> Diagnostic {
    Diagnostic::error("raw-include", span, "a raw block cannot include a file with `~`")
        .help("load the file at the top level, as in `use \"library.tal\";`")
}

/// `written` is the label itself, or the use of a macro that holds it.
pub fn label_in_act(written: UxntalWord, label: UxntalWord) -> Diagnostic {
    let message = format!("`{}` must be defined in a top-level raw block", label.text);
    let error = Diagnostic::error("raw-label-in-act", written.span, message)
        .help(format!("inside an act, write `&{}`, which is local to its block", &label.text[1..]));
    if written == label {
        return error;
    }
    error.label("this use of the macro is inside an act").related(label.span, "the macro's label")
}

/// `used` is the use of a macro, and `name` a backquoted word in that macro.
pub fn local_out_of_scope(used: UxntalWord, name: UxntalWord) -> Diagnostic {
    let local = &name.text[1..];
    let message = format!("the macro `{}` names `{local}`, which is not visible here", used.text);
    Diagnostic::error("raw-local-out-of-scope", used.span, message)
        .related(name.span, "this is a local of the act that defines the macro")
        .help("push the local where the macro is used, and let the macro find it on the stack")
}

pub fn compilers_name(name: &str, span: Span) -> Diagnostic {
    let message = format!("the name `{name}` is reserved by the compiler");
    let error = Diagnostic::error("raw-reserved-name", span, message)
        .note("the compiler reserves `on-reset`, and every name that starts with `act-` or `ubl-`");
    match name.strip_prefix("act-") {
        Some(act) => error.help(format!("to call an act, write: `{act} JSR2")),
        None => error,
    }
}

pub fn label_of_another_block(word: UxntalWord, definition: Span) -> Diagnostic {
    let message = format!("`{}` refers to a label of another raw block", word.text);
    Diagnostic::error("raw-label-not-shared", word.span, message)
        .related(definition, "a `&label` is local to its block")
        .help("an `@label` in a top-level block is shared by the whole program")
}

/// Adds advice to an unknown-label error, if the UBL code uses the same name.
pub fn suggest_backquote(error: Diagnostic, name: &str) -> Diagnostic {
    error.help(format!("a name from UBL is written with a backquote: `{name}"))
}

/// Adds advice to the error for a backquote that follows a rune or a brace.
pub fn suggest_own_word(error: Diagnostic) -> Diagnostic {
    error.help("a backquoted name is a word of its own, with a space before it and no rune")
}

pub fn fixed_address(used: Span, origin: Span) -> Diagnostic {
    Diagnostic::error("library-fixed-address", used, "this label has a fixed address outside the zero page")
        .related(origin, "its address is set here")
        .note("the compiler decides where everything from `0100` on lies, so it could put other data there")
        .help("in a copy of the library, reserve the bytes with `$` in place of the `|`")
}

pub fn zero_page_full(origin: Span, bytes: usize) -> Diagnostic {
    let message =
        format!("the zero page has no room for these variables, which take {bytes} bytes");
    Diagnostic::error("library-zero-page", origin, message).note("the other libraries use the rest")
}
