//! Suggests precedence declarations that could resolve a conflict. The file's own levels keep their
//! order. A new terminal joins one of them, or gets a new level in a gap between them.

use std::collections::{BTreeMap, BTreeSet};

use ublc_source::{Edit, Span};

use super::usual::{UNKNOWN_RANK, is_tight_prefix, usual_associativity, usual_rank};
use super::{Candidate, Fixer, GrammarChange, LevelPlace, NewLevel};
use crate::conflicts::Conflict;
use crate::grammar::draft::GrammarDraft;
use crate::grammar::{
    Associativity, END, Grammar, Notation, Precedence, RuleId, Symbol, Terminal, TerminalInfo,
};
use crate::print::GrammarPrinter;
use crate::read::yacc::YaccTokenKind;

/// Which action the declarations are to choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preference {
    /// The usual precedence of operators.
    Usual,
    /// The shift, as Yacc chooses now. The last terminal of each rule gets the lowest precedence.
    Shift,
    /// The shift, with a `%prec` on each rule, so that no other rule is affected.
    ShiftByMarker,
    Reduce,
}

/// The levels of one gap, from the loosest. Gap 0 is below all the file's levels. The file's level
/// that is above a gap counts as that gap's last.
const LOWEST: usize = 0;
const OPERATORS: usize = 1;
const HIGHEST: usize = OPERATORS + UNKNOWN_RANK + 1;
const DECLARED: usize = HIGHEST + 1;
const GAP_SIZE: usize = DECLARED + 1;

const fn level(gap: usize, place: usize, associativity: Associativity) -> Precedence {
    Precedence { level: gap * GAP_SIZE + place, associativity }
}

/// If a rule can either end or continue, as with a dangling `else`, it usually should continue.
const SHORTER: Precedence = level(0, LOWEST, Associativity::Nonassociative);

/// A copy of the grammar that gets new levels.
struct Ladder<'a> {
    grammar: &'a Grammar,
    /// The terminals of each of the file's levels, from the loosest level.
    declared: Vec<Vec<Terminal>>,
    draft: GrammarDraft,
    /// The rules that got a `%prec`, each with its terminal.
    marked: Vec<(RuleId, Terminal)>,
    guessed: BTreeSet<Terminal>,
}

/// Gives a precedence to all the rules and tokens of a conflict.
pub(super) fn declare(
    fixer: &Fixer,
    conflict: &Conflict,
    preference: Preference,
) -> Option<Candidate> {
    let grammar = fixer.analysis.grammar;
    let tokens: BTreeSet<Terminal> = conflict.action_cells().map(|cell| cell.token).collect();
    if tokens.contains(&END)
        || conflict.action_cells().all(|it| !fixer.table.shifts(it.state).contains(it.token))
    {
        return None;
    }
    let mut rivals: BTreeMap<RuleId, Vec<Terminal>> = BTreeMap::new();
    for cell in conflict.action_cells() {
        fixer.table.reduced(cell).for_each(|rule| rivals.entry(rule).or_default().push(cell.token));
    }
    let mut ladder = Ladder::new(grammar);
    for (&rule, rivals) in &rivals {
        ladder.place_rule(rule, rivals, &tokens, preference);
    }
    for &token in &tokens {
        match preference {
            Preference::Usual => ladder.place_operator(token),
            Preference::Shift | Preference::ShiftByMarker => ladder.set(token, ladder.longer()),
            Preference::Reduce => ladder.set(token, SHORTER),
        }
    }

    let Ladder { declared, draft, marked, guessed, .. } = ladder;
    let copy = draft.finish();
    let printer = GrammarPrinter::new(&copy, grammar.declarations.notation);
    // An edit must spell a terminal as the file does.
    let printer = if grammar.declarations.notation == Notation::Yacc {
        printer.as_written()
    } else {
        printer
    };
    let mut added: BTreeMap<usize, (Associativity, String)> = BTreeMap::new();
    for (terminal, info) in copy.terminals.iter_enumerated() {
        let is_new = grammar.terminals.get(terminal).is_none_or(|it| it.precedence.is_none());
        if let Some(Precedence { level, associativity }) = info.precedence.filter(|_| is_new) {
            let names = &mut added.entry(level).or_insert((associativity, String::new())).1;
            *names += &format!(" {}", printer.terminal(terminal));
        }
    }
    let describe = |(&level, (associativity, names)): (&usize, &(Associativity, String))| {
        let (gap, mut line) = (level / GAP_SIZE, associativity.directive().to_owned());
        let place = match (gap.checked_sub(1).map(|it| &declared[it]), declared.get(gap)) {
            (_, Some(members)) if level % GAP_SIZE == DECLARED => {
                line.extend(members.iter().map(|&it| format!(" {}", printer.terminal(it))));
                Some((LevelPlace::Instead, members[0]))
            }
            (Some(below), _) => Some((LevelPlace::After, below[0])),
            (None, above) => above.map(|it| (LevelPlace::Before, it[0])),
        };
        NewLevel { line: line + names, place }
    };
    let levels = added.iter().map(describe).collect();
    let marked: Vec<_> =
        marked.into_iter().map(|(rule, it)| (rule, printer.terminal(it).to_owned())).collect();
    let edits = edits(fixer, &declared, &added, &marked).unwrap_or_default();
    let guessed = guessed.into_iter().map(|it| format!("`{}`", grammar.name(it))).collect();
    Some(Candidate {
        change: GrammarChange::Declare { levels, marked, guessed },
        edits,
        grammar: copy,
    })
}

