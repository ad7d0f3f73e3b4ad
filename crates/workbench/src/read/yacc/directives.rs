//! Reads the directives that choose how Bison works, and checks the arguments of every directive.

use rustc_hash::FxHashMap;
use ublc_source::Diagnostic;
use ublc_source::wording::series;

use super::ast::{YaccDeclaration, YaccFile};
use super::skeletons::{self, Definition, Definitions};
use super::{YaccToken, YaccTokenKind};
use crate::grammar::settings::{DefaultReductions, LrType};
use crate::read::{Fatal, GrammarReader, associativity_of, messages};

/// The directives that may also stand between the rules.
const ANYWHERE: &str = "%token %term %left %right %nonassoc %binary %precedence %start %type \
    %nterm %union %code %destructor %printer %default-prec %no-default-prec";

const ABOVE_THE_RULES: &str = "%expect %expect-rr %define %defines %header %initial-action %param \
    %parse-param %lex-param %locations %pure-parser %name-prefix %file-prefix %output %require \
    %language %skeleton %verbose %debug %glr-parser %nondeterministic-parser %error-verbose \
    %token-table %no-lines %yacc %fixed-output-files";

/// The older name of a variable, and its modern one.
const RENAMED: [(&str, &str); 19] = [
    ("abstract", "api.parser.abstract"),
    ("annotations", "api.parser.annotations"),
    ("api.push_pull", "api.push-pull"),
    ("api.tokens.prefix", "api.token.prefix"),
    ("extends", "api.parser.extends"),
    ("filename_type", "api.filename.type"),
    ("final", "api.parser.final"),
    ("implements", "api.parser.implements"),
    ("lex_symbol", "api.token.constructor"),
    ("location_type", "api.location.type"),
    ("lr.default-reductions", "lr.default-reduction"),
    ("lr.keep-unreachable-states", "lr.keep-unreachable-state"),
    ("lr.keep_unreachable_states", "lr.keep-unreachable-state"),
    ("namespace", "api.namespace"),
    ("package", "api.package"),
    ("parser_class_name", "api.parser.class"),
    ("public", "api.parser.public"),
    ("strictfp", "api.parser.strictfp"),
    ("stype", "api.value.type"),
];

/// The release of Bison whose verdict this reader gives.
const BISON_VERSION: [u32; 3] = [3, 8, 2];

pub fn read(reader: &mut GrammarReader, file: &YaccFile<'_>) -> Fatal {
    let known: Vec<&str> = ANYWHERE.split_whitespace().chain(ABOVE_THE_RULES.split(' ')).collect();
    let mut definitions = FxHashMap::default();
    for declaration in &file.declarations {
        let (YaccDeclaration { directive, arguments }, name) = (declaration, declaration.name());
        let declarations = &mut reader.draft.declarations;
        let flag = Definition { span: directive.span, value: "", kind: YaccTokenKind::Name };
        match name.as_str() {
            "%expect" | "%expect-rr" => reader.declare_expectation(directive, arguments)?,
            "%default-prec" => declarations.has_default_precedence = true,
            "%no-default-prec" => declarations.has_default_precedence = false,
            "%glr-parser" => declarations.settings.is_glr = true,
            "%define" => define(reader, arguments, &mut definitions),
            "%locations" => _ = definitions.insert("locations", flag),
            "%pure-parser" => _ = definitions.entry("api.pure").or_insert(flag),
            "%union" if arguments.len() == 2 => {
                definitions.insert(
                    "api.value.union.name",
                    Definition { value: arguments[0].text, ..flag },
                );
            }
            "%require" => require(reader, arguments),
            // Only Berkeley Yacc has this directive.
            "%ident" => reader.object(messages::unknown_directive(directive, &known)),
            name if known.contains(&name) => {}
            _ => return Err(messages::unknown_directive(directive, &known).into()),
        }
        if let Some(wanted) = wanted_arguments(&name, arguments) {
            reader.object(messages::bad_arguments(directive, wanted));
        }
        if directive.span > file.section.span && ABOVE_THE_RULES.split(' ').any(|it| it == name) {
            let message = format!("`{name}` must come before the first `%%`");
            reader.object(Diagnostic::error("bad-directive", directive.span, message));
        }
    }
    check_combinations(reader, file, &definitions);
    skeletons::check(reader, file, &definitions);
    Ok(())
}

