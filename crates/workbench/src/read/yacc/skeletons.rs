//! What each of Bison's skeletons accepts. A skeleton is the template of a parser, and Bison refuses a
//! `%define` or a `%code` that the chosen one does not use.

use rustc_hash::FxHashMap;
use ublc_source::{Diagnostic, Span};

use super::YaccTokenKind;
use super::ast::{YaccDeclaration, YaccFile};
use crate::read::{GrammarReader, code, messages};

/// A set of skeletons, with one bit for each of `NAMES`.
type Skeletons = u8;

const NAMES: [&str; 7] =
    ["yacc.c", "glr.c", "lalr1.cc", "glr.cc", "glr2.cc", "lalr1.java", "lalr1.d"];
const YACC: Skeletons = 1;
const GLR: Skeletons = 1 << 1;
const LALR_CXX: Skeletons = 1 << 2;
const GLR_CXX: Skeletons = 1 << 3;
const GLR2_CXX: Skeletons = 1 << 4;
const JAVA: Skeletons = 1 << 5;
const D: Skeletons = 1 << 6;
const C: Skeletons = YACC | GLR;
const CXX: Skeletons = LALR_CXX | GLR_CXX | GLR2_CXX;
const ALL: Skeletons = C | CXX | JAVA | D;

/// Each language, with its deterministic skeleton and its GLR skeleton.
const LANGUAGES: [(&str, Skeletons, Skeletons); 4] =
    [("c", YACC, GLR), ("c++", LALR_CXX, GLR_CXX), ("java", JAVA, JAVA), ("d", D, D)];

/// What else a file must have before a skeleton reads a variable.
#[derive(Clone, Copy)]
enum Need {
    Nothing,
    Header,
    Locations,
    /// Bison writes the class of locations only if the file names none.
    LocationClass,
    LocationFile,
    Union,
    /// An action that reads a value. In C++, a typed rule with no action gets such an action.
    ValueRead,
}

/// The variables, and the skeletons that use them. The rows were found by running Bison 3.8.2.
const VARIABLES: [(&str, Skeletons, Need); 19] = [
    (
        "api.prefix api.symbol.prefix api.token.prefix api.token.raw api.value.type locations \
         lr.default-reduction lr.keep-unreachable-state lr.type parse.error parse.trace",
        ALL,
        Need::Nothing,
    ),
    ("parse.assert", C | CXX, Need::Nothing),
    ("parse.lac", YACC | LALR_CXX | JAVA | D, Need::Nothing),
    ("parse.lac.es-capacity-initial parse.lac.memory-trace", YACC, Need::Nothing),
    ("api.pure", C, Need::Nothing),
    ("api.push-pull", YACC | JAVA | D, Need::Nothing),
    ("api.namespace", CXX, Need::Nothing),
    ("api.parser.class", CXX | JAVA | D, Need::Nothing),
    ("api.token.constructor", CXX | D, Need::Nothing),
    (
        "api.parser.abstract api.parser.annotations api.parser.extends api.parser.final \
         api.parser.implements api.parser.public",
        JAVA | D,
        Need::Nothing,
    ),
    ("api.package api.parser.strictfp init_throws lex_throws throws", JAVA, Need::Nothing),
    ("api.header.include", C | GLR_CXX, Need::Header),
    ("api.location.type", C | CXX, Need::Locations),
    ("api.location.type", JAVA, Need::Nothing),
    ("api.position.type", JAVA, Need::Locations),
    ("api.filename.type api.location.file define_location_comparison", CXX, Need::LocationClass),
    ("api.location.include", CXX, Need::LocationFile),
    ("api.value.union.name", C, Need::Union),
    ("api.value.automove", ALL, Need::ValueRead),
];

/// The places for `%code`, and the skeletons that have them.
const CODE_PLACES: [(&str, Skeletons); 2] =
    [("requires provides top", C | CXX), ("imports lexer init", JAVA | D)];

/// A `%define`, or a directive that stands for one.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub span: Span,
    pub value: &'a str,
    /// Whether the value is a name, a string or code.
    pub kind: YaccTokenKind,
}

/// The key is the variable's modern name.
pub type Definitions<'a> = FxHashMap<&'a str, Definition<'a>>;

pub fn variables() -> impl Iterator<Item = &'static str> {
    VARIABLES.iter().flat_map(|it| it.0.split_whitespace())
}

struct Checker<'r, 'a> {
    file: &'r YaccFile<'a>,
    definitions: &'r Definitions<'a>,
    skeleton: Skeletons,
    objections: Vec<Diagnostic>,
}

pub fn check<'a>(reader: &mut GrammarReader, file: &YaccFile<'a>, definitions: &Definitions<'a>) {
    let mut checker = Checker { file, definitions, skeleton: YACC, objections: Vec::new() };
    if let Some(skeleton) = checker.choose() {
        checker.skeleton = skeleton;
        checker.check_variables();
        checker.check_values();
        checker.check_directives();
    }
    checker.objections.sort_by_key(|it| it.primary.span);
    checker.objections.into_iter().for_each(|it| reader.object(it));
}

