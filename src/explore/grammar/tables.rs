//! Answers the questions about a grammar that need no input: its classes, conflicts, sets, tables
//! and automata.

use ublc_document::ViewDocument;
use ublc_document::json::{self, Json};
use ublc_workbench::check::{CheckRequest, ConflictDetail, GrammarCheck, check};
use ublc_workbench::explain::why;
use ublc_workbench::grammar::{Nonterminal, Notation};
use ublc_workbench::read::GrammarSource;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::lr::{self, START, StateId};
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::check::CheckView;
use ublc_workbench::view::{automaton, reasons, sets};

use crate::explore::answers::{Automaton, RowReasons, Sets, SetsRow};
use crate::explore::drawing::RangeConverter;
use crate::explore::parser::Columns;
use crate::explore::{AnswerResult, Declined};

pub struct OpenGrammar<'a> {
    pub analysis: &'a GrammarAnalysis<'a>,
    pub source: GrammarSource<'a>,
    pub places: &'a RangeConverter,
}

impl OpenGrammar<'_> {
    pub fn class(&self, method: Method) -> AnswerResult {
        Ok(json::of(&self.places.document(&self.report(method, true)?)))
    }

    pub fn conflicts(&self, method: Method) -> AnswerResult {
        Ok(json::of(&self.places.document(&self.report(method, false)?)))
    }

    /// The method that the file's generator uses gets that generator's verdict.
    pub fn request(&self, method: Method, has_classes: bool) -> CheckRequest {
        let is_own = self.analysis.grammar.declarations.notation != Notation::Textbook
            && self.analysis.own_method() == Ok(method);
        let detail = if has_classes { ConflictDetail::Unexpected } else { ConflictDetail::All };
        CheckRequest { method: (!is_own).then_some(method), detail, has_classes }
    }

    /// Returns the part of a check that has the classes, or else the part that has the conflicts.
    pub fn report(&self, method: Method, has_classes: bool) -> Result<ViewDocument, Declined> {
        let show = |check: &GrammarCheck| {
            let view = CheckView { check, sources: self.source.sources };
            let parts = match has_classes {
                true => [view.overview(), view.conclusion()],
                false => [view.conclusion(), view.reports(false)],
            };
            parts.into_iter().flatten().collect()
        };
        let (request, limits) = (self.request(method, has_classes), self.analysis.limits);
        let shown = check(self.source, request, limits, &mut Vec::new(), show)?;
        shown.ok_or(Declined::new("The grammar has errors."))
    }

    pub fn rules(&self) -> Json {
        json::of(&Columns::new(self.analysis.grammar).rules(Some(self.places), |_| None))
    }

    pub fn sets(&self) -> Json {
        let grammar = self.analysis.grammar;
        let rows = grammar.heads().map(|head| {
            let rules = grammar.rules_of(head).iter().map(|&rule| grammar.rules[rule].span);
            SetsRow {
                name: grammar.name(head).into(),
                sets: sets::names(self.analysis, head).map(owned),
                place: self.places.of(rules.reduce(|all, next| all.hull(next))),
            }
        });
        let terminals = grammar.names(grammar.alphabet().iter());
        json::of(&Sets { terminals: owned(terminals), rows: rows.collect() })
    }

    pub fn why_sets(&self, row: usize) -> AnswerResult {
        Ok(json::of(&reasons::of_sets(self.analysis, self.head(row)?)?))
    }

    pub fn table(&self, method: Method) -> AnswerResult {
        const CELLS_PER_STEP: usize = 2;
        let (analysis, columns) = (self.analysis, Columns::new(self.analysis.grammar));
        if method == Method::Ll1 {
            return Ok(json::of(&columns.ll_table(analysis, self.places)));
        }
        let table = analysis.table(method)?;
        let rows = table.automaton.states.indices();
        let cells: usize = rows.map(|state| table.expected(state).iter().count()).sum();
        analysis.limits.budget("a table with so many entries").spend(cells / CELLS_PER_STEP)?;
        Ok(json::of(&columns.lr_table(table, Some(self.places), |_| None)))
    }

    pub fn why_row(&self, method: Method, row: usize) -> AnswerResult {
        let (analysis, symbols) = (self.analysis, Columns::new(self.analysis.grammar).symbols);
        let mut budget = analysis.limits.budget("explaining a row");
        let mut charged = |reasons: reasons::Reasons| {
            budget.spend(reasons.present.len() * analysis.grammar.rules.len()).map(|()| reasons)
        };
        let (mut origin, mut items) = Default::default();
        let cells: Result<Vec<_>, _> = if method == Method::Ll1 {
            let (head, tokens) = (self.head(row)?, symbols.iter().filter_map(|it| it.terminal()));
            tokens.map(|it| charged(reasons::of_prediction(analysis, head, it))).collect()
        } else {
            let table = analysis.table(method)?;
            let state = state(table, row)?;
            let options = automaton::AutomatonOptions {
                centre: Some(state),
                ..automaton::AutomatonOptions::WHOLE
            };
            items = automaton::graph(analysis, table, options)?.0.nodes.swap_remove(0).lines;
            origin = why::state(analysis, table, state);
            symbols
                .iter()
                .map(|&it| charged(reasons::of_cell(analysis, table, state, it)))
                .collect()
        };
        Ok(json::of(&RowReasons {
            origin,
            items,
            cells: cells?.into_iter().map(Into::into).collect(),
        }))
    }

    /// Draws the automaton. If it is too large to read, only one state and its neighbours are
    /// drawn.
    pub fn automaton(
        &self,
        method: Method,
        centre: Option<usize>,
        has_closures: bool,
        has_all_arrows: bool,
    ) -> AnswerResult {
        let table = self.lr_table(method)?;
        let is_drawable = automaton::is_drawable(table);
        let centre = centre.and_then(|number| state(table, number).ok());
        let centre = centre.or((!is_drawable).then_some(START));
        let options = automaton::AutomatonOptions {
            centre,
            is_drawn: true,
            has_closures,
            most_lookaheads: if is_drawable { 6 } else { 2 },
        };
        let (mut graph, states) = automaton::graph(self.analysis, table, options)?;
        if centre.is_none() && !has_all_arrows {
            automaton::prune(&mut graph, &states);
        }
        Ok(json::of(&Automaton {
            graph: self.places.graph(&graph),
            states: states.iter().map(|state| state.index()).collect(),
            count: table.state_count(),
            centre: centre.map(StateId::index),
            drawable: is_drawable,
        }))
    }

    pub fn states(&self, method: Method) -> AnswerResult {
        let table = self.lr_table(method)?;
        let (graph, _) =
            automaton::graph(self.analysis, table, automaton::AutomatonOptions::WHOLE)?;
        // Only the items are sent. The lines after them list conflicts, which would reveal the
        // answer to an exercise.
        let items = graph
            .nodes
            .iter()
            .map(|node| node.lines.iter().filter(|line| line.contains('•')).collect::<Vec<_>>());
        Ok(json::of(&items.collect::<Vec<_>>()))
    }

    pub fn lr_table(&self, method: Method) -> Result<&lr::LrTable, Declined> {
        if method == Method::Ll1 {
            return Err(Declined::new("LL(1) has a table, and no automaton. Choose an LR method."));
        }
        Ok(self.analysis.table(method)?)
    }

    fn head(&self, row: usize) -> Result<Nonterminal, Declined> {
        self.analysis.grammar.heads().nth(row).ok_or_else(no_such_row)
    }
}

fn owned(names: Vec<&str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}

pub fn state(table: &lr::LrTable, number: usize) -> Result<StateId, Declined> {
    (number < table.state_count()).then(|| StateId::new(number)).ok_or_else(no_such_row)
}

fn no_such_row() -> Declined {
    Declined::new("The grammar has no such row.")
}
