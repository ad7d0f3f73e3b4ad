//! Checks a program's raw blocks with the assembler, before any code is generated.
//!
//! A block's address is not known yet, so each block is assembled alone, as a fragment. Then the
//! labels that the fragments need are matched with those that they define, as in a linker. An Uxntal
//! library is one more block, with only the routines that the others can reach.

mod libraries;
mod messages;
mod scan;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::{Diagnostic, Sources, Span};
use ublc_uxn::assembler::{
    self, AssemblerDiagnostics, Fragment, Macros, RomLayout, Routines, Suggestions, UxntalToken,
    UxntalWord, full_names, is_definition,
};

use self::libraries::{Declarations, OutdatedNames};
use self::scan::RawBlockScan;
use super::labels::is_reserved;
use crate::lower::{RawBlock, RawCode, RawWord};
use crate::semantics::Modules;
use crate::syntax::ast::{Ast, NodeId};

/// The scope in which every block starts. It contains a space, so no word can name it.
const BLOCK_SCOPE: &str = "raw block";

/// Checks every raw block and library, and returns their words. `push_size` returns the fewest bytes
/// of the code that pushes a `RawName` node: 2 or 3. `diagnostics` holds the messages of earlier
/// stages, so that their causes are not reported again.
pub fn check(
    ast: &Ast,
    sources: &Sources,
    modules: &Modules,
    push_size: impl Fn(NodeId) -> usize,
    diagnostics: &mut Vec<Diagnostic>,
) -> RawCode {
    // Few programs have a raw block, and searching the text is much faster than walking the tree.
    if modules.libraries.is_empty() && !sources.files().iter().any(|file| file.text.contains("{@"))
    {
        return RawCode::default();
    }
    let mut checker = RawBlockChecker {
        ast,
        sources,
        problems: AssemblerDiagnostics::default(),
        macros: Macros::default(),
        macro_names: BTreeMap::new(),
        raw_names: FxHashMap::default(),
        locals_in_macros: FxHashMap::default(),
    };
    let scan = RawBlockScan::of(ast, sources, modules.roots(), diagnostics);
    if scan.lost_a_block {
        checker.problems.lose_text();
    }
    let (mut declarations, mut units) = (Declarations::default(), Vec::new());
    for (index, (node, spans)) in modules.libraries.iter().enumerate() {
        let words = declarations.split(index, checker.expand_library(spans));
        units.push(Unit { node: *node, library: Some(index), words, declared: Vec::new() });
    }
    // Every block is read before any is expanded, since a macro may be defined after its use.
    let read = |block: &scan::RawBlockSite| checker.read(block.node);
    let written: Vec<Vec<UxntalWord>> = scan.blocks.iter().map(read).collect();
    for (block, written) in scan.blocks.iter().zip(written) {
        let words = checker.expand(&written, block.at_top_level, &scan);
        units.push(Unit { node: block.node, library: None, words, declared: Vec::new() });
    }
    let mut code = RawCode::default();
    if !modules.libraries.is_empty() {
        keep_reached(&mut units, &declarations, modules.is_open);
        units.iter().for_each(|it| declarations.note_uses(it.library, &it.words, &it.declared));
        (code.zero_page, code.fixed_variable) =
            (declarations.place(diagnostics), declarations.fixed_variable());
    }

    let outdated =
        OutdatedNames::of(units.iter().filter(|it| it.library.is_some()).flat_map(|it| &it.words));
    let new_texts = |unit: &Unit| {
        let new_text = |(word, place): (&UxntalWord, &Option<_>)| match *place {
            Some(place) => declarations.as_number(word.text, place),
            None => outdated.respell(word.text),
        };
        Vec::from_iter(unit.words.iter().zip(&unit.declared).map(new_text))
    };
    let new_texts = Vec::from_iter(units.iter().map(new_texts));
    let mut fragments = Vec::new();
    for (Unit { node, library, words, .. }, new_texts) in units.into_iter().zip(&new_texts) {
        let mut words: Vec<UxntalWord> = words;
        for (word, new_text) in words.iter_mut().zip(new_texts) {
            word.text = new_text.as_deref().unwrap_or(word.text);
        }
        let mut fragment = checker.assemble(&words, &push_size);
        // In a library, as in any Uxntal, a sublabel can be named from anywhere.
        if library.is_some() {
            fragment.labels.append(&mut fragment.sublabels);
        }
        fragments.push(fragment);
        code.blocks.insert(node, checker.finish(&words));
    }
    checker.link(&fragments);
    diagnostics.extend(checker.problems.into_explained(sources));
    code
}

