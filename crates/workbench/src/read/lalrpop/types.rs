//! LALRPOP's inference of the type of a nonterminal that declares none.
//!
//! A type is compared as text. Where only Rust's syntax could tell two types apart, the type counts
//! as unknown and agrees with every other, so an objection is never a guess.

use rustc_hash::FxHashMap;
use ublc_source::{Diagnostic, Span};

use super::ast::{ExternPart, LalrpopFile};
use super::terminals::LalrpopTerminals;
use crate::grammar::actions::{ActionForm, DeclaredType, Scheme, SemanticAction};
use crate::grammar::{Nonterminal, Rule, Symbol, Terminal};
use crate::read::GrammarReader;
use crate::util::grouping::group_by_key;

/// Inference recurses through unit rules. Below this depth a type is unknown, so the stack is safe.
const MOST_DEPTH: usize = 100;
/// A tuple of tuples can grow exponentially, so a longer type is unknown.
const MOST_BYTES: usize = 200;

const CYCLE: &str = "this nonterminal contains itself";

/// `Ok(None)` is an unknown type. The error has the place and the cause.
type Inferred = Result<Option<String>, (Span, &'static str)>;

struct Inference<'r, 'a> {
    reader: &'r mut GrammarReader<'a>,
    scheme: &'r Scheme,
    rules: FxHashMap<Nonterminal, Vec<&'r (Rule, SemanticAction)>>,
    /// The types of terminals. One that is missing is unknown.
    terminals: FxHashMap<Terminal, String>,
    known: FxHashMap<Nonterminal, Inferred>,
    open: Vec<Nonterminal>,
}

pub fn check(
    reader: &mut GrammarReader,
    file: &LalrpopFile,
    terminals: &LalrpopTerminals,
    scheme: &Scheme,
) {
    let texts = terminals.entries.iter().filter(|_| !file.has_extern_lexer());
    let texts = texts.filter_map(|it| Some((it.definition.terminal?, "&'input str".into())));
    // A token has the type of its lexer, unless its pattern takes a part of it, as in `Number(<u8>)`.
    let whole = file.extern_parts().find_map(|part| match part {
        ExternPart::Enum(_, ty, _) => Some(&reader.text[ty.range()]),
        ExternPart::Type(..) => None,
    });
    let bound = file.conversions().filter_map(|conversion| {
        let ty = match conversion.pattern.text.split_once('<') {
            Some((_, rest)) => rest.rsplit_once('>').filter(|it| !it.0.contains('<'))?.0,
            None => whole?,
        };
        Some((terminals.find(&conversion.terminal)?, ty.into()))
    });
    let rules = group_by_key(scheme.rules.iter().map(|it| (it.0.head, it))).into_iter().collect();
    let (terminals, known, open) = (texts.chain(bound).collect(), Default::default(), Vec::new());
    let heads = reader.draft.nonterminals.indices().skip(1);
    let mut inference = Inference { reader, scheme, rules, terminals, known, open };
    let mut failures: Vec<_> = heads.filter_map(|head| inference.nonterminal(head).err()).collect();
    failures.sort_unstable();
    failures.dedup();
    for (span, cause) in failures {
        let error =
            Diagnostic::error("needs-type", span, format!("LALRPOP cannot infer a type: {cause}"));
        reader.object(error.help("declare the nonterminal's type, as in `Sum: i32 = …`"));
    }
}

impl Inference<'_, '_> {
    fn nonterminal(&mut self, head: Nonterminal) -> Inferred {
        let span = self.reader.draft.nonterminals[head].span;
        match (self.scheme.types.get(&head), self.known.get(&head)) {
            (Some(&DeclaredType::Written(span)), _) => {
                let ty = &self.reader.text[span.range()];
                return Ok((!ty.contains(['#', '/'])).then(|| ty.into()));
            }
            (Some(DeclaredType::Generic), _) => return Ok(None),
            (_, Some(known)) => return known.clone(),
            _ if self.open.contains(&head) => return Err((span, CYCLE)),
            _ if self.open.len() > MOST_DEPTH => return Ok(None),
            _ => self.open.push(head),
        }
        let rules = self.rules.get(&head).cloned().unwrap_or_default();
        let all: Vec<_> = rules.iter().map(|it| (it.0.span, self.alternative(it))).collect();
        self.open.pop();

        let mut types =
            all.iter().filter_map(|(span, it)| Some((*span, it.as_ref().ok()?.as_ref()?)));
        let first = types.next();
        let plain =
            |ty: &str| ty.replace(char::is_whitespace, "").replace(",)", ")").replace(",>", ">");
        if let Some((place, ty)) = first
            && let Some((span, other)) = types.find(|it| plain(it.1) != plain(ty))
        {
            let message =
                format!("this alternative has the type `{other}`, but another has `{ty}`");
            let error = Diagnostic::error("needs-type", span, message).related(place, "the other");
            self.reader.object(error.help("declare the nonterminal's type, and add actions"));
        }
        // One alternative whose type can be inferred is enough.
        let inferred = match all.iter().find(|it| it.1.is_ok()).or(all.first()) {
            Some((_, Ok(_))) => Ok(first.map(|it| it.1.clone())),
            Some((_, Err(failure))) => Err(*failure),
            None => Err((span, "this nonterminal has no alternative")),
        };
        // A failure inside a cycle says nothing about this nonterminal once the cycle has a type.
        let is_in_cycle = !self.open.is_empty() && inferred.as_ref().is_err_and(|it| it.1 == CYCLE);
        self.known.insert(head, if is_in_cycle { Ok(None) } else { inferred.clone() });
        inferred
    }

    fn alternative(&mut self, (rule, action): &(Rule, SemanticAction)) -> Inferred {
        let (marks, code) = match action {
            SemanticAction::Written { code, marks } => (marks, code),
            SemanticAction::Implied(ActionForm::Some(_)) => {
                return Ok(self
                    .symbol(rule.body[0])?
                    .map(|it| format!("core::option::Option<{it}>")));
            }
            SemanticAction::Implied(ActionForm::Push(..)) => {
                let element = self.symbol(rule.body[rule.body.len() - 1])?;
                return Ok(element.map(|it| format!("alloc::vec::Vec<{it}>")));
            }
            SemanticAction::Implied(ActionForm::Symbol(_)) => return self.symbol(rule.body[0]),
            SemanticAction::Implied(_) => return Ok(None),
        };
        match code.map(|code| &self.reader.text[code.range()]) {
            Some("@L" | "@R") => return Ok(None),
            Some(_) => return Err((rule.span, "this alternative has an action")),
            None => {}
        }
        let takes_all = marks.iter().all(|it| !it.is_chosen);
        let taken = rule.body.iter().zip(marks).filter(|it| takes_all || it.1.is_chosen);
        let parts = taken.map(|(&symbol, _)| self.symbol(symbol)).collect::<Result<Vec<_>, _>>()?;
        let ty = parts.into_iter().collect::<Option<Vec<String>>>().map(|parts| match &parts[..] {
            [only] => only.clone(),
            parts => format!("({})", parts.join(", ")),
        });
        Ok(ty.filter(|it| it.len() <= MOST_BYTES))
    }

    fn symbol(&mut self, symbol: Symbol) -> Inferred {
        match symbol {
            Symbol::Terminal(terminal) => Ok(self.terminals.get(&terminal).cloned()),
            Symbol::Nonterminal(nonterminal) => self.nonterminal(nonterminal),
        }
    }
}
