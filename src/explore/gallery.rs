//! The examples that the page offers, each with a suitable input.

use super::EditorText;
use crate::syntax::GRAMMAR;

macro_rules! examples {
    ($folder:literal: $($name:literal $input:expr,)*) => {
        [$(EditorText {
            name: $name.into(),
            text: with_lf(include_str!(concat!("../../examples/", $folder, $name))),
            input: Some(with_lf($input)),
        }),*]
    };
}

/// Returns the example programs. The page opens with the first.
pub fn programs() -> Vec<EditorText> {
    let examples = examples! { "":
        "squares.ubl" "",
        "hello.ubl" "",
        "primes.ubl" "",
        "word_count.ubl" include_str!("../../examples/word_count.in"),
        "calculator.ubl" include_str!("../../examples/calculator.in"),
        "glider.ubl" "",
        "bridge.ubl" "",
        "search.ubl" "",
        "checksum.ubl" "",
        "game.ubl" "",
        "paint.ubl" "",
        "life.ubl" "",
    };
    examples.into_iter().chain([blank("new.ubl", "act main() {\n}\n")]).collect()
}

/// Returns the example grammars and definitions. The page opens with the first.
pub fn grammars() -> Vec<EditorText> {
    let small = examples! { "grammars/":
        "expression.txt" "id + id * id",
        "expression_ll.txt" "id + id * id",
        "assignment.txt" "* id = id",
        "merged.txt" "a c e",
        "dangling_else.txt" "if e then if e then s else s",
        "operators.y" "NUM - NUM * NUM - NUM",
        "statements.y" "ID = NUM ; ID = NUM + NUM ;",
        "json.lalrpop" r#"{"a": [1, true]}"#,
    };
    let input = Some("act main() { x = x + 1; }".into());
    let ubl = EditorText { name: "ubl.lalrpop".into(), text: with_lf(GRAMMAR), input };
    let definitions = examples! { "definitions/":
        "calculator.sdd" "3 * 5 + 4",
        "number.sdd" "345",
        "postfix.sdd" "a - b + 2",
        "ast.sdd" "1 + 2 + 3",
        "ast_ll.sdd" "1 + 2 + 3",
        "declaration.sdd" "float x, y",
        "arrays.sdd" "int[2][3]",
        "assignment.sdd" "A = A + B",
        "sizes.sdd" "x = y + 300",
        "three_address.sdd" "a = b * c + 1;",
        "print_postfix.sdd" "9 - 5 + 2",
        "offsets.sdd" "short[3] a; byte b;",
        "backpatch.sdd" "while a or b and c do f",
        "binary.sdd" "10.1",
        "circular.sdd" "b",
    };
    let blanks = [
        blank("new.txt", "// Paste your grammar here.\nS -> a S b | ε\n"),
        blank("new.sdd", "S -> a { S.val = 1 }\n"),
    ];
    small.into_iter().chain([ubl]).chain(definitions).chain(blanks).collect()
}

/// Converts CRLF to LF. A browser's editor uses only LF, but the embedded files may have either.
fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// Returns a template for the user's own text. It has no fixed input, so a grammar gets a sample
/// sentence.
fn blank(name: &str, text: &str) -> EditorText {
    EditorText { name: name.into(), text: text.into(), input: None }
}
