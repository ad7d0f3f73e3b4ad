//! What a typesetter must know about a text. Only the LaTeX writer uses it.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Sentences, which may mention symbols and rules, and may have code in backquotes.
    #[default]
    Prose,
    /// A rule, an item or a string of symbols.
    Symbols,
    /// Numbers and values, in which nothing has a special meaning.
    Plain,
    /// Program text, whose spacing matters.
    Code,
    /// Prose, in which each indented line is code.
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Terminal,
    Nonterminal,
}

/// The names of a grammar's symbols.
#[derive(Default)]
pub struct Vocabulary(FxHashMap<String, SymbolKind>);

impl Vocabulary {
    /// Text is typeset word by word, so each word of a name with spaces is a name too.
    pub fn add(&mut self, name: &str, kind: SymbolKind) {
        for word in name.split(' ') {
            self.0.entry(word.into()).or_insert(kind);
        }
        self.0.insert(name.into(), kind);
    }

    pub fn kind(&self, name: &str) -> Option<SymbolKind> {
        self.0.get(name).copied()
    }
}
