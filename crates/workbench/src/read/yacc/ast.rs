//! The abstract syntax tree of a Yacc file.

use ublc_source::Span;

use super::{YaccToken, YaccTokenKind};

pub struct YaccFile<'a> {
    /// The first `%%`.
    pub section: YaccToken<'a>,
    pub declarations: Vec<YaccDeclaration<'a>>,
    pub rules: Vec<YaccRules<'a>>,
}

impl<'a> YaccFile<'a> {
    pub fn new(section: YaccToken<'a>, entries: impl Iterator<Item = YaccEntry<'a>>) -> Self {
        let mut file = YaccFile { section, declarations: Vec::new(), rules: Vec::new() };
        for entry in entries {
            match entry {
                YaccEntry::Declaration(declaration) => file.declarations.push(declaration),
                YaccEntry::Rules(rules) => file.rules.push(rules),
            }
        }
        file
    }
}

pub enum YaccEntry<'a> {
    Declaration(YaccDeclaration<'a>),
    Rules(YaccRules<'a>),
}

pub struct YaccDeclaration<'a> {
    pub directive: YaccToken<'a>,
    pub arguments: Vec<YaccToken<'a>>,
}

impl YaccDeclaration<'_> {
    /// Returns the directive in its modern spelling. Old files write `_` for `-`.
    pub fn name(&self) -> String {
        self.directive.text.replace('_', "-")
    }
}

pub struct YaccRules<'a> {
    pub head: YaccToken<'a>,
    /// The `[name]` by which an action may refer to the head.
    pub label: Option<YaccToken<'a>>,
    pub alternatives: Vec<YaccAlternative<'a>>,
}

pub struct YaccAlternative<'a> {
    /// The `:` or the `|` before it.
    pub opener: YaccToken<'a>,
    pub parts: Vec<YaccPart<'a>>,
}

impl<'a> YaccAlternative<'a> {
    /// Returns the symbols and the mid-rule actions, and then the final action.
    pub fn body_and_action(&self) -> (Vec<YaccElement<'a>>, Option<YaccElement<'a>>) {
        let mut body: Vec<YaccElement> = self.parts.iter().filter_map(|it| it.element()).collect();
        let action = body.pop_if(|last| last.is_action());
        (body, action)
    }

    /// Returns the directives of one kind, each with its argument.
    pub fn directives(
        &self,
        kind: YaccTokenKind,
    ) -> impl Iterator<Item = (YaccToken<'a>, Option<YaccToken<'a>>)> {
        self.parts.iter().filter_map(move |part| match *part {
            YaccPart::Directive(name, argument) if name.kind == kind => Some((name, argument)),
            _ => None,
        })
    }

    /// Returns the span that the grammar's rule has. No two alternatives have the same one.
    pub fn span(&self) -> Span {
        let body = self.body_and_action().0.into_iter().map(|element| element.token.span);
        let empty = self.directives(YaccTokenKind::Empty).next().map(|it| it.0.span);
        body.reduce(Span::hull).or(empty).unwrap_or(self.opener.span)
    }
}

#[derive(Clone, Copy)]
pub enum YaccPart<'a> {
    Element(YaccElement<'a>),
    /// A directive such as `%prec`, with its argument.
    Directive(YaccToken<'a>, Option<YaccToken<'a>>),
}

impl<'a> YaccPart<'a> {
    pub fn element(self) -> Option<YaccElement<'a>> {
        if let YaccPart::Element(element) = self { Some(element) } else { None }
    }

    pub fn span(self) -> Span {
        let (token, others) = match self {
            YaccPart::Element(YaccElement { tag, token, label }) => (token, [tag, label]),
            YaccPart::Directive(directive, argument) => (directive, [argument, None]),
        };
        others.iter().flatten().fold(token.span, |span, other| span.hull(other.span))
    }
}

/// A symbol or an action.
#[derive(Clone, Copy)]
pub struct YaccElement<'a> {
    /// The `<type>` of a mid-rule action.
    pub tag: Option<YaccToken<'a>>,
    pub token: YaccToken<'a>,
    pub label: Option<YaccToken<'a>>,
}

impl YaccElement<'_> {
    pub fn is_action(&self) -> bool {
        self.token.kind == YaccTokenKind::Code
    }
}

impl YaccToken<'_> {
    pub fn is_symbol(&self) -> bool {
        matches!(self.kind, YaccTokenKind::Name | YaccTokenKind::Character | YaccTokenKind::String)
    }
}