impl<'r, 'a> Checker<'r, 'a> {
    fn find(&self, names: &[&str]) -> Option<&'r YaccDeclaration<'a>> {
        self.file.declarations.iter().find(|it| names.contains(&it.name().as_str()))
    }

    fn glr(&self) -> Option<&'r YaccDeclaration<'a>> {
        self.find(&["%glr-parser", "%nondeterministic-parser"])
    }

    fn is(&self, skeletons: Skeletons) -> bool {
        self.skeleton & skeletons != 0
    }

    fn name(&self) -> &'static str {
        NAMES[self.skeleton.trailing_zeros() as usize]
    }

    fn is_set(&self, variable: &str) -> bool {
        self.definitions.get(variable).is_some_and(|it| it.value != "false")
    }

    fn has_variants(&self) -> bool {
        let value_type = self.definitions.get("api.value.type");
        value_type.is_some_and(|it| it.value == "variant" && it.kind != YaccTokenKind::Code)
    }

    fn has_rule_with_no_action(&self) -> bool {
        let alternatives = self.file.rules.iter().flat_map(|it| &it.alternatives);
        alternatives
            .map(|it| it.body_and_action())
            .any(|(body, action)| !body.is_empty() && action.is_none())
    }

    /// Whether some symbol is declared with a type.
    fn has_types(&self) -> bool {
        let declarations = self.file.declarations.iter();
        let lists =
            declarations.filter(|it| !matches!(it.directive.text, "%printer" | "%destructor"));
        lists.flat_map(|it| &it.arguments).any(|it| it.kind == YaccTokenKind::Tag)
    }

    /// Returns `None` for a skeleton that is not one of Bison's own.
    fn choose(&mut self) -> Option<Skeletons> {
        let argument = |name| {
            self.find(&[name])?.arguments.first().filter(|it| it.kind == YaccTokenKind::String)
        };
        let (language, skeleton) = (argument("%language"), argument("%skeleton"));
        let wanted = language.map_or("c", |it| it.inside());
        let found = LANGUAGES.iter().find(|it| it.0.eq_ignore_ascii_case(wanted));
        if let (Some(language), None) = (language, found) {
            let message = "Bison's languages are C, C++, D and Java";
            self.objections.push(Diagnostic::error("bad-directive", language.span, message));
        }
        let Some(skeleton) = skeleton else {
            return found.map(|it| if self.glr().is_some() { it.2 } else { it.1 });
        };
        let index = NAMES.iter().position(|&it| it == skeleton.inside());
        if index.is_none()
            && !skeleton.text.contains('/')
            && !skeleton.inside().ends_with("-skel.m4")
        {
            let error = Diagnostic::warning(
                "bad-directive",
                skeleton.span,
                "Bison has no such skeleton, and writes no parser",
            );
            self.objections.push(messages::suggest(error, skeleton.inside(), NAMES.into_iter()));
        }
        Some(1 << index?)
    }

    /// Says what the file lacks, if it does not meet a need.
    fn lacks(&self, need: Need, has_header: bool) -> Option<&'static str> {
        // An action with `@1` turns locations on, and so does any other code with `@$`.
        let actions = || {
            let parts =
                self.file.rules.iter().flat_map(|it| &it.alternatives).flat_map(|it| &it.parts);
            parts.filter_map(|it| it.element()).filter(|it| it.is_action()).map(|it| it.token)
        };
        let hooks = self.file.declarations.iter().filter(|it| {
            matches!(it.name().as_str(), "%initial-action" | "%printer" | "%destructor")
        });
        let mut code = hooks.flat_map(|it| it.arguments.first().copied()).chain(actions());
        let has_locations = self.is_set("locations") || code.any(|it| refers(it.text, "@"));
        let has_class = has_locations && !self.definitions.contains_key("api.location.type");
        let (is_met, what) = match need {
            Need::Nothing => return None,
            Need::Header => (has_header, "with `%header`"),
            Need::Locations => (has_locations, "with `%locations`"),
            Need::LocationClass => (has_class, "with `%locations` and no `api.location.type`"),
            Need::LocationFile => (
                has_class
                    && self
                        .definitions
                        .get("api.location.file")
                        .map_or(has_header, |it| it.value != "none"),
                "if it writes a file for the locations",
            ),
            Need::Union => (
                self.find(&["%union"]).is_some()
                    || self
                        .definitions
                        .get("api.value.type")
                        .is_some_and(|it| it.value.starts_with("union")),
                "if the values are a union",
            ),
            Need::ValueRead => (
                actions().any(|it| refers(&it.text.replace("$$", ""), "$"))
                    || self.is(CXX) && self.has_types() && self.has_rule_with_no_action(),
                "if an action reads a value",
            ),
        };
        (!is_met).then_some(what)
    }

    fn check_variables(&mut self) {
        let has_header = self.find(&["%header", "%defines"]).is_some();
        for (&name, definition) in
            self.definitions.iter().filter(|it| variables().any(|known| known == *it.0))
        {
            let row = VARIABLES
                .iter()
                .find(|it| self.is(it.1) && it.0.split_whitespace().any(|it| it == name));
            let message = match row.map(|it| self.lacks(it.2, has_header)) {
                Some(None) => continue,
                Some(Some(what)) => {
                    format!("the skeleton `{}` uses `{name}` only {what}", self.name())
                }
                None => format!("the skeleton `{}` does not use `{name}`", self.name()),
            };
            // Many builds ask for the header on Bison's command line, which the file cannot show.
            let needs_only_header = row.is_some_and(|it| self.lacks(it.2, true).is_none());
            self.objections.push(match needs_only_header {
                true => Diagnostic::warning("bad-define", definition.span, message)
                    .note("Bison refuses this file unless it is run with `-d`"),
                false => Diagnostic::error("bad-define", definition.span, message),
            });
        }
    }

    fn check_values(&mut self) {
        let mut objections = Vec::new();
        let mut refuse = |variable: &str, is_wrong: &dyn Fn(&Definition) -> bool, message: &str| {
            let wrong = self.definitions.get(variable).filter(|it| is_wrong(it));
            objections.extend(wrong.map(|it| Diagnostic::error("bad-define", it.span, message)));
        };
        let is_keyword = |it: &Definition| {
            it.kind == YaccTokenKind::Name && !self.is(JAVA)
                || it.kind == YaccTokenKind::String && self.is(C | CXX)
        };
        let keywords = ["none", "union", "union-directive", "variant", "yystype"];
        refuse(
            "api.value.type",
            &|it| is_keyword(it) && !keywords.contains(&it.value),
            "a type goes in braces, as in `%define api.value.type {double}`",
        );
        refuse(
            "api.value.type",
            &|it| is_keyword(it) && it.value == "variant" && !self.is(LALR_CXX | GLR2_CXX),
            "only `lalr1.cc` and `glr2.cc` have variants",
        );
        refuse(
            "api.value.type",
            &|it| it.value == "union" && self.find(&["%yacc"]).is_some(),
            "`%yacc` cannot be used with this type",
        );
        refuse(
            "api.token.constructor",
            &|it| self.is(CXX) && it.value != "false" && !self.has_variants(),
            "`api.token.constructor` needs `%define api.value.type variant`",
        );
        refuse(
            "api.location.file",
            &|it| {
                it.kind != YaccTokenKind::String
                    && (it.kind, it.value) != (YaccTokenKind::Name, "none")
            },
            "the value of `api.location.file` is `none` or a name in quotes",
        );
        refuse(
            "api.pure",
            &|it| self.is(GLR) && it.value == "full",
            "in a GLR parser, the value of `api.pure` is `true` or `false`",
        );
        refuse(
            "api.prefix",
            &|_| self.find(&["%name-prefix"]).is_some(),
            "`api.prefix` and `%name-prefix` cannot be used together",
        );
        refuse(
            "api.namespace",
            &|it| {
                it.value
                    .strip_prefix("::")
                    .unwrap_or(it.value)
                    .split("::")
                    .any(|it| it.trim().is_empty())
            },
            "a part of this namespace has no name",
        );
        refuse(
            "api.value.union.name",
            &|it| it.kind != YaccTokenKind::Name,
            "the name of the union takes no braces and no quotes",
        );
        self.objections.extend(objections);
    }

    fn check_directives(&mut self) {
        for declaration @ YaccDeclaration { directive, arguments } in &self.file.declarations {
            let (users, what) = match (declaration.name().as_str(), &arguments[..]) {
                ("%glr-parser" | "%nondeterministic-parser" | "%header" | "%defines", _) => {
                    (C | CXX, directive.text.to_owned())
                }
                ("%destructor", targets)
                    if self.has_types()
                        || targets.iter().any(|it| it.is_symbol() || it.text == "<>") =>
                {
                    (ALL & !JAVA, directive.text.to_owned())
                }
                ("%code", [place, _]) => {
                    let row =
                        CODE_PLACES.iter().find(|it| it.0.split(' ').any(|it| it == place.text));
                    (row.map_or(0, |it| it.1), format!("%code {}", place.text))
                }
                _ => continue,
            };
            if !self.is(users) {
                let message = format!("the skeleton `{}` has no `{what}`", self.name());
                let error = Diagnostic::error("bad-directive", directive.span, message);
                let places =
                    CODE_PLACES.iter().filter(|it| self.is(it.1)).flat_map(|it| it.0.split(' '));
                self.objections.push(match what.strip_prefix("%code ") {
                    Some(place) => messages::suggest(error, place, places),
                    None => error,
                });
            }
        }
    }
}

/// Whether code has a reference that starts with this sign.
fn refers(text: &str, sign: &str) -> bool {
    text.contains(sign) && code::find_text(text, sign).is_some()
}
