//! The messages about the names and types in a `.ag` file.

use ublc_source::wording::{counted, series};
use ublc_source::{Diagnostic, Edit, Span, nearest};

use super::terms::Type;
use super::typing::BUILT_IN_FUNCTIONS;
use super::{Attribute, AttributeId, Rules};
use crate::notation::AttributeKind;
use crate::read::words;
use crate::signature::Kinds;

type Error = Box<Diagnostic>;

impl Rules {
    pub(super) fn describe(&self, ty: Type) -> String {
        match ty.is_list {
            true => format!("a list of `{}`", self.type_name(ty)),
            false => format!("`{}`", self.type_name(ty)),
        }
    }

    pub(super) fn constant_names(&self) -> impl Iterator<Item = &str> {
        self.constants.keys().map(|name| &**name)
    }

    /// The production of a kind, as a file writes it.
    pub(crate) fn production_of(&self, kind: usize) -> String {
        let kind = &self.signature.kinds[kind];
        match kind.body().join(" ") {
            body if body.is_empty() => kind.name.into(),
            body => format!("{} -> {body}", kind.name),
        }
    }

    pub(super) fn unknown<'a>(
        &self,
        noun: &str,
        name: Span,
        known: impl Iterator<Item = &'a str>,
    ) -> Error {
        let error =
            Diagnostic::error("rules-name", name, format!("unknown {noun} `{}`", self.text(name)));
        // The tables are hashed, so sorting makes a tie come out the same each time.
        let mut known: Vec<&str> = known.collect();
        known.sort_unstable();
        Box::new(match nearest(self.text(name), known) {
            Some(near) => error.fix(format!("did you mean `{near}`?"), [Edit::new(name, near)]),
            None => error,
        })
    }

    pub(super) fn unknown_attribute(&self, name: Span) -> Error {
        let error = self.unknown("attribute", name, self.attributes.iter().map(|it| &*it.name));
        match error.fixes.is_empty() {
            true => {
                let declaration = format!("`%syn {}: Int = 0 on Node`", self.text(name));
                error.help(format!("declare it, as in {declaration}, or with `%inh`")).into()
            }
            false => error,
        }
    }

    pub(super) fn unknown_function(&self, name: Span) -> Error {
        let text = self.text(name);
        if ["error", "warning"].contains(&text)
            || self.signature.messages.iter().any(|it| it.name == text)
        {
            let message = format!("`{text}` can only be the whole message of a check");
            return Diagnostic::error("rules-name", name, message).into();
        }
        let own = self.functions.iter().flat_map(|functions| functions.keys()).map(|it| &**it);
        let hosts = self.signature.functions.iter().map(|it| it.name);
        self.unknown("function", name, own.chain(hosts).chain(BUILT_IN_FUNCTIONS))
    }

    pub(super) fn unknown_in_function(&self, name: Span, parameters: &[Span]) -> Error {
        let known = parameters.iter().map(|&it| self.text(it)).chain(self.constant_names());
        self.unknown("name", name, known)
            .note("a function sees only its parameters and the constants")
            .into()
    }

    pub(super) fn unknown_in_production(&self, name: Span, kind: usize) -> Error {
        let fields = self.signature.kinds[kind].fields.iter().map(|field| field.name);
        let error = self.unknown("name", name, fields.chain(["this"]).chain(self.constant_names()));
        let production = self.production_of(kind);
        let error = error.note(format!("the production is `{production}`, and its head is `this`"));
        Box::new(match self.attribute(self.text(name)) {
            Some(_) => Diagnostic { fixes: Vec::new(), ..error }
                .fix("an attribute needs its node", [Edit::new(name.before(), "this.")]),
            None => error,
        })
    }

    pub(super) fn declared_twice(&self, name: Span) -> Diagnostic {
        let message = format!("`{}` is already declared", self.text(name));
        Diagnostic::error("rules-name", name, message).help("choose another name")
    }

    pub(super) fn attribute_twice(&self, name: Span, first: AttributeId) -> Diagnostic {
        let error = self.declared_twice(name);
        match self.is_users(self.attributes[first].declaration) {
            true => error,
            false => error
                .note("only a whole copy of the built-in rules may declare their attributes again"),
        }
    }

    pub(super) fn hides_function(&self, name: Span) -> Diagnostic {
        let message = format!("the built-in rules keep their own `{}`", self.text(name));
        Diagnostic::warning("rules-unused", name, message)
            .help("to change it everywhere, change it in a whole copy of the built-in rules")
    }

    pub(super) fn unused_function(&self, name: Span) -> Diagnostic {
        let message = format!("nothing calls `{}`, so it is not checked", self.text(name));
        Diagnostic::warning("rules-unused", name, message)
    }

    #[cold]
    pub(super) fn too_many(&self, span: Span, most: usize, things: &str) -> Diagnostic {
        Diagnostic::error("rules-too-large", span, format!("there can be at most {most} {things}"))
    }

    #[cold]
    pub(super) fn wrong_type(&self, span: Span, wanted: &str, found: Type) -> Error {
        let message = format!("expected {wanted}, found {}", self.describe(found));
        let error = Diagnostic::error("rules-type", span, message);
        Box::new(match found.is_list {
            true => error.help("take one element with `[i]`, or all with `sum`, `all` or `len`"),
            false => error,
        })
    }

    #[cold]
    pub(super) fn mismatch(&self, span: Span, wanted: Type, found: Type) -> Error {
        let error = self.wrong_type(span, &self.describe(wanted), found);
        let constants = self.constants.iter().filter(|it| it.1.0 == wanted);
        match constants.map(|it| it.0).min() {
            _ if found != Type::TEXT => error,
            Some(name) => {
                error.help(format!("write a constant with no quotes, such as `{name}`")).into()
            }
            None => error.help("to join texts, use `++`").into(),
        }
    }

    pub(super) fn argument_count(&self, call: Span, wanted: usize, given: usize) -> Error {
        let message =
            format!("this function takes {}, but is given {given}", counted(wanted, "argument"));
        Diagnostic::error("rules-type", call, message).into()
    }

    pub(super) fn recursive(&self, call: Span, name: Span) -> Error {
        Diagnostic::error("rules-type", call, format!("`{}` calls itself", self.text(name)))
            .help("to go through a tree, define an attribute")
            .into()
    }

    pub(super) fn not_a_literal(&self, span: Span) -> Error {
        Diagnostic::error("rules-type", span, "a default is a number, a text or a constant").into()
    }

    pub(super) fn stray_position(&self, span: Span) -> Error {
        Diagnostic::error("rules-name", span, "nothing here gives `i` its values")
            .note("`i` counts through a list in an equation for `list[i]`, or a check that reads `list[i]`")
            .into()
    }

    pub(super) fn not_a_target(&self, node: Span) -> Error {
        let message = format!("an equation cannot define an attribute of `{}`", self.text(node));
        Diagnostic::error("rules-type", node, message)
            .note("it defines one of `this`, or of a child that the production names")
            .into()
    }

    pub(super) fn wrong_target(&self, node: Span, attribute: Span, is_each: bool) -> Error {
        let (name, whole) = (self.text(node), node.hull(attribute));
        let (what, index) = if is_each { ("one node", "") } else { ("a list", "[i]") };
        let right = format!("{name}{index}.{}", self.text(attribute));
        Diagnostic::error("rules-type", node, format!("`{name}` is {what}"))
            .fix(format!("write `{right}`"), [Edit::new(whole, right)])
            .into()
    }

    pub(super) fn wrong_direction(&self, span: Span, attribute: &Attribute) -> Error {
        let definer = match attribute.kind {
            AttributeKind::Inherited => "only the production of the node's parent defines it",
            AttributeKind::Synthesized => "only the node's own production defines it, for `this`",
            AttributeKind::Intrinsic => "it comes from the lexer",
        };
        let message = format!("`{}` is {}, so {definer}", attribute.name, attribute.kind.word());
        Diagnostic::error("rules-type", span, message)
            .related(attribute.declaration, "declared here")
            .into()
    }

    pub(super) fn lacks_attribute(&self, name: Span, kinds: Kinds, attribute: &Attribute) -> Error {
        let sort = self.sorts.iter().filter(|it| *it.1 == kinds).map(|it| it.0).min();
        let names = kinds.iter().map(|kind| format!("`{}`", self.signature.kinds[kind].name));
        let nodes = sort.map_or_else(|| series(names.collect(), "or"), |sort| format!("`{sort}`"));
        Diagnostic::error(
            "rules-name",
            name,
            format!("no {nodes} has the attribute `{}`", attribute.name),
        )
        .related(attribute.declaration, "the nodes that have it are after `on`")
        .into()
    }

    pub(super) fn needs_default(&self, span: Span, attribute: &Attribute) -> Error {
        let message = format!("this node may be absent, or may have no `{}`", attribute.name);
        Diagnostic::error("rules-undefined", span, message)
            .related(attribute.declaration, "it has no default")
            .help("give it one, such as `= 0` before `on`")
            .into()
    }

    /// An error if a production's written body is not that of the kind.
    pub(super) fn wrong_body(&self, body: Span, kind: usize) -> Option<Diagnostic> {
        let right = format!("-> {}", self.signature.kinds[kind].body().join(" "));
        let fields = |text| words(text).into_iter().filter(|it| !["-", ">", "→"].contains(it));
        fields(self.text(body)).ne(fields(&right)).then(|| {
            let message = format!("the production is `{}`", self.production_of(kind));
            Diagnostic::error("rules-name", body, message)
                .fix("write that body, or leave the body out", [Edit::new(body, right.trim_end())])
        })
    }
}
