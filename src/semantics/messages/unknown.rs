//! Error messages for undeclared names, with suggestions for what the user meant.

use ublc_source::nearest;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::foreign_names::{self, ForeignName};
use super::*;
use crate::semantics::builtin::Builtin;
use crate::semantics::standard::STANDARD_MODULES;
use crate::semantics::symbols::{DeclaredSymbol, ScopeEntry};

impl MessageWriter<'_> {
    pub fn unknown_name(&self, name: NodeId) -> Diagnostic {
        let text =
            if let Node::Name(it) = self.ast[name] { &self.ast[it] } else { self.text(name) };
        let error =
            Diagnostic::error("unknown-name", self.span(name), format!("unknown name `{text}`"));
        if text != self.text(name) {
            return error.label("the grammar makes this refer to it");
        }
        let error = error.label("not declared here");
        if let Some(edit) = self.missing_use(name) {
            return error.fix(format!("`{text}` is a standard module, so load it"), [edit]);
        }
        if let (Some(call), "range") = (self.parent(name), text)
            && let Some(Node::For { .. }) = self.parent_node(call)
            && let [low @ .., high] = self.listed(call)
            && low.len() < 2
        {
            let low = low.first().map_or("0", |&it| self.outer_text(it));
            return error.fix(
                "give the range",
                self.replace(call, format!("{low}..{}", self.outer_text(*high))),
            );
        }
        let words = Builtin::ALL.iter().map(|builtin| builtin.0).chain(["true", "false", "null"]);
        let candidates = self.visible(name).map(|entry| &self.ast[entry.name]).chain(words);
        let error = self.advise(error, name, foreign_names::of_value(text), candidates);
        match self.parent_node(name) {
            Some(Node::Assign { op: None, target, .. })
                if target == name && error.fixes.is_empty() =>
            {
                error.help(format!("a variable is declared before it is used: `var {text} = …;`"))
            }
            _ => error,
        }
    }

    /// Returns an edit that adds the missing `use`, if this is a standard module's name before a
    /// dot.
    fn missing_use(&self, name: NodeId) -> Option<Edit> {
        let (span, text) = (self.span(name), self.text(name));
        STANDARD_MODULES.iter().find(|module| module.0 == text)?;
        let is_base =
            matches!(self.parent_node(name)?, Node::Member { .. } | Node::NamedType { .. });
        let root = self.modules.roots().iter().find(|&&root| self.span(root).file == span.file)?;
        let Node::File { futures, items } = self.ast[*root] else { return None };
        if !is_base || self.local_with_same_name(name).is_some() {
            return None;
        }
        let is_use = |item: &&NodeId| matches!(self.ast[**item], Node::UseStandard { .. });
        let opening = self.ast[futures].iter().chain(self.ast[items].iter().take_while(is_use));
        Some(match opening.last() {
            Some(&last) => Edit::new(self.span(last).after(), format!("\nuse {text};")),
            None => Edit::new(Span::new(span.file, 0..0), format!("use {text};\n")),
        })
    }

    pub fn unknown_type(&self, ty: NodeId, name: NodeId) -> Diagnostic {
        let text = self.text(name);
        let error =
            Diagnostic::error("unknown-type", self.span(name), format!("unknown type `{text}`"));
        let declared = self.visible(ty).filter(|entry| self.symbols.kind(entry.symbol).is_type());
        let candidates = declared.map(|entry| &self.ast[entry.name]);
        let candidates = candidates.chain(["u8", "u16", "i8", "i16", "u32", "i32", "bool"]);
        self.advise(error, name, foreign_names::of_type(text), candidates)
    }

    fn visible(&self, node: NodeId) -> impl Iterator<Item = &ScopeEntry> {
        let entries =
            self.attributes.env(node).into_iter().flat_map(|env| self.symbols.visible(env));
        entries.filter(|entry| {
            self.symbols.kind(entry.symbol) != SymbolKind::Faulty
                && !self.ast.is_temporary(self.symbols.site(entry.symbol).identifier)
        })
    }

    /// Adds the best guess at what an unknown name was meant to be.
    fn advise<'a>(
        &self,
        error: Diagnostic,
        name: NodeId,
        foreign_name: Option<ForeignName>,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Diagnostic {
        if let Some(error) = self.declared_elsewhere(&error, name) {
            return error;
        }
        match foreign_name {
            Some(ForeignName::Spelt(word)) => {
                error.fix(format!("UBL spells it `{word}`"), self.replace(name, word))
            }
            Some(ForeignName::Advice(advice)) => error.help(advice),
            None => self.did_you_mean(&error, name, candidates).unwrap_or(error),
        }
    }

    fn did_you_mean<'a>(
        &self,
        error: &Diagnostic,
        name: NodeId,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Option<Diagnostic> {
        let (text, candidates) =
            (self.text(name), self.suggests.then(|| Vec::from_iter(candidates))?);
        // Unicode can write `é` or a Hangul syllable as one character or as several, and both look the same.
        if let Some(lookalike) =
            candidates.iter().find(|&&it| it != text && it.nfd().eq(text.nfd()))
        {
            return Some(self.encoded_differently(error.clone(), name, lookalike));
        }
        let near = nearest(text, candidates)?;
        Some(error.clone().fix(format!("did you mean `{near}`?"), self.replace(name, near)))
    }

    /// This also changes the first line. "Unknown name" alone would confuse a reader who can see
    /// the declaration.
    fn encoded_differently(
        &self,
        mut error: Diagnostic,
        name: NodeId,
        lookalike: &str,
    ) -> Diagnostic {
        error.message += "; the one that looks the same is encoded differently";
        let form = match is_nfc(self.text(name)) {
            true => "as whole characters (NFC)",
            false => "as separate letters and marks (NFD)",
        };
        error
            .label(format!("this name is stored {form}"))
            .note("names are compared character by character")
            .fix(
                "use the same Unicode characters as in the declaration",
                self.replace(name, lookalike),
            )
    }

    /// Explains the case where the name is declared, but is out of scope or needs a qualifier.
    fn declared_elsewhere(&self, error: &Diagnostic, name: NodeId) -> Option<Diagnostic> {
        if !self.suggests {
            return None;
        }
        let (span, spelling) = (self.span(name), self.lexeme(name)?);
        if let Some(declared) = self.local_with_same_name(name) {
            let (label, help) = if declared < span {
                ("visible only in its own block", "declare it in a block that holds both places")
            } else {
                (
                    "it is visible only from here on",
                    "a local name can be used only after its declaration",
                )
            };
            return Some(error.clone().related(declared, label).help(help));
        }
        let owner = self.symbols.entries().find(|entry| {
            let DeclaredSymbol { kind, site, .. } = self.symbols[entry.symbol];
            site.is_some_and(|site| self.span(site.identifier).file == span.file)
                && kind.namespace().is_some_and(|table| {
                    let member = self.symbols.member(table, spelling);
                    member != NO_SYMBOL && !self.symbols.is_private(member, self.text(name))
                })
        })?;
        let owner = &self.ast[owner.name];
        let edit = Edit::new(span.before(), format!("{owner}."));
        Some(error.clone().fix(format!("it belongs to `{owner}`, so name that first"), [edit]))
    }

    /// Finds the nearest declaration of this name in the same act. Its scope has ended or not yet
    /// begun.
    fn local_with_same_name(&self, name: NodeId) -> Option<Span> {
        let (spelling, at) = (self.lexeme(name)?, self.span(name).start);
        let (mut waiting, mut declared) = (vec![self.item?], Vec::new());
        while let Some(node) = waiting.pop() {
            match self.ast[node] {
                Node::Var { names, .. } => {
                    declared.extend(self.ast[names].iter().map(|&name| (name, node)));
                }
                Node::Const { name, .. } | Node::For { name, .. } => declared.push((name, node)),
                _ => {}
            }
            self.ast.for_each_child(node, |child| waiting.push(child));
        }
        declared.retain(|&(name, _)| self.ast[name] == Node::Identifier(spelling));
        let (name, declaration) =
            declared.into_iter().min_by_key(|&(name, _)| self.span(name).start.abs_diff(at))?;
        let (name, whole) = (self.span(name), self.span(declaration));
        // A name is not visible in its own initialiser. Its scope starts at the end of the
        // declaration.
        Some(if whole.range().contains(&(at as usize)) && name.start < at {
            self.closing(declaration)
        } else {
            name
        })
    }

    pub fn unknown_member(&self, owner: NodeId, name: NodeId) -> Diagnostic {
        let owner = self.modules.import(owner).and_then(|import| import.root).unwrap_or(owner);
        let table = self.symbols.table_of(owner).expect("an owner has a table");
        let scope = &self.symbols[table];
        let (owner, part) = match scope.owner.map(|owner| self.ast[owner]) {
            Some(Node::Struct { name, .. }) => (self.quote(name), "field"),
            Some(Node::Enum { name, .. }) => (self.quote(name), "member"),
            Some(Node::Device { name, .. }) => (self.quote(name), "port"),
            _ => {
                let file = self.span(scope.owner.unwrap_or(name)).file;
                let path = &self.sources.file(file).path;
                match path.file_stem().filter(|_| self.modules.is_standard(file)) {
                    Some(module) => (format!("the module `{}`", module.display()), "item"),
                    None => (format!("`{}`", path.display()), "item"),
                }
            }
        };
        let message = format!("{owner} has no {part} {}", self.quote(name));
        let error = Diagnostic::error("unknown-member", self.span(name), message);
        let names = self.symbols.public_entries(table, self.ast).map(|entry| &self.ast[entry.name]);
        self.did_you_mean(&error, name, names.clone()).unwrap_or_else(|| match list(names) {
            names if names.is_empty() => error,
            names => error.note(format!("it has {names}")),
        })
    }
}