/// Checks for directives that repeat or exclude each other.
fn check_combinations(reader: &mut GrammarReader, file: &YaccFile, definitions: &Definitions) {
    let mut owners = FxHashMap::default();
    for YaccDeclaration { directive, arguments } in &file.declarations {
        match (directive.text, &arguments[..], definitions.get("api.value.type")) {
            ("%destructor" | "%printer", [_, symbols @ ..], _) => {
                for symbol in symbols {
                    if let Some(first) = owners.insert((directive.text, symbol.text), symbol.span) {
                        let name = format!("{} {}", directive.text, symbol.text);
                        reader.object(messages::defined_twice(&name, symbol.span, first));
                    }
                }
            }
            ("%union", _, Some(variable)) => {
                let error = Diagnostic::error(
                    "bad-define",
                    variable.span,
                    "`%union` already gives the values a type",
                );
                reader.object(error.related(directive.span, "here"));
            }
            _ => {}
        }
    }
    if let Some(variable) = definitions.get("api.token.raw").filter(|it| it.value != "false") {
        let alternatives = file.rules.iter().flat_map(|it| &it.alternatives);
        let mut symbols = alternatives.flat_map(|it| it.body_and_action().0).map(|it| it.token);
        if let Some(literal) = symbols.find(|it| it.kind == YaccTokenKind::Character) {
            let error = Diagnostic::error(
                "bad-define",
                literal.span,
                "with `api.token.raw`, a character cannot be a token",
            );
            reader.object(error.related(variable.span, "defined here"));
        }
    }
}

/// Says what a directive takes, if its arguments are something else.
fn wanted_arguments(name: &str, arguments: &[YaccToken]) -> Option<&'static str> {
    use YaccTokenKind::{Character, Code, Equal, Name, Number, String, Tag};
    let kinds: Vec<YaccTokenKind> = arguments.iter().map(|it| it.kind).collect();
    // The arguments are a list of symbols. Types may stand before them, and numbers after them.
    let is_list = |others: &[YaccTokenKind]| {
        arguments.iter().all(|it| it.is_symbol() || others.contains(&it.kind))
            && !matches!(kinds[..], [] | [Number, ..] | [.., Tag])
            && !kinds
                .windows(2)
                .any(|it| matches!(it, [Tag, Tag] | [Tag | Number | String, Number]))
    };
    let has_lone_alias = matches!(kinds[..], [String, ..])
        || kinds.windows(2).any(|pair| matches!(pair, [Tag | String, String]));
    let (is_right, wanted) = match name {
        "%token" | "%term" => (
            is_list(&[Tag, Number]) && !has_lone_alias,
            "names or characters, each with an optional number and an optional alias",
        ),
        "%nterm" => (is_list(&[Tag]) && kinds.iter().all(|it| matches!(it, Tag | Name)), "names"),
        "%type" => (is_list(&[Tag]), "a type and symbols"),
        "%start" => (is_list(&[]), "nonterminals"),
        _ if associativity_of(name).is_some() => (is_list(&[Tag, Number]), "tokens"),
        "%define" => (
            matches!(kinds[..], [Name] | [Name, Name | String | Code]),
            "a variable and an optional value",
        ),
        "%code" | "%union" => (matches!(kinds[..], [Code] | [Name, Code]), "code in braces"),
        "%initial-action" => (kinds == [Code], "code in braces"),
        "%param" | "%parse-param" | "%lex-param" => {
            let is_named = |it: &YaccToken| {
                it.kind == Code
                    && it.text.contains(|it: char| it.is_ascii_alphabetic() || it == '_')
            };
            (
                !kinds.is_empty() && arguments.iter().all(is_named),
                "a declaration with a name, in braces",
            )
        }
        "%destructor" | "%printer" => (
            matches!(kinds[..], [Code, _, ..])
                && kinds[1..].iter().all(|it| matches!(it, Name | Character | String | Tag)),
            "code in braces, and then symbols or types",
        ),
        "%name-prefix" | "%file-prefix" | "%output" => {
            (matches!(kinds[..], [String] | [Equal, String]), "one string")
        }
        "%language" | "%skeleton" | "%require" => (kinds == [String], "one string"),
        "%header" | "%defines" => (matches!(kinds[..], [] | [String]), "at most one string"),
        "%expect" | "%expect-rr" | "%ident" => return None,
        _ => (kinds.is_empty(), "no argument"),
    };
    (!is_right).then_some(wanted)
}

