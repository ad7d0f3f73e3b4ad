//! Defines and expands macros. A macro is a named sequence of words, and has no arguments.

use rustc_hash::FxHashMap;

use super::{AssemblerDiagnostics, FIRST_SCOPE, UxntalToken, UxntalWord, messages, token};
use crate::Opcode;

/// The most text that all macro uses together may expand to. Without a limit, forty macros that
/// each use the previous one twice would never finish.
pub const MAX_EXPANDED_BYTES: usize = 2 << 20;

pub struct Macros<'a> {
    /// The key is the part of a name before its first `/`, and the part after it if there is one.
    by_name: FxHashMap<(&'a str, Option<&'a str>), usize>,
    /// The scope of `/name`. Each `@label` in the output changes it.
    pub scope: &'a str,
    macros: Vec<Macro<'a>>,
    expanded_bytes: usize,
}

struct Macro<'a> {
    body: Vec<UxntalWord<'a>>,
    expanding: bool,
}

impl Default for Macros<'_> {
    fn default() -> Self {
        let (by_name, macros) = Default::default();
        Macros { by_name, scope: FIRST_SCOPE, macros, expanded_bytes: 0 }
    }
}

impl<'a> Macros<'a> {
    /// Reads the macro that starts with `header`, a `%name`, and consumes its body from `words`.
    /// The caller must check the name, because macros and labels share one namespace.
    pub fn define(
        &mut self,
        header: UxntalWord<'a>,
        words: &mut impl Iterator<Item = UxntalWord<'a>>,
        problems: &mut AssemblerDiagnostics,
    ) {
        let name = &header.text[1..];
        let body = read_body(header, words, problems).unwrap_or_default();
        if Opcode::parse(name).is_none() {
            self.by_name.entry(self.key(name)).or_insert(self.macros.len());
            self.macros.push(Macro { body, expanding: false });
        }
    }

    /// Frees a name for a later macro or label.
    pub fn forget(&mut self, name: &'a str) {
        self.by_name.remove(&self.key(name));
    }

    fn key(&self, name: &'a str) -> (&'a str, Option<&'a str>) {
        match name.split_once('/') {
            Some(("", rest)) => (self.scope, Some(rest)),
            Some((scope, rest)) => (scope, Some(rest)),
            None => (name, None),
        }
    }

    fn emit(&mut self, word: UxntalWord<'a>, output: &mut Vec<UxntalWord<'a>>) {
        if let Some(label) = word.text.strip_prefix('@') {
            self.scope = token::scope_of(label);
        }
        output.push(word);
    }

    /// Adds the expansion of `word` to `output`. A word that is not a macro expands to itself.
    pub fn expand(
        &mut self,
        word: UxntalWord<'a>,
        output: &mut Vec<UxntalWord<'a>>,
        problems: &mut AssemblerDiagnostics,
    ) {
        let Some(&outermost) = self.by_name.get(&self.key(word.text)) else {
            return self.emit(word, output);
        };
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            return;
        }
        let start = output.len();
        // Each macro that is being expanded, with the index of its next word.
        let mut open = vec![(outermost, 0)];
        self.macros[outermost].expanding = true;
        while let Some((current, next)) = open.last_mut() {
            let Some(&inner) = self.macros[*current].body.get(*next) else {
                self.macros[*current].expanding = false;
                open.pop();
                continue;
            };
            *next += 1;
            self.expanded_bytes += inner.text.len() + 1;
            if self.expanded_bytes > MAX_EXPANDED_BYTES {
                output.truncate(start);
                return problems.report_lost_text(messages::macro_limit(word));
            }
            match self.by_name.get(&self.key(inner.text)) {
                None => self.emit(inner, output),
                Some(&used) if self.macros[used].expanding => {
                    problems.report_lost_text(messages::recursive_macro(inner));
                    // Emptying the body breaks the cycle, so that it is reported only once.
                    self.macros[*current].body.clear();
                }
                Some(&used) => {
                    self.macros[used].expanding = true;
                    open.push((used, 0));
                }
            }
        }
    }
}

/// Returns the words between a macro's braces. The braces need no space after `{` or before `}`.
fn read_body<'a>(
    header: UxntalWord<'a>,
    words: &mut impl Iterator<Item = UxntalWord<'a>>,
    problems: &mut AssemblerDiagnostics,
) -> Option<Vec<UxntalWord<'a>>> {
    let Some(opening) = words.find_map(|word| Some(word.split_at(word.text.find('{')?).1)) else {
        problems.report_lost_text(messages::macro_without_body(header));
        return None;
    };
    let (brace, first) = opening.split_at(1);
    let mut body = Vec::new();
    let mut lambdas = 0;
    let mut nested = false;
    for word in std::iter::once(first).chain(words) {
        match UxntalToken::of(word.text) {
            UxntalToken::Macro(_) if !nested => {
                problems.report_lost_text(messages::nested_macro(word.span, header));
                nested = true;
            }
            UxntalToken::Reference { name: "{", .. } => lambdas += 1,
            UxntalToken::LambdaEnd if lambdas > 0 => lambdas -= 1,
            UxntalToken::Text(_) => {}
            _ if lambdas == 0 && word.text.ends_with('}') => {
                body.push(word.split_at(word.text.len() - 1).0);
                body.retain(|word| !word.text.is_empty());
                return (!nested).then_some(body);
            }
            _ => {}
        }
        body.push(word);
    }
    if !nested {
        problems.report_lost_text(messages::unclosed_macro(brace.span, header));
    }
    None
}
