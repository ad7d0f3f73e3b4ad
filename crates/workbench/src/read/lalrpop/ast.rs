//! The abstract syntax tree of a `.lalrpop` file.

use ublc_source::Span;

use super::{LalrpopToken, LalrpopTokenKind};

pub struct LalrpopFile<'a> {
    pub attributes: Vec<LalrpopAttribute<'a>>,
    /// The word `grammar`, and the parameters after it.
    pub keyword: LalrpopToken<'a>,
    pub header: Span,
    pub definitions: Vec<LalrpopDefinition<'a>>,
    pub externs: Vec<ExternBlock<'a>>,
    pub matches: Vec<MatchBlock<'a>>,
}

impl<'a> LalrpopFile<'a> {
    pub fn new(
        attributes: Vec<LalrpopAttribute<'a>>,
        keyword: LalrpopToken<'a>,
        header: Span,
        items: Vec<LalrpopItem<'a>>,
    ) -> LalrpopFile<'a> {
        let (definitions, externs, matches) = Default::default();
        let mut file = LalrpopFile { attributes, keyword, header, definitions, externs, matches };
        for item in items {
            match item {
                LalrpopItem::Use => {}
                LalrpopItem::Definition(definition) => file.definitions.push(definition),
                LalrpopItem::Extern(block) => file.externs.push(block),
                LalrpopItem::Match(block) => file.matches.push(block),
            }
        }
        file
    }

    pub fn extern_parts(&self) -> impl Iterator<Item = &ExternPart<'a>> {
        self.externs.iter().flat_map(|block| &block.parts)
    }

    /// Whether the tokens come from the user's own lexer.
    pub fn has_extern_lexer(&self) -> bool {
        self.extern_parts().any(|part| matches!(part, ExternPart::Enum(..)))
    }

    pub fn conversions(&self) -> impl Iterator<Item = &Conversion<'a>> {
        self.extern_parts().flat_map(|part| match part {
            ExternPart::Enum(_, _, conversions) => &conversions[..],
            ExternPart::Type(..) => &[],
        })
    }

    /// Removes everything whose `#[cfg]` is false for these features.
    pub fn configure(&mut self, features: &[String]) {
        let is_kept = |attributes: &[LalrpopAttribute]| {
            attributes.iter().filter(|it| it.name.text == "cfg").all(|it| it.holds(features))
        };
        self.definitions.retain(|it| is_kept(&it.attributes));
        for definition in &mut self.definitions {
            definition.alternatives.retain(|it| is_kept(&it.attributes));
        }
        for part in self.externs.iter_mut().flat_map(|block| &mut block.parts) {
            if let ExternPart::Enum(_, _, conversions) = part {
                conversions.retain(|it| is_kept(&it.attributes));
            }
        }
    }
}

pub enum LalrpopItem<'a> {
    Use,
    Definition(LalrpopDefinition<'a>),
    Extern(ExternBlock<'a>),
    Match(MatchBlock<'a>),
}

#[derive(Clone)]
pub struct LalrpopDefinition<'a> {
    pub attributes: Vec<LalrpopAttribute<'a>>,
    pub is_public: bool,
    /// Whether this nonterminal was generated for a level of `#[precedence]`.
    pub is_generated: bool,
    pub name: String,
    pub span: Span,
    /// Only a macro has parameters.
    pub parameters: Vec<LalrpopToken<'a>>,
    /// Its Rust type.
    pub ty: Option<Span>,
    pub alternatives: Vec<LalrpopAlternative<'a>>,
    /// All that follows the `=`.
    pub body: Span,
}

impl<'a> LalrpopDefinition<'a> {
    pub fn new(
        attributes: Vec<LalrpopAttribute<'a>>,
        is_public: bool,
        (name, parameters): (LalrpopToken<'a>, Vec<LalrpopToken<'a>>),
        ty: Option<Span>,
        (body, alternatives): (Span, Vec<LalrpopAlternative<'a>>),
    ) -> LalrpopDefinition<'a> {
        let (name, span) = (name.unquoted().into(), name.span);
        LalrpopDefinition {
            attributes,
            is_public,
            is_generated: false,
            name,
            span,
            parameters,
            ty,
            alternatives,
            body,
        }
    }
}

#[derive(Clone)]
pub struct LalrpopAlternative<'a> {
    pub attributes: Vec<LalrpopAttribute<'a>>,
    pub symbols: Vec<LalrpopSymbol<'a>>,
    pub condition: Option<Condition<'a>>,
    /// The action, including its `=>`.
    pub action: Option<LalrpopToken<'a>>,
    /// The symbols, or the action if there are none. The rules that it gives have this span.
    pub span: Span,
    /// The whole alternative, from its attributes to its action.
    pub extent: Span,
}

impl<'a> LalrpopAlternative<'a> {
    /// Returns the symbols without their angle brackets, and without `@L` and `@R`, which read nothing.
    pub fn read_symbols(&self) -> impl Iterator<Item = &LalrpopSymbol<'a>> {
        let symbols = self.symbols.iter().map(LalrpopSymbol::unchosen);
        symbols.filter(|it| !matches!(it.form, LalrpopSymbolKind::Location(_)))
    }

    pub fn of_symbols(
        attributes: Vec<LalrpopAttribute<'a>>,
        symbols: Vec<LalrpopSymbol<'a>>,
        condition: Option<Condition<'a>>,
    ) -> LalrpopAlternative<'a> {
        let span = symbols[0].span.hull(symbols[symbols.len() - 1].span);
        LalrpopAlternative { attributes, symbols, condition, action: None, span, extent: span }
    }
}