impl<'a> Ladder<'a> {
    fn new(grammar: &'a Grammar) -> Ladder<'a> {
        let mut levels: BTreeMap<usize, Vec<Terminal>> = BTreeMap::new();
        for (terminal, info) in grammar.terminals.iter_enumerated() {
            info.precedence.inspect(|it| levels.entry(it.level).or_default().push(terminal));
        }
        let (mut declared, mut draft) = (Vec::from_iter(levels.into_values()), grammar.draft());
        for (gap, members) in declared.iter_mut().enumerate() {
            members.sort_by_key(|&it| grammar.terminals[it].precedence_span);
            for &member in &*members {
                let precedence = &mut draft.terminals[member].precedence;
                *precedence = precedence.map(|it| level(gap, DECLARED, it.associativity));
            }
        }
        Ladder { grammar, declared, draft, marked: Vec::new(), guessed: BTreeSet::new() }
    }

    /// Returns the gap just below a terminal that the file has declared.
    fn gap_below(&self, terminal: Terminal) -> Option<usize> {
        self.grammar.terminals[terminal].precedence?;
        Some(self.draft.terminals[terminal].precedence?.level / GAP_SIZE)
    }

    fn longer(&self) -> Precedence {
        level(self.declared.len(), OPERATORS, Associativity::Right)
    }

    fn tightest(&self) -> Precedence {
        level(self.declared.len(), HIGHEST, Associativity::Right)
    }

    /// `rivals` are the tokens in conflict with this rule, and `tokens` are all those of the conflict.
    fn place_rule(
        &mut self,
        rule: RuleId,
        rivals: &[Terminal],
        tokens: &BTreeSet<Terminal>,
        preference: Preference,
    ) {
        let (grammar, terminal) = (self.grammar, self.grammar.precedence_terminal(rule));
        if let Some((terminal, gap)) = terminal.and_then(|it| Some((it, self.gap_below(it)?))) {
            // `%precedence` leaves a tie. A level next to the rule's own decides that, and nothing else.
            if rivals.iter().any(|&it| self.gap_below(it) == Some(gap)) {
                let rank = usual_rank(grammar, terminal).unwrap_or(UNKNOWN_RANK);
                let is_left = usual_associativity(rank) == Associativity::Left;
                let (stem, gap, place) = match preference {
                    Preference::Reduce => ("REDUCE", gap + 1, LOWEST),
                    Preference::Usual if is_left => ("REDUCE", gap + 1, LOWEST),
                    _ => ("SHORTER", gap, if gap == 0 { LOWEST } else { HIGHEST }),
                };
                self.mark(rule, stem, level(gap, place, Associativity::Nonassociative));
            }
            return;
        }
        let is_prefix = grammar.rules[rule].body.first().is_some_and(|it| it.terminal().is_some());
        match (preference, terminal) {
            (Preference::Reduce, _) => self.mark(rule, "REDUCE", self.tightest()),
            // A prefix operator binds tighter than the infix operator with the same spelling.
            (Preference::Usual, Some(terminal)) if is_prefix && tokens.contains(&terminal) => {
                self.mark(rule, "UNARY", self.tightest());
            }
            (Preference::Usual, Some(terminal)) if is_prefix => {
                self.guessed.extend((!is_tight_prefix(grammar, terminal)).then_some(terminal));
                self.set(terminal, self.tightest());
            }
            (Preference::Usual, Some(terminal)) => self.place_operator(terminal),
            (Preference::Shift, Some(terminal)) => {
                self.set(
                    terminal,
                    if tokens.contains(&terminal) { self.longer() } else { SHORTER },
                );
            }
            _ => self.mark(rule, "SHORTER", SHORTER),
        }
    }

    /// Puts an infix operator next to the declared one that is nearest to it in the usual order.
    fn place_operator(&mut self, terminal: Terminal) {
        if self.draft.terminals[terminal].precedence.is_some() {
            return;
        }
        let known = usual_rank(self.grammar, terminal);
        self.guessed.extend(known.is_none().then_some(terminal));
        let rank = known.unwrap_or(UNKNOWN_RANK);
        let ranked = self.declared.iter().enumerate().flat_map(|(gap, members)| {
            let grammar = self.grammar;
            members.iter().filter_map(move |&it| Some((usual_rank(grammar, it)?, gap, it)))
        });
        // Of several levels with one rank, take the one on the new operator's side.
        let nearest = ranked.min_by_key(|&(other, gap, _)| {
            (other.abs_diff(rank), if other < rank { self.declared.len() - gap } else { gap })
        });
        let own = |gap| level(gap, OPERATORS + rank, usual_associativity(rank));
        let precedence = match nearest {
            Some((other, gap, _)) if other > rank => own(gap),
            Some((other, gap, neighbour)) => self.draft.terminals[neighbour]
                .precedence
                .filter(|it| other == rank && it.associativity != Associativity::Unstated)
                .unwrap_or(own(gap + 1)),
            None => {
                // Nothing says how it compares with the file's own infix operators.
                if self.declared_gaps(false).next().is_some() {
                    self.guessed.insert(terminal);
                }
                own(self.declared_gaps(true).min().unwrap_or(self.declared.len()))
            }
        };
        self.set(terminal, precedence);
    }

    /// Returns the gap below each rule of a prefix operator, or else of an infix one, that has a level.
    fn declared_gaps(&self, is_prefix: bool) -> impl Iterator<Item = usize> {
        let rules = self.grammar.own_rules().filter(move |(_, rule)| match rule.body[..] {
            [Symbol::Terminal(_), Symbol::Nonterminal(_)] => is_prefix,
            [Symbol::Nonterminal(_), .., Symbol::Nonterminal(_)] => !is_prefix,
            _ => false,
        });
        rules.filter_map(|(rule, _)| self.gap_below(self.grammar.precedence_terminal(rule)?))
    }

    fn set(&mut self, terminal: Terminal, precedence: Precedence) {
        self.draft.terminals[terminal].precedence.get_or_insert(precedence);
    }

    /// Gives a rule a `%prec`, with a terminal that is used only for this purpose.
    fn mark(&mut self, rule: RuleId, stem: &str, precedence: Precedence) {
        let draft = &mut self.draft;
        let is_marker =
            |it: &TerminalInfo| it.name.starts_with(stem) && it.precedence == Some(precedence);
        let marker = draft.terminals.position(is_marker).unwrap_or_else(|| {
            let name = draft.names().numbered(stem);
            draft.add_terminal(&name, &name, draft.terminals[END].span)
        });
        draft.rules[rule.index() - 1].precedence = Some(marker);
        self.set(marker, precedence);
        self.marked.push((rule, marker));
    }
}

/// The places at which a file's text can get new declarations.
struct Places {
    /// Where the lines of each gap go.
    gaps: Vec<Span>,
    /// Where a terminal goes that joins each level.
    ends: Vec<Span>,
}

/// `added` has the names that each level gains, with a space before each.
fn edits(
    fixer: &Fixer,
    declared: &[Vec<Terminal>],
    added: &BTreeMap<usize, (Associativity, String)>,
    marked: &[(RuleId, String)],
) -> Option<Vec<Edit>> {
    let grammar = fixer.analysis.grammar;
    let extent = |members: &Vec<Terminal>| {
        members.iter().filter_map(|&it| grammar.terminals[it].precedence_span).reduce(Span::hull)
    };
    let extents: Vec<Span> = declared.iter().map(extent).collect::<Option<_>>()?;
    let is_yacc = grammar.declarations.notation == Notation::Yacc;
    let places =
        if is_yacc { yacc_places(fixer, &extents)? } else { textbook_places(fixer, &extents)? };

    let mut edits = Vec::new();
    for (rule, marker) in marked {
        let span = grammar.rules[*rule].span;
        edits.push(match is_yacc {
            true => yacc_mark(fixer, span, marker)?,
            false => Edit::new(span.after(), format!(" %prec {marker}")),
        });
    }
    let mut lines: BTreeMap<usize, String> = BTreeMap::new();
    for (level, (associativity, names)) in added {
        let gap = level / GAP_SIZE;
        if level % GAP_SIZE == DECLARED {
            edits.push(Edit::new(places.ends[gap], names));
        } else {
            *lines.entry(gap).or_default() += &format!("{}{names}\n", associativity.directive());
        }
    }
    for (gap, lines) in lines {
        let start = if fixer.margin(places.gaps[gap]).is_some() { "" } else { "\n" };
        edits.push(Edit::new(places.gaps[gap], format!("{start}{lines}")));
    }
    Some(edits)
}

fn textbook_places(fixer: &Fixer, levels: &[Span]) -> Option<Places> {
    let first_rule = fixer.analysis.grammar.nonterminals.iter().skip(1).map(|it| it.span).min()?;
    let first = fixer.line_start(levels.first().copied().unwrap_or(first_rule));
    Some(Places {
        gaps: [first].into_iter().chain(levels.iter().map(|&it| fixer.line_end(it))).collect(),
        ends: levels.iter().map(|it| it.after()).collect(),
    })
}

/// Returns `None` if a level is declared between the rules, where a new line would need a `;`.
fn yacc_places(fixer: &Fixer, levels: &[Span]) -> Option<Places> {
    let file = fixer.yacc()?;
    let above = &file.declarations
        [..file.declarations.partition_point(|it| it.directive.span < file.section.span)];
    let start =
        |index: usize| above.get(index).map_or(file.section.span, |it| it.directive.span).before();
    let mut places = Places { gaps: Vec::new(), ends: Vec::new() };
    for &level in levels {
        let index = above
            .iter()
            .rposition(|it| it.directive.span < level)
            .filter(|_| level < file.section.span)?;
        places.gaps.extend(places.gaps.is_empty().then(|| start(index)));
        // A new line goes after the level's own, unless a comment or a directive runs on from there.
        let last = above[index].arguments.last()?.span;
        let (end, next) = (fixer.line_end(last), start(index + 1));
        let rest = &fixer.source.text()[last.range().end..end.range().start];
        let is_clear = end <= next && !rest.contains("%{") && rest.rfind("/*") <= rest.rfind("*/");
        places.gaps.push(if is_clear { end } else { next });
        // A terminal after a `<type>` would get that type.
        let untyped = above[index].arguments.iter().take_while(|it| it.kind != YaccTokenKind::Tag);
        places.ends.push(untyped.last().unwrap_or(&above[index].directive).span.after());
    }
    places.gaps.extend(places.gaps.is_empty().then(|| file.section.span.before()));
    Some(places)
}

fn yacc_mark(fixer: &Fixer, rule: Span, marker: &str) -> Option<Edit> {
    let mut alternatives = fixer.yacc()?.rules.iter().flat_map(|it| &it.alternatives);
    let alternative = alternatives.find(|it| it.span() == rule)?;
    if let Some((_, old)) = alternative.directives(YaccTokenKind::Prec).next() {
        return Some(Edit::new(old?.span, marker));
    }
    let action = alternative.body_and_action().1;
    let mut parts = alternative.parts.iter().map(|it| it.span());
    let last = parts.rfind(|it| action.is_none_or(|action| it.end <= action.token.span.start));
    Some(Edit::new(last.unwrap_or(alternative.opener.span).after(), format!(" %prec {marker}")))
}
