//! Checks of the whole program. They belong to no single production, and read the finished attributes.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use ublc_source::{Diagnostic, Span};

use super::builtin::Builtin;
use super::kind::SymbolKind;
use super::messages::MessageWriter;
use super::standard::{self, Needed, StandardReference};
use super::symbols::{NO_SYMBOL, SymbolId};
use super::types::ERROR;
use super::{Analysis, Checker, Modules};
use crate::syntax::ast::{Ast, Node, NodeId};

pub struct WholeProgram<'a> {
    ast: &'a Ast,
    modules: &'a Modules,
    analysis: &'a Analysis,
    messages: MessageWriter<'a>,
    /// The declaring identifiers of the names that are used. An item's use of itself does not count.
    used: FixedBitSet,
    /// No vector may be assigned if `getc` is called anywhere.
    getc_calls: Vec<NodeId>,
    vector_assignment: Option<NodeId>,
    conditionals: Vec<NodeId>,
    pub needed: Needed,
}

impl<'a> WholeProgram<'a> {
    pub fn new(checker: Checker<'a>, analysis: &'a Analysis) -> WholeProgram<'a> {
        let (Checker { ast, modules, .. }, Analysis { attributes, symbols, .. }) =
            (checker, analysis);
        let (mut used, mut references) = (FixedBitSet::with_capacity(ast.node_count()), Vec::new());
        let (mut getc_calls, mut vector_assignment, mut within) = (Vec::new(), None, None);
        let (kind, mut conditionals) = (|node| symbols.kind(analysis.symbol(node)), Vec::new());
        for node in attributes.nodes() {
            if attributes.parent(node).is_some_and(|parent| attributes.parent(parent).is_none()) {
                within = Some(node);
            }
            match ast[node] {
                Node::Name(_) | Node::Member { .. } | Node::Identifier(_) => {
                    let symbol = analysis.symbol(node);
                    let (Some(site), Some(within)) = (symbols[symbol].site, within) else {
                        continue;
                    };
                    if site.declaration != within {
                        used.insert(site.identifier.index());
                    }
                    if modules.is_standard(ast.span(site.declaration).file)
                        && symbols.is_top_level(symbol)
                    {
                        references.push(StandardReference {
                            name: node,
                            within,
                            item: site.declaration,
                        });
                    }
                }
                Node::Call { callee, arguments }
                    if kind(callee) == SymbolKind::Builtin(Builtin::Getc)
                        && ast[arguments].is_empty() =>
                {
                    getc_calls.push(node);
                }
                Node::Conditional { .. } => conditionals.push(node),
                Node::Assign { op: None, target, .. }
                    if kind(target) == SymbolKind::Port
                        && analysis.types.is_vector(analysis.type_of(target)) =>
                {
                    vector_assignment.get_or_insert(node);
                }
                _ => {}
            }
        }
        let (messages, needed) =
            (MessageWriter::new(checker, analysis), standard::needed(ast, modules, &references));
        WholeProgram {
            ast,
            modules,
            analysis,
            messages,
            used,
            getc_calls,
            vector_assignment,
            conditionals,
            needed,
        }
    }

    /// Checks that the program does not both assign a vector and call `getc`. If a standard module
    /// makes the call, the error points at the name through which the program reaches that call.
    pub fn check_vectors(&self) -> Option<Diagnostic> {
        let assignment = self.vector_assignment?;
        let place_to_report = |&call: &NodeId| {
            let span = self.ast.span(call);
            if !self.modules.is_standard(span.file) {
                return Some(call);
            }
            let holds_call =
                |item: Span| item.file == span.file && item.range().contains(&span.range().start);
            self.needed
                .iter()
                .find(|(item, _)| holds_call(self.ast.span(**item)))
                .map(|(_, &name)| name)
        };
        Some(
            self.messages
                .vector_with_getc(assignment, self.getc_calls.iter().find_map(place_to_report)?),
        )
    }

    /// Returns an error for each `if` expression with which a statement starts. A reader would take
    /// it for the `if` statement.
    pub fn leading_conditionals(&self) -> impl Iterator<Item = Diagnostic> {
        let leads = |&&node: &&NodeId| {
            let starts_here = |&it: &NodeId| self.ast.span(it).start == self.ast.span(node).start;
            let around =
                std::iter::successors(Some(node), |&it| self.analysis.attributes.parent(it));
            around.take_while(starts_here).any(|it| {
                matches!(self.ast[it], Node::Assign { .. } | Node::Evaluate { .. })
                    && !self.ast.is_generated(it)
            })
        };
        self.conditionals.iter().filter(leads).map(|&it| self.messages.leading_conditional(it))
    }

    fn main(&self) -> SymbolId {
        let table =
            self.modules.roots().first().and_then(|&root| self.analysis.symbols.table_of(root));
        let found = table.zip(self.ast.find_name("main"));
        found.map_or(NO_SYMBOL, |(table, name)| self.analysis.symbols.member(table, name))
    }

    /// Checks `main`, and returns its `Act` node if it is valid.
    pub fn check_main(&self, needs_main: bool, errors: &mut Vec<Diagnostic>) -> Option<NodeId> {
        let Analysis { symbols, attributes, types, .. } = self.analysis;
        let (root, main) = (*self.modules.roots().first()?, self.main());
        let Some(site) = symbols[main].site else {
            // `main` may be inside an item that has a syntax error.
            let is_error = |&item: &NodeId| matches!(self.ast[item], Node::Error { .. });
            if needs_main && !self.ast.items(root).iter().any(is_error) {
                errors.push(self.messages.missing_main(root, symbols.table_of(root)?));
            }
            return None;
        };
        let (kind, ty) = (symbols.kind(main), attributes.dtype(site.identifier)?);
        let is_valid = kind == SymbolKind::Act && types.is_vector(ty);
        // A device and a module have no type, so their `ERROR` is not a mistake that was reported.
        let is_reported =
            ty == ERROR && !matches!(kind, SymbolKind::Device(_) | SymbolKind::Module(_));
        if needs_main && !is_valid && kind != SymbolKind::Faulty && !is_reported {
            errors.push(self.messages.unfit_main(site));
        }
        is_valid.then_some(site.declaration)
    }

    /// Returns warnings for unused names. The top-level items of a module are not reported, because
    /// other files may use them.
    pub fn unused_names(&self, needs_main: bool) -> Vec<Diagnostic> {
        let (symbols, main) = (&self.analysis.symbols, self.main());
        let program = self.modules.roots().first().copied().filter(|_| needs_main);
        let is_raw = |&item: &NodeId| matches!(self.ast[item], Node::Raw { .. });
        let roots = self.modules.roots().iter().copied();
        // A module with top-level raw blocks may be used without its name, because its labels and
        // macros are visible in the whole program.
        let with_uxntal: FxHashSet<NodeId> =
            roots.filter(|&root| self.ast.items(root).iter().any(is_raw)).collect();

        let is_used =
            |symbol| symbol == main || self.used.contains(symbols.site(symbol).identifier.index());
        let mut warnings = Vec::new();
        for entry in symbols.entries().filter(|entry| !is_used(entry.symbol)) {
            let (symbol, name) = (&symbols[entry.symbol], &self.ast[entry.name]);
            let is_exported =
                symbols.is_top_level(entry.symbol) && symbols[symbol.scope].owner != program;
            let matters = match symbol.kind {
                SymbolKind::Variable | SymbolKind::Parameter | SymbolKind::Counter => !is_exported,
                SymbolKind::Act => !is_exported && !name.starts_with("test_"),
                SymbolKind::Module(table) => {
                    symbols[table].owner.is_none_or(|root| !with_uxntal.contains(&root))
                }
                _ => false,
            };
            if matters && !name.starts_with('_') {
                warnings.push(self.messages.unused(entry.symbol, name));
            }
        }
        warnings
    }
}