fn define<'a>(
    reader: &mut GrammarReader,
    arguments: &[YaccToken<'a>],
    definitions: &mut Definitions<'a>,
) {
    let Some(&variable) = arguments.first() else { return };
    let value = arguments.get(1).map_or("", |value| match value.kind {
        YaccTokenKind::String | YaccTokenKind::Code => value.inside().trim(),
        _ => value.text,
    });
    let kind = arguments.get(1).map_or(YaccTokenKind::Name, |it| it.kind);
    let (name, value, kind) = match (variable.text, value) {
        ("variant", "" | "true") => ("api.value.type", "variant", YaccTokenKind::Name),
        (old, _) => (RENAMED.iter().find(|it| it.0 == old).map_or(old, |it| it.1), value, kind),
    };
    if !skeletons::variables().any(|it| it == name) {
        let message = format!("Bison has no variable `{name}`");
        let error = Diagnostic::error("bad-define", variable.span, message);
        reader.object(messages::suggest(error, name, skeletons::variables()));
    }
    if let Some(first) = definitions.insert(name, Definition { span: variable.span, value, kind })
        && first.value != value
    {
        let message = format!("`{}` already has another value", variable.text);
        let error = Diagnostic::error("bad-define", variable.span, message);
        reader.object(error.related(first.span, "defined here"));
    }

    let settings = &mut reader.draft.declarations.settings;
    let flags = [("true", true), ("false", false), ("", true)];
    let result = match name {
        "lr.type" => choose(&mut settings.lr_type, value, &LrType::NAMED),
        "lr.default-reduction" => {
            let choices = [
                ("most", Some(DefaultReductions::Most)),
                ("consistent", Some(DefaultReductions::Consistent)),
                ("accepting", Some(DefaultReductions::Never)),
            ];
            choose(&mut settings.default_reductions, value, &choices)
        }
        "lr.keep-unreachable-state" => {
            choose(&mut settings.keeps_unreachable_states, value, &flags)
        }
        "parse.lac" => {
            choose(&mut settings.corrects_lookahead, value, &[("full", true), ("none", false)])
        }
        "parse.error" => {
            choose(&mut (), value, &["simple", "detailed", "verbose", "custom"].map(|it| (it, ())))
        }
        "parse.trace"
        | "parse.assert"
        | "api.token.raw"
        | "api.token.constructor"
        | "api.value.automove"
        | "api.parser.abstract"
        | "api.parser.final"
        | "api.parser.strictfp"
        | "locations"
        | "api.parser.public" => choose(&mut true, value, &flags),
        "api.pure" => choose(&mut true, value, &[&flags[..], &[("full", true)]].concat()),
        "parse.lac.memory-trace" => choose(&mut (), value, &[("failures", ()), ("full", ())]),
        "api.push-pull" => choose(&mut (), value, &["pull", "push", "both"].map(|it| (it, ()))),
        _ => Ok(()),
    };
    if let Err(choices) = result {
        let message = format!("the value of `{}` is {choices}", variable.text);
        reader.object(Diagnostic::error(
            "bad-define",
            arguments[arguments.len() - 1].span,
            message,
        ));
    }
}

/// Stores the choice that `value` names. The error lists the choices.
fn choose<T: Copy>(setting: &mut T, value: &str, choices: &[(&str, T)]) -> Result<(), String> {
    let names = choices.iter().filter(|it| !it.0.is_empty()).map(|it| format!("`{}`", it.0));
    let chosen = choices.iter().find(|it| it.0 == value);
    *setting = chosen.ok_or_else(|| series(names.collect(), "or"))?.1;
    Ok(())
}

fn require(reader: &mut GrammarReader, arguments: &[YaccToken]) {
    let [version] = arguments else { return };
    let parts: Option<Vec<u32>> = version.inside().split('.').map(|it| it.parse().ok()).collect();
    if parts.is_none_or(|parts| parts.len() < 2 || parts[..] > BISON_VERSION[..]) {
        let [major, minor, patch] = BISON_VERSION;
        let message = format!("Bison {major}.{minor}.{patch} does not meet this requirement");
        reader.object(Diagnostic::error("bad-directive", version.span, message));
    }
}