/// A raw block or a library, with its macros expanded.
struct Unit<'a> {
    node: NodeId,
    library: Option<usize>,
    words: Vec<UxntalWord<'a>>,
    /// For each word, the label of a library's [`Declarations`] that it names.
    declared: Vec<Option<(usize, usize)>>,
}

/// Drops the routines that no raw block leads to, since they may need labels that nothing defines.
fn keep_reached(units: &mut [Unit], declarations: &Declarations, keeps_usable: bool) {
    let names = |unit: &Unit, defines: bool| {
        let all = unit.words.iter().zip(full_names(unit.words.iter().map(|it| it.text)));
        Vec::from_iter(all.filter(|it| is_definition(it.0.text) == defines).filter_map(|it| it.1))
    };
    let defined: FxHashSet<String> = units.iter().flat_map(|it| names(it, true)).collect();
    for unit in &mut *units {
        unit.declared = declarations.uses(unit.library, &unit.words, |name| defined.contains(name));
    }
    let (libraries, blocks) = units.split_at_mut(units.partition_point(|it| it.library.is_some()));
    let texts = libraries.iter().map(|unit| {
        let words = unit.words.iter().zip(&unit.declared);
        words
            .map(|(word, place)| if place.is_some() { stand_in(word.text) } else { word.text })
            .collect()
    });
    let (routines, roots) = (
        Routines::new(&Vec::from_iter(texts)),
        Vec::from_iter(blocks.iter().flat_map(|it| names(it, false))),
    );
    let usable = if keeps_usable { routines.usable_labels(is_reserved) } else { Vec::new() };
    for (unit, kept) in libraries
        .iter_mut()
        .zip(routines.reached_from(roots.iter().map(String::as_str).chain(usable)))
    {
        let all = unit.words.drain(..).zip(unit.declared.drain(..)).zip(kept);
        (unit.words, unit.declared) = all.filter(|it| it.1).map(|it| it.0).unzip();
    }
}

/// A word with no name that is code if the given word is.
fn stand_in(word: &str) -> &'static str {
    if matches!(UxntalToken::of(word), UxntalToken::Reference { opcode: Some(_), .. }) {
        "#00"
    } else {
        "00"
    }
}

struct RawBlockChecker<'a> {
    ast: &'a Ast,
    sources: &'a Sources,
    problems: AssemblerDiagnostics,
    macros: Macros<'a>,
    /// Where each macro is defined.
    macro_names: BTreeMap<&'a str, Span>,
    /// The node of each backquoted word, by its span. A word keeps its span when a macro is
    /// expanded.
    raw_names: FxHashMap<Span, NodeId>,
    /// For each backquoted word from a macro, the scope of the local that it names. It is `None` if
    /// the word names no local.
    locals_in_macros: FxHashMap<NodeId, Option<Span>>,
}

