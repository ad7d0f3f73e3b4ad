//! The usual order of operators, which are known by their signs and by the names of their tokens.

use crate::grammar::{Associativity, Grammar, Terminal};

/// The signs and the names of each rank, from the loosest. A name is listed with no underscores.
const OPERATORS: [(&str, &str, Associativity); 14] = [
    (", ;", "COMMA SEMI SEMICOLON", Associativity::Left),
    ("= := += -= *= /= %= &= |= ^= <<= >>= -> =>", "ASSIGN ASGN BECOMES", Associativity::Right),
    ("? :", "QUESTION QMARK COLON", Associativity::Right),
    ("|| ∨", "OR OROR LOR LOGOR LOGICALOR BOOLEANOR", Associativity::Left),
    ("&& ∧", "AND ANDAND LAND LOGAND LOGICALAND BOOLEANAND", Associativity::Left),
    ("|", "BITOR BOR PIPE BAR", Associativity::Left),
    ("", "XOR BITXOR BXOR", Associativity::Left),
    ("&", "BITAND BAND AMP AMPERSAND", Associativity::Left),
    (
        "== != <> === !== ≠",
        "EQ EQEQ EQL EQU EQUAL EQUALS EQUALEQUAL ISEQUAL NE NEQ NOTEQ NOTEQUAL NOTEQUALS BANGEQUAL \
         ISNOTEQUAL",
        Associativity::Left,
    ),
    (
        "< > <= >= ≤ ≥",
        "LT GT LE GE LEQ GEQ LTE GTE LTEQ GTEQ LSS GTR LESS GREATER LESSTHAN GREATERTHAN LESSEQ \
         GREATEREQ LESSEQUAL GREATEREQUAL RELOP",
        Associativity::Left,
    ),
    ("<< >> >>>", "SHL SHR LSHIFT RSHIFT SHIFTLEFT SHIFTRIGHT", Associativity::Left),
    ("+ - −", "PLUS MINUS ADD SUB SUBTRACT DASH ADDOP", Associativity::Left),
    (
        "* / % × ÷",
        "TIMES STAR ASTERISK MUL MULT MULTIPLY DIV DIVIDE SLASH MOD MODULO REM PERCENT MULOP",
        Associativity::Left,
    ),
    ("^ ** ↑", "POW POWER EXP CARET", Associativity::Right),
];

/// The rank of an operator that is not in the table. It binds tighter than those that are.
pub const UNKNOWN_RANK: usize = OPERATORS.len();

/// What people put around the name of a token.
const PREFIXES: &str = "T_ TK_ TOK_ TOKEN_ OP_ KW_ K_ SYM_ TOK TK T";
const SUFFIXES: &str = "_OP _T _TK _TOK _TOKEN _KW _SYM _SIGN";

/// The prefix operators that bind tighter than the infix ones in nearly every language.
const TIGHT_PREFIXES: &str = "- + ! ~ * & ++ -- ¬ MINUS PLUS SUB NEG BANG TILDE";

/// Returns a terminal's aliases and then its name, since an alias such as `"="` says more.
fn spellings(grammar: &Grammar, terminal: Terminal) -> impl Iterator<Item = &str> {
    let lexemes = grammar.declarations.lexemes.iter().rev();
    let own = lexemes.filter(move |it| it.terminal == Some(terminal) && !it.is_pattern);
    own.map(|it| it.text.trim_matches('\'')).chain([grammar.terminals[terminal].name.as_str()])
}

/// Returns the words that a spelling may stand for: `tok_less_eq` gives `LESSEQ` among others.
fn readings(spelling: &str) -> Vec<String> {
    let whole = spelling.to_ascii_uppercase();
    let stems = PREFIXES.split(' ').filter_map(|it| whole.strip_prefix(it));
    // An underscore or a change of case must end the prefix, or `TOR` would be `OR`.
    let starts_word = |stem: &&str| {
        let (before, after) = spelling.split_at(spelling.len() - stem.len());
        before.ends_with('_') || spelling != whole && after.starts_with(char::is_uppercase)
    };
    let stems = [whole.as_str()].into_iter().chain(stems.filter(starts_word));
    stems
        .flat_map(|stem| {
            [stem].into_iter().chain(SUFFIXES.split(' ').filter_map(|it| stem.strip_suffix(it)))
        })
        .map(|it| it.replace('_', ""))
        .collect()
}

fn listed_rank(word: &str) -> Option<usize> {
    let has = |list: &str| list.split_whitespace().any(|it| it == word);
    OPERATORS.iter().position(|(signs, names, _)| has(signs) || has(names))
}

/// Returns the rank of an infix operator, if it is well known. A higher rank binds tighter.
pub fn usual_rank(grammar: &Grammar, terminal: Terminal) -> Option<usize> {
    let has = |sign: &str| grammar.declarations.lexemes.iter().any(|it| it.text == sign);
    let is_compound = |word: &str| {
        let mut stems =
            ["ASSIGN", "EQ", "EQUAL", "EQUALS"].iter().filter_map(|it| word.strip_suffix(it));
        stems.any(|stem| listed_rank(stem).is_some())
    };
    spellings(grammar, terminal).flat_map(readings).find_map(|word| match word.as_str() {
        // Beside `&`, `^` is probably C's exclusive or. Beside `:=` or `<>`, `=` is Pascal's comparison.
        "^" | "CARET" if has("&") => listed_rank("XOR"),
        "=" if has(":=") || has("<>") => listed_rank("=="),
        word => listed_rank(word).or_else(|| listed_rank("=").filter(|_| is_compound(word))),
    })
}

pub fn usual_associativity(rank: usize) -> Associativity {
    OPERATORS.get(rank).map_or(Associativity::Left, |it| it.2)
}

pub fn is_tight_prefix(grammar: &Grammar, terminal: Terminal) -> bool {
    let mut words = spellings(grammar, terminal).flat_map(readings);
    words.any(|word| TIGHT_PREFIXES.split(' ').any(|it| it == word))
}
