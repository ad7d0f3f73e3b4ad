//! Error messages for names that are declared twice, or are of the wrong kind.

use ublc_source::nearest;

use super::*;
use crate::semantics::symbols::{DeclarationSite, ScopeId};

impl MessageWriter<'_> {
    pub fn private_item(&self, access: NodeId, name: NodeId) -> Diagnostic {
        let message = format!("{} is private to its module", self.quote(name));
        let error = Diagnostic::error("private-item", self.span(name), message);
        self.declared_here(error, access).note(match self.kind(access) {
            SymbolKind::Module(_) => {
                "a `use` applies only to the file that contains it; add one to this file too"
            }
            _ => "an item whose name starts with `_` can be used only in its own file",
        })
    }

    pub fn no_fields(&self, access: NodeId, base: NodeId, name: NodeId) -> Diagnostic {
        let ty = self.actual(base);
        let message = format!("{} has no field {}", self.describe(ty), self.quote(name));
        let error = Diagnostic::error("no-fields", self.span(name), message)
            .related(self.span(base), self.this_is(base));
        if (self.types.is_array(ty) || self.types.is_slice(ty))
            && ["len", "length", "size"].contains(&self.text(name))
        {
            let mut whole = self.span(access);
            if self.sources.file(whole.file).text[whole.end as usize..].starts_with("()") {
                whole.end += 2;
            }
            let call = Edit::new(whole, format!("len({})", self.text(base)));
            return error.fix("`len` is a built-in act", [call]);
        }
        if self.types.selectable(self.types.element(ty)).is_some() {
            return error.help("choose an element first, as in `items[0].field`");
        }
        error.note("`.` selects a field of a struct, or of a struct that a pointer points to")
    }

    pub fn not_a_value(&self, name: NodeId) -> Diagnostic {
        let (text, kind) = (self.text(name), self.kind(name));
        let message = format!("{} is {}, not a value", self.quote(name), noun(kind));
        let error = Diagnostic::error("not-a-value", self.span(name), message);
        if let SymbolKind::Builtin(builtin) = kind
            && builtin.arity() == Some(0)
        {
            return error.fix("call it", self.surround(name, "", "()"));
        }
        let first = |table: ScopeId| self.symbols[table].entries.first();
        let example = |table| first(table).map_or("name", |entry| &self.ast[entry.name]);
        error.help(match kind {
            SymbolKind::Struct(table) => format!(
                "declare a variable of this type, as in `var it: {text} = {{ {}: … }};`",
                example(table)
            ),
            SymbolKind::Enum(table) => format!(
                "name a member, as in `{text}.{}`, or count them with `len({text})`",
                example(table)
            ),
            SymbolKind::Device(table) | SymbolKind::Module(table) => {
                format!("name something in it, as in `{text}.{}`", example(table))
            }
            _ => format!("it can only be called, as in `{text}(…)`"),
        })
    }

    pub fn not_a_type(&self, ty: NodeId) -> Diagnostic {
        let message = format!("{} is {}, not a type", self.quote(ty), noun(self.kind(ty)));
        let error = self.declared_here(Diagnostic::error("not-a-type", self.span(ty), message), ty);
        let site = self.symbols[self.symbol(ty)].site;
        match (self.parent_node(ty), site.and_then(|at| self.attributes.dtype(at.identifier))) {
            (Some(Node::Sizeof { .. }), Some(dtype)) if self.types.size_of(dtype) > 0 => {
                let advice = match self.types.is_array(dtype) {
                    true => "`sizeof` takes a type, and `len` counts an array's elements",
                    false => "`sizeof` takes a type",
                };
                error.fix(advice, self.replace(ty, self.written(dtype, ty)))
            }
            _ => error,
        }
    }

    pub fn not_a_module(&self, name: NodeId) -> Diagnostic {
        let message = format!("{} is {}, not a module", self.quote(name), noun(self.kind(name)));
        Diagnostic::error("not-a-module", self.span(name), message)
            .note("in a type, only a module's name is allowed before `.`")
    }

    pub fn duplicate(&self, name: NodeId, first: NodeId) -> Diagnostic {
        let first = self.symbols.declared_by(first);
        let message = format!("{} is declared twice", self.quote(name));
        let error = Diagnostic::error("duplicate-name", self.span(name), message)
            .label("declared again here")
            .related(self.span(self.symbols.site(first).identifier), "first declared here");
        match self.symbols.kind(first) {
            SymbolKind::Parameter => {
                error.note("parameters share the scope of the act's outermost block")
            }
            SymbolKind::Act => error.note("acts are not overloaded, so each needs its own name"),
            SymbolKind::Module(_) => error.help("a `use` can choose another name, with `as`"),
            _ => error,
        }
    }

    pub fn unknown_future(&self, name: NodeId) -> Diagnostic {
        let message = format!("unknown future flag {}", self.quote(name));
        Diagnostic::error("unknown-future", self.span(name), message)
            .fix("the only flag is `mixed_decls`", self.replace(name, "mixed_decls"))
    }

    pub fn missing_main(&self, file: NodeId, table: ScopeId) -> Diagnostic {
        let start = Span::new(self.span(file).file, 0..0);
        let error = Diagnostic::error("missing-main", start, "this program has no `main`")
            .note("a program starts at `act main() { … }`");
        let acts = (self.symbols[table].entries.iter())
            .filter(|entry| self.symbols.kind(entry.symbol) == SymbolKind::Act);
        let near = nearest("main", acts.clone().map(|entry| &self.ast[entry.name]));
        match acts.into_iter().find(|entry| Some(&self.ast[entry.name]) == near) {
            Some(entry) => {
                let name = self.symbols.site(entry.symbol).identifier;
                error.fix("should this act be `main`?", self.replace(name, "main"))
            }
            None => error,
        }
    }

    pub fn unfit_main(&self, site: DeclarationSite) -> Diagnostic {
        let error = |node, message| Diagnostic::error("unfit-main", self.span(node), message);
        match self.ast[site.declaration] {
            Node::Act { parameters, .. } if !self.ast[parameters].is_empty() => {
                error(self.ast[parameters][0], "`main` takes no parameters")
                    .note("the command line's arguments arrive at the Console device's vector")
            }
            Node::Act { result: Some(result), .. } => error(result, "`main` has no result")
                .help("write `act main()`; to end with a status other than 0, call `exit(status)`"),
            _ => error(site.identifier, "`main` must be an act")
                .note("a program starts at `act main() { … }`"),
        }
    }

    pub fn unfit_raw_name(&self, word: NodeId, target: NodeId) -> Diagnostic {
        let kind = self.kind(target);
        let what = if kind == SymbolKind::RawParameter { "its own parameter" } else { noun(kind) };
        let message = format!("raw Uxntal cannot name {}, which is {what}", self.quote(target));
        Diagnostic::error("unfit-raw-name", self.span(word), message).help(match kind {
            SymbolKind::RawParameter => {
                "a raw body finds its arguments on the stack, the last on top"
            }
            SymbolKind::Counter => "it has no address; copy it into a variable, and name that",
            _ => "a backquote takes a variable, a parameter, a constant or an act",
        })
    }
}