impl<'a> RawBlockChecker<'a> {
    /// A library's own macros and labels replace the macros of earlier libraries.
    fn expand_library(&mut self, spans: &[Span]) -> Vec<UxntalWord<'a>> {
        let all = Vec::from_iter(
            spans.iter().map(|&span| UxntalWord { text: self.sources.text(span), span }),
        );
        all.iter()
            .filter_map(|it| it.text.strip_prefix(['@', '%']))
            .for_each(|name| self.macros.forget(name));
        self.macros.scope = assembler::FIRST_SCOPE;
        let (mut words, mut expanded) = (all.into_iter(), Vec::new());
        while let Some(word) = words.next() {
            match UxntalToken::of(word.text) {
                UxntalToken::Macro(_) => self.macros.define(word, &mut words, &mut self.problems),
                _ => self.macros.expand(word, &mut expanded, &mut self.problems),
            }
        }
        expanded
    }

    /// Records a block's macros and backquoted names, and returns its words without the macro
    /// definitions.
    fn read(&mut self, block: NodeId) -> Vec<UxntalWord<'a>> {
        self.ast.for_each_child(block, |name| _ = self.raw_names.insert(self.ast.span(name), name));
        let span = self.ast.span(block);
        let inside = Span { start: span.start + 2, end: span.end - 2, ..span };
        let mut words = assembler::split(self.sources, inside, &mut self.problems);
        words.retain(|word| {
            match UxntalToken::of(word.text) {
                UxntalToken::Origin(_) => self.problems.report(messages::origin(word.span)),
                UxntalToken::Include(_) => {
                    self.problems.report_lost_text(messages::include(word.span))
                }
                _ => return true,
            }
            false
        });

        let mut rest = Vec::new();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let UxntalToken::Macro(name) = UxntalToken::of(word.text) else {
                rest.push(word);
                continue;
            };
            let name = assembler::checked_name(name, word.span, &mut self.problems);
            let earlier = self.macro_names.insert(name, word.span);
            self.check_definition(name, word.span, earlier);
            self.macros.forget(name);
            self.macros.define(word, &mut words, &mut self.problems);
        }
        rest
    }

    fn raw_name(&self, word: &UxntalWord) -> Option<NodeId> {
        self.raw_names.get(&word.span).copied()
    }

    fn expand(
        &mut self,
        written: &[UxntalWord<'a>],
        at_top_level: bool,
        scan: &RawBlockScan,
    ) -> Vec<UxntalWord<'a>> {
        let mut words = Vec::new();
        self.macros.scope = BLOCK_SCOPE;
        for &word in written {
            let start = words.len();
            self.macros.expand(word, &mut words, &mut self.problems);
            for &inner in &words[start..] {
                if is_label(&inner) && !at_top_level {
                    self.problems.report(messages::label_in_act(word, inner));
                } else if inner != word {
                    self.check_visibility(word, inner, scan);
                }
            }
        }
        words
    }

    /// A backquoted name is resolved where it is written. This reports a macro that is used where
    /// such a local is not visible.
    fn check_visibility(&mut self, used: UxntalWord, inner: UxntalWord, scan: &RawBlockScan) {
        let Some(name) = self.raw_name(&inner) else { return };
        let scope =
            self.locals_in_macros.entry(name).or_insert_with(|| scan.scope_of(self.ast, name));
        if scope.is_some_and(|scope| !scope.contains(used.span)) {
            self.problems.report(messages::local_out_of_scope(used, inner));
        }
    }

    fn assemble<'w>(
        &mut self,
        words: &[UxntalWord<'w>],
        push_size: impl Fn(NodeId) -> usize,
    ) -> Fragment<'w> {
        let mut layout = RomLayout::new(BLOCK_SCOPE);
        for &word in words {
            // A dummy literal replaces each backquoted name. Only its size matters here, for the
            // range checks of relative jumps.
            let text = match self.raw_name(&word) {
                Some(name) if push_size(name) == 2 => "#00",
                Some(_) => "#0000",
                None => word.text,
            };
            layout.add(UxntalWord { text, ..word }, &mut self.problems);
        }
        layout.into_fragment(&mut self.problems)
    }

    fn finish(&self, words: &[UxntalWord]) -> RawBlock {
        // A block needs its own scope only if it defines a sublabel before its first label. Any
        // other use of that scope is an error.
        let mut before_labels = words.iter().take_while(|word| !is_label(word));
        let needs_scope = before_labels
            .any(|word| matches!(UxntalToken::of(word.text), UxntalToken::Sublabel(_)));
        let words = words.iter().map(|word| match self.raw_name(word) {
            Some(name) => RawWord::Name(name),
            None => RawWord::Text(word.text.into(), word.span),
        });
        RawBlock { words: words.collect(), needs_scope }
    }

    /// Checks the definition of a name that the whole program shares. `earlier` is a previous
    /// definition of the name, if there is one.
    fn check_definition(&mut self, name: &str, span: Span, earlier: Option<Span>) {
        if is_reserved(name) {
            self.problems.report(messages::compilers_name(name, span));
        } else if let Some(earlier) = earlier {
            self.report_duplicate(span, earlier);
        }
    }

    fn report_duplicate(&mut self, one: Span, other: Span) {
        let (first, span) = (one.min(other), one.max(other));
        let word = UxntalWord { text: self.sources.text(span), span };
        self.problems.report(assembler::duplicate_name(word, first));
    }

    /// Collects the labels of all blocks, and reports duplicates.
    fn gather_labels<'f>(&mut self, fragments: &'f [Fragment]) -> LabelTable<'f> {
        let mut labels = LabelTable::default();
        for fragment in fragments {
            let mut repeats_a_scope = false;
            for (name, span) in &fragment.labels {
                let earlier = labels.find(name).or(self.macro_names.get(&**name).copied());
                repeats_a_scope |= earlier.is_some();
                self.check_definition(name, *span, earlier);
                labels.shared.entry(name).or_insert(*span);
            }
            for (name, span) in &fragment.sublabels {
                // Two blocks can open one scope, as `@a` and `@a/b` do, and then share its names.
                let can_clash = !repeats_a_scope && !name.starts_with(BLOCK_SCOPE);
                if let Some(earlier) = labels.find(name).filter(|_| can_clash) {
                    self.report_duplicate(*span, earlier);
                }
                labels.local.entry(name).or_insert(*span);
            }
        }
        labels
    }

    /// Matches the labels that each block needs with those that the others define.
    fn link(&mut self, fragments: &[Fragment]) {
        let LabelTable { shared, local } = self.gather_labels(fragments);
        let mut suggestions = Suggestions::default();
        let mut reported = FxHashSet::default();
        for fragment in fragments {
            for unresolved in &fragment.missing {
                let (name, word) = (&*unresolved.name, unresolved.word);
                let is_own = name.starts_with(BLOCK_SCOPE);
                if shared.contains_key(name) || !(is_own || reported.insert(name)) {
                    continue;
                }
                let error = if let Some(&header) = self.macro_names.get(name) {
                    assembler::macro_as_label(word, header)
                } else if let Some(&definition) = local.get(name) {
                    messages::label_of_another_block(word, definition)
                } else if is_reserved(name) {
                    messages::compilers_name(name, word.span)
                } else {
                    let labels = fragments.iter().flat_map(|fragment| &fragment.labels);
                    let labels = labels.chain(&fragment.sublabels).map(|(name, _)| &**name);
                    let nearest = suggestions
                        .nearest(unresolved, labels.chain(self.macro_names.keys().copied()));
                    let error = assembler::unknown_label(unresolved, nearest);
                    match self.ast.find_name(name) {
                        Some(_) => messages::suggest_backquote(error, name),
                        None if name.starts_with('`') => messages::suggest_own_word(error),
                        None => error,
                    }
                };
                self.problems.report_unless_text_is_lost(error);
            }
        }
    }
}

/// Where each label is first defined, by its full name.
#[derive(Default)]
struct LabelTable<'a> {
    shared: FxHashMap<&'a str, Span>,
    local: FxHashMap<&'a str, Span>,
}

impl LabelTable<'_> {
    fn find(&self, name: &str) -> Option<Span> {
        self.shared.get(name).or(self.local.get(name)).copied()
    }
}

fn is_label(word: &UxntalWord) -> bool {
    matches!(UxntalToken::of(word.text), UxntalToken::Label(_))
}
