//! Names that are unknown, declared twice, or of the wrong kind.

use super::habits::{self, Habit};
use super::*;
use crate::semantics::builtin::Builtin;
use crate::semantics::pass::Demand;
use crate::semantics::standard::STANDARD_MODULES;
use crate::semantics::symbols::{Entry, ScopeId, Site, Symbol};
use crate::source::nearest;

impl Wording<'_> {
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
        let words = Builtin::ALL.iter().map(|builtin| builtin.0).chain(["true", "false", "null"]);
        let candidates = self.visible(name).map(|entry| &self.ast[entry.name]).chain(words);
        let error = self.advise(error, name, habits::of_value(text), candidates);
        match self.parent_node(name) {
            Some(Node::Assign { op: None, target, .. })
                if target == name && error.fixes.is_empty() =>
            {
                error.help(format!("a variable is declared before it is used: `var {text} = …;`"))
            }
            _ => error,
        }
    }

    /// The `use` that is lacking, if this is a standard module's name before a dot.
    fn missing_use(&self, name: NodeId) -> Option<Edit> {
        let (span, text) = (self.span(name), self.text(name));
        STANDARD_MODULES.iter().find(|module| module.0 == text)?;
        let is_base =
            matches!(self.parent_node(name)?, Node::Member { .. } | Node::NamedType { .. });
        let root = self.modules.roots().iter().find(|&&root| self.span(root).file == span.file)?;
        let Node::File { futures, items } = self.ast[*root] else { return None };
        if !is_base || self.local_namesake(name).is_some() {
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
        let candidates = candidates.chain(["u8", "u16", "i8", "i16", "bool"]);
        self.advise(error, name, habits::of_type(text), candidates)
    }

    fn visible(&self, node: NodeId) -> impl Iterator<Item = &Entry> {
        let entries =
            self.attributes.env.get(node).into_iter().flat_map(|env| self.symbols.visible(env));
        entries.filter(|entry| self.symbols.kind(entry.symbol) != Kind::Faulty)
    }

    /// Adds the best guess at what an unknown name was meant to be.
    fn advise<'a>(
        &self,
        error: Diagnostic,
        name: NodeId,
        habit: Option<Habit>,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Diagnostic {
        if let Some(error) = self.declared_elsewhere(&error, name) {
            return error;
        }
        match habit {
            Some(Habit::Spelt(word)) => {
                error.fix(format!("UBL spells it `{word}`"), self.replace(name, word))
            }
            Some(Habit::Advice(advice)) => error.help(advice),
            None => self.did_you_mean(&error, name, candidates).unwrap_or(error),
        }
    }

    fn did_you_mean<'a>(
        &self,
        error: &Diagnostic,
        name: NodeId,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Option<Diagnostic> {
        let near = self.suggests.then(|| nearest(self.text(name), candidates))??;
        Some(error.clone().fix(format!("did you mean `{near}`?"), self.replace(name, near)))
    }

    /// The name is declared, but in a block that has ended, or in a table that must be named.
    fn declared_elsewhere(&self, error: &Diagnostic, name: NodeId) -> Option<Diagnostic> {
        if !self.suggests {
            return None;
        }
        let (span, spelling) = (self.span(name), self.attributes.lexeme(self.ast, name));
        if let Some(declared) = self.local_namesake(name) {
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
            let Symbol { kind, site, .. } = self.symbols[entry.symbol];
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

    /// The nearest declaration of the name in the same act, which has ended or is yet to come.
    fn local_namesake(&self, name: NodeId) -> Option<Span> {
        let (spelling, at) = (self.attributes.lexeme(self.ast, name), self.span(name).start);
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
        // In its own initialiser, a name is yet to come: it arrives at the declaration's end.
        Some(if whole.range().contains(&(at as usize)) && name.start < at {
            self.closing(declaration)
        } else {
            name
        })
    }

    pub fn unknown_member(&self, table: ScopeId, name: NodeId) -> Diagnostic {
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
        let names = (scope.entries.iter())
            .filter(|entry| !self.symbols.is_private(entry.symbol, &self.ast[entry.name]))
            .map(|entry| &self.ast[entry.name]);
        self.did_you_mean(&error, name, names.clone()).unwrap_or_else(|| match list(names) {
            names if names.is_empty() => error,
            names => error.note(format!("it has {names}")),
        })
    }

    pub fn private_item(&self, access: NodeId, name: NodeId) -> Diagnostic {
        let message = format!("{} is private to its module", self.quote(name));
        let error = Diagnostic::error("private-item", self.span(name), message);
        self.declared_here(error, access).note(match self.kind(access) {
            Kind::Module(_) => "a `use` serves only its own file; add one to this file too",
            _ => "an item whose name starts with `_` can be used only in its own file",
        })
    }

    pub fn no_fields(&self, access: NodeId, base: NodeId, name: NodeId) -> Diagnostic {
        let ty = self.actual(base);
        let message = format!("{} has no field {}", self.describe(ty), self.quote(name));
        let error = Diagnostic::error("no-fields", self.span(name), message)
            .related(self.span(base), self.this_is(base));
        if self.types.is_array(ty) && ["len", "length", "size"].contains(&self.text(name)) {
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
        if let Kind::Builtin(builtin) = kind
            && builtin.arity() == Some(0)
        {
            return error.fix("call it", self.surround(name, "", "()"));
        }
        let first = |table: ScopeId| self.symbols[table].entries.first();
        let example = |table| first(table).map_or("name", |entry| &self.ast[entry.name]);
        error.help(match kind {
            Kind::Struct(table) => format!(
                "declare a variable of this type, as in `var it: {text} = {{ {}: … }};`",
                example(table)
            ),
            Kind::Enum(table) | Kind::Device(table) | Kind::Module(table) => {
                format!("name something in it, as in `{text}.{}`", example(table))
            }
            _ => format!("it can only be called, as in `{text}(…)`"),
        })
    }

    pub fn not_a_type(&self, ty: NodeId) -> Diagnostic {
        let message = format!("{} is {}, not a type", self.quote(ty), noun(self.kind(ty)));
        let error = self.declared_here(Diagnostic::error("not-a-type", self.span(ty), message), ty);
        let site = self.symbols[self.symbol(ty)].site;
        match (self.parent_node(ty), site.and_then(|at| self.attributes.dtype.get(at.identifier))) {
            (Some(Node::Sizeof { .. }), Some(dtype)) if self.types.size_of(dtype) > 0 => {
                let advice = match self.types.is_array(dtype) {
                    true => "`sizeof` takes a type, and `len` counts an array's elements",
                    false => "`sizeof` takes a type",
                };
                error.fix(advice, self.replace(ty, self.spell(dtype)))
            }
            _ => error,
        }
    }

    pub fn not_a_module(&self, name: NodeId) -> Diagnostic {
        let message = format!("{} is {}, not a module", self.quote(name), noun(self.kind(name)));
        Diagnostic::error("not-a-module", self.span(name), message)
            .note("in a type, only a module's name can stand before `.`")
    }

    pub fn duplicate(&self, name: NodeId, first: SymbolId) -> Diagnostic {
        let message = format!("{} is declared twice", self.quote(name));
        let error = Diagnostic::error("duplicate-name", self.span(name), message)
            .label("declared again here")
            .related(self.span(self.symbols.site(first).identifier), "first declared here");
        match self.symbols.kind(first) {
            Kind::Parameter => {
                error.note("parameters share the scope of the act's outermost block")
            }
            Kind::Act => error.note("acts are not overloaded, so each needs its own name"),
            Kind::Module(_) => match self.ast[self.symbols.site(first).declaration] {
                Node::UseStandard { .. } => {
                    error.note("a standard module always goes by its own name")
                }
                _ => error.help("a `use` can choose another name, with `as`"),
            },
            _ => error,
        }
    }

    /// `demands` starts at the item that `last` needs again.
    pub fn cycle(&self, demands: &[Demand], last: NodeId) -> Diagnostic {
        const STEPS_SHOWN: usize = 6;
        let name = |item: NodeId| match self.ast[item] {
            Node::Var { names, .. } => self.ast[names][0],
            Node::Const { name, .. }
            | Node::Struct { name, .. }
            | Node::EnumMember { name, .. }
            | Node::Device { name, .. }
            | Node::Act { name, .. } => name,
            _ => item,
        };
        let head = demands[0].item;
        let is_struct = matches!(self.ast[head], Node::Struct { .. });
        let subject = if is_struct { "the size of " } else { "" };
        let message = format!("{subject}{} depends on itself", self.quote(name(head)));
        let mut error = Diagnostic::error("cycle", self.span(name(head)), message);
        let steps = demands[1..].iter().copied().chain([Demand { item: head, by: last }]);
        for (from, step) in demands.iter().zip(steps).take(STEPS_SHOWN) {
            let (from, to) = (self.quote(name(from.item)), self.quote(name(step.item)));
            error = error.related(self.span(step.by), format!("{from} needs {to}"));
        }
        if is_struct
            && demands.iter().all(|demand| matches!(self.ast[demand.item], Node::Struct { .. }))
        {
            error = error.help("a struct cannot hold itself, but it can hold a pointer to itself");
        }
        error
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
            .filter(|entry| self.symbols.kind(entry.symbol) == Kind::Act);
        let near = nearest("main", acts.clone().map(|entry| &self.ast[entry.name]));
        match acts.into_iter().find(|entry| Some(&self.ast[entry.name]) == near) {
            Some(entry) => {
                let name = self.symbols.site(entry.symbol).identifier;
                error.fix("is this act meant to be it?", self.replace(name, "main"))
            }
            None => error,
        }
    }

    pub fn unfit_main(&self, site: Site) -> Diagnostic {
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
        let what = if kind == Kind::RawParameter { "its own parameter" } else { noun(kind) };
        let message = format!("raw Uxntal cannot name {}, which is {what}", self.quote(target));
        Diagnostic::error("unfit-raw-name", self.span(word), message).help(match kind {
            Kind::RawParameter => "a raw body finds its arguments on the stack, the last on top",
            Kind::Counter => "it has no address; copy it into a variable, and name that",
            _ => "a backquote takes a variable, a parameter, a constant or an act",
        })
    }
}