/// `if Parameter != "value"`.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    pub parameter: LalrpopToken<'a>,
    pub operator: LalrpopToken<'a>,
    pub value: LalrpopToken<'a>,
}

#[derive(Clone)]
pub struct LalrpopSymbol<'a> {
    pub form: LalrpopSymbolKind<'a>,
    pub span: Span,
}

impl<'a> LalrpopSymbol<'a> {
    pub fn between(
        first: LalrpopToken,
        form: LalrpopSymbolKind<'a>,
        last: LalrpopToken,
    ) -> LalrpopSymbol<'a> {
        LalrpopSymbol { form, span: first.span.hull(last.span) }
    }

    /// Returns the `X` of `<X>` or `<name:X>`, or else the symbol itself.
    pub fn unchosen(&self) -> &LalrpopSymbol<'a> {
        if let LalrpopSymbolKind::Chosen(_, inner) = &self.form { inner } else { self }
    }

    /// The symbols that are written directly inside this one.
    pub fn children(&self) -> &[LalrpopSymbol<'a>] {
        match &self.form {
            LalrpopSymbolKind::Chosen(_, inner) | LalrpopSymbolKind::Repeated(inner, _) => {
                std::slice::from_ref(inner)
            }
            LalrpopSymbolKind::Group(symbols) | LalrpopSymbolKind::Macro(_, symbols) => symbols,
            _ => &[],
        }
    }

    /// Returns this symbol and all those inside it, from left to right.
    pub fn descendants(&self) -> Vec<&LalrpopSymbol<'a>> {
        [self].into_iter().chain(self.children().iter().flat_map(Self::descendants)).collect()
    }
}

#[derive(Clone)]
pub enum LalrpopSymbolKind<'a> {
    Name(String),
    /// A string, a regex or `!`.
    Literal(LalrpopToken<'a>),
    /// `@L` or `@R`.
    Location(LalrpopToken<'a>),
    /// `<X>` or `<name:X>`.
    Chosen(Option<LalrpopToken<'a>>, Box<LalrpopSymbol<'a>>),
    /// `X*`, `X+` or `X?`.
    Repeated(Box<LalrpopSymbol<'a>>, LalrpopToken<'a>),
    Group(Vec<LalrpopSymbol<'a>>),
    Macro(LalrpopToken<'a>, Vec<LalrpopSymbol<'a>>),
}

/// `name`, `name = "value"` or `name(arguments)`.
#[derive(Clone)]
pub struct LalrpopAttribute<'a> {
    pub name: LalrpopToken<'a>,
    pub value: Option<LalrpopToken<'a>>,
    pub arguments: Vec<LalrpopAttribute<'a>>,
}

impl LalrpopAttribute<'_> {
    /// Whether a `cfg` condition is true.
    fn holds(&self, features: &[String]) -> bool {
        let mut arguments = self.arguments.iter().map(|it| it.holds(features));
        match self.name.text {
            "cfg" => arguments.next() == Some(true),
            "not" => arguments.next() == Some(false),
            "any" => arguments.any(|holds| holds),
            "all" => arguments.all(|holds| holds),
            "feature" => {
                features.iter().any(|it| Some(&**it) == self.value.map(|it| it.unquoted()))
            }
            _ => false,
        }
    }
}

pub fn find<'l, 'a>(
    attributes: &'l [LalrpopAttribute<'a>],
    name: &str,
) -> Option<&'l LalrpopAttribute<'a>> {
    attributes.iter().find(|attribute| attribute.name.text == name)
}

pub struct ExternBlock<'a> {
    pub attributes: Vec<LalrpopAttribute<'a>>,
    pub keyword: LalrpopToken<'a>,
    pub parts: Vec<ExternPart<'a>>,
}

pub enum ExternPart<'a> {
    /// The name in `type Location = usize;`.
    Type(LalrpopToken<'a>, Span),
    /// The word `enum`, and the type and the tokens of the user's lexer.
    Enum(LalrpopToken<'a>, Span, Vec<Conversion<'a>>),
}

pub struct Conversion<'a> {
    pub attributes: Vec<LalrpopAttribute<'a>>,
    pub terminal: LalrpopToken<'a>,
    /// The Rust pattern, including its `=>`.
    pub pattern: LalrpopToken<'a>,
}

/// `match { … } else { … }`.
pub struct MatchBlock<'a> {
    pub attributes: Vec<LalrpopAttribute<'a>>,
    pub keyword: LalrpopToken<'a>,
    pub tiers: Vec<MatchTier<'a>>,
}

/// One pair of braces in a `match`. Its entries win over those of later tiers.
pub struct MatchTier<'a> {
    pub entries: Vec<MatchEntry<'a>>,
    pub close: LalrpopToken<'a>,
}

pub enum MatchEntry<'a> {
    /// A literal, and its `=> NAME` or `=> {}` if it has one.
    Literal(LalrpopToken<'a>, Option<LalrpopToken<'a>>),
    /// `_`, which stands for all the terminals that the rules use and that no entry lists.
    Others,
}

impl<'a> LalrpopToken<'a> {
    pub fn unquoted(&self) -> &'a str {
        match self.kind {
            LalrpopTokenKind::String | LalrpopTokenKind::Escaped => self.inside(),
            LalrpopTokenKind::Regex => {
                LalrpopToken { text: self.text[1..].trim_matches('#'), ..*self }.inside()
            }
            _ => self.text,
        }
    }
}
