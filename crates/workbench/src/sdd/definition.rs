//! The model of a syntax-directed definition (SDD): a grammar whose rules have equations.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
pub use ublc_attributes::notation::{AttributeKind, Operator};
use ublc_source::Span;

use super::value::AttributeValue;
use crate::grammar::{Grammar, Nonterminal, RuleId, Symbol};

index_vec::define_index_type! { pub struct Name = u32; }
index_vec::define_index_type! { pub struct EquationId = u32; }
index_vec::define_index_type! { pub struct ExpressionId = u32; }

/// The intrinsic attributes of a terminal.
pub const TEXT: Name = Name::from_raw_unchecked(0);
pub const LEXVAL: Name = Name::from_raw_unchecked(1);

/// The variables that have a value from the start: the current symbol table, and the number of the
/// next instruction.
pub const TOP: Name = Name::from_raw_unchecked(2);
pub const NEXT_INSTRUCTION: Name = Name::from_raw_unchecked(3);
pub const TOP_NAME: &str = "top";
pub const NEXT_INSTRUCTION_NAMES: [&str; 4] = ["nextinstr", "nextquad", "nextstat", "nextinst"];

/// The position of a rule's head. Its body starts at 1.
pub const HEAD: usize = 0;

#[derive(Clone, Copy, Debug)]
pub struct SddAttribute {
    pub name: Name,
    pub kind: AttributeKind,
    /// The first equation that defines it.
    pub origin: EquationId,
}

/// An attribute of one symbol of a rule, such as `E1.val`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub position: usize,
    pub name: Name,
}

impl Reference {
    /// Returns the kind that the attribute has if an equation defines it at this position.
    pub fn kind_if_defined(self) -> AttributeKind {
        if self.position == HEAD { AttributeKind::Synthesized } else { AttributeKind::Inherited }
    }
}

/// What a statement can assign to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Named(Name),
    /// An attribute that an `if` sets. It has an instance only when the `if` has ended.
    Attribute(Reference),
}

impl From<Variable> for SddExpression {
    fn from(variable: Variable) -> SddExpression {
        match variable {
            Variable::Named(_) => SddExpression::Variable(variable),
            Variable::Attribute(reference) => SddExpression::Read(reference),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EquationKind {
    Define(Reference),
    Effect,
    Check,
    /// It sets a variable.
    Assignment,
    Conditional,
}

#[derive(Clone, Debug)]
pub struct Equation {
    pub rule: RuleId,
    pub kind: EquationKind,
    pub value: ExpressionId,
    /// Every attribute that the equation reads, even in a branch that is not taken.
    pub reads: Vec<(Reference, Span)>,
    /// The number of symbols of the body before its block.
    pub written_place: usize,
    /// The number of symbols after which it runs.
    pub place: usize,
    /// Whether it must run in its turn among all the actions that share variables or tables.
    pub uses_state: bool,
    /// Whether it must run in its turn among the actions of its own rule.
    pub uses_locals: bool,
    /// The source text, on one line.
    pub text: String,
    pub span: Span,
}

impl Equation {
    /// Makes an equation that ends its rule and reads nothing.
    pub fn new(
        definition: &Sdd,
        rule: RuleId,
        kind: EquationKind,
        value: ExpressionId,
        text: String,
        span: Span,
    ) -> Equation {
        let (place, reads) = (definition.grammar.rules[rule].body.len(), Vec::new());
        Equation {
            rule,
            kind,
            value,
            reads,
            written_place: place,
            place,
            uses_state: false,
            uses_locals: false,
            text,
            span,
        }
    }

    pub fn placed(self, place: usize) -> Equation {
        Equation { written_place: place, place, ..self }
    }

    pub fn target(&self) -> Option<Reference> {
        if let EquationKind::Define(target) = self.kind { Some(target) } else { None }
    }
}

#[derive(Debug)]
pub enum SddExpression {
    /// A number or a truth value.
    Constant(AttributeValue),
    Text(String),
    /// A bare word, which is a text.
    Word(String),
    Read(Reference),
    Variable(Variable),
    Field(ExpressionId, String),
    Negate(ExpressionId),
    Not(ExpressionId),
    Binary(ExpressionId, Operator, ExpressionId),
    If(ExpressionId, ExpressionId, ExpressionId),
    Call(Callee, Vec<ExpressionId>),
    Term(String, Vec<ExpressionId>),

    // The rest are statements.
    Assign(Variable, ExpressionId),
    /// A call or a term, which is listed among the effects.
    Effect(ExpressionId),
    /// A condition, and the message for when it fails.
    Check(ExpressionId, Option<ExpressionId>),
    When(ExpressionId, ExpressionId, Option<ExpressionId>),
    Sequence(Vec<ExpressionId>),
}

impl SddExpression {
    fn operands(&self) -> Vec<ExpressionId> {
        use SddExpression::*;
        match *self {
            Constant(_) | Text(_) | Word(_) | Read(_) | Variable(_) => Vec::new(),
            Field(only, _) | Negate(only) | Not(only) | Assign(_, only) | Effect(only) => {
                vec![only]
            }
            Binary(left, _, right) => vec![left, right],
            If(condition, then, otherwise) => vec![condition, then, otherwise],
            Check(condition, message) => [condition].into_iter().chain(message).collect(),
            When(condition, then, otherwise) => {
                [condition, then].into_iter().chain(otherwise).collect()
            }
            Call(_, ref all) | Term(_, ref all) | Sequence(ref all) => all.clone(),
        }
    }
}

#[derive(Debug)]
pub struct Callee {
    pub function: Function,
    /// The name as it is written, such as `top.put`.
    pub name: String,
    /// The variable or the stack before the dot.
    pub object: Option<Name>,
}

impl Callee {
    pub fn plain(function: Function, name: &str) -> Callee {
        Callee { function, name: name.into(), object: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Max,
    Min,
    Len,
    Fresh,
    NewTemp,
    NewLabel,
    Print,
    Gen,
    Label,
    Widen,
    List,
    Merge,
    Backpatch,
    Put,
    Lookup,
    LookupType,
    /// A lookup in a definition that declares nothing. It gives the name itself.
    Identity,
    NewTable,
    OpenScope,
    CloseScope,
    /// `push` with an argument, and `pop` with none.
    Stack,
}

pub struct Sdd {
    pub grammar: Grammar,
    /// The equations, in the order of the file.
    pub equations: IndexVec<EquationId, Equation>,
    pub equations_of: IndexVec<RuleId, Vec<EquationId>>,
    pub expressions: IndexVec<ExpressionId, SddExpression>,
    /// Only nonterminals are listed. A terminal has no rule that could read its inherited
    /// attributes, so each rule may give it different ones.
    pub attributes: IndexVec<Nonterminal, Vec<SddAttribute>>,
    pub names: IndexVec<Name, String>,
    /// The attributes that come from the input, apart from a terminal's `text` and `lexval`.
    pub intrinsics: FxHashSet<(Symbol, Name)>,
    /// The variables that all rules share. Each use of a rule has its own copy of the others.
    pub globals: FxHashSet<Name>,
    known_names: FxHashMap<String, Name>,
}

impl Sdd {
    /// Creates a definition without equations.
    pub fn new(grammar: Grammar) -> Sdd {
        let (equations, expressions, names, intrinsics, globals, known_names) = Default::default();
        let equations_of = index_vec![Vec::new(); grammar.rules.len()];
        let attributes = grammar.by_nonterminal(Vec::new());
        let mut definition = Sdd {
            grammar,
            equations,
            equations_of,
            expressions,
            attributes,
            names,
            intrinsics,
            globals,
            known_names,
        };
        // These become `TEXT`, `LEXVAL`, `TOP` and `NEXT_INSTRUCTION`.
        for name in ["text", "lexval", TOP_NAME, NEXT_INSTRUCTION_NAMES[0]] {
            definition.intern(name);
        }
        definition
    }

    pub fn add_equation(&mut self, equation: Equation) {
        let rule = equation.rule;
        self.equations_of[rule].push(self.equations.push(equation));
    }

    /// Returns an expression and all that is inside it, with each operand before its user.
    pub fn parts(&self, whole: ExpressionId) -> Vec<ExpressionId> {
        let (mut parts, mut waiting) = (Vec::new(), vec![whole]);
        while let Some(part) = waiting.pop() {
            parts.push(part);
            waiting.extend(self.expressions[part].operands());
        }
        parts.reverse();
        parts
    }

    pub fn calls(&self, functions: &[Function]) -> bool {
        let is_call = |it: &SddExpression| matches!(it, SddExpression::Call(callee, _) if functions.contains(&callee.function));
        self.expressions.iter().any(is_call)
    }

    /// Returns the first of these words that some condition compares a value with.
    pub fn compared_word(&self, words: &[&str]) -> Option<&str> {
        self.expressions.iter().find_map(|expression| match *expression {
            SddExpression::Binary(_, Operator::Equal | Operator::Unequal, right)
                if let SddExpression::Word(word) = &self.expressions[right] =>
            {
                words.contains(&word.as_str()).then_some(word.as_str())
            }
            _ => None,
        })
    }

    /// Whether the equation's block is inside the body, and not at its end.
    pub fn is_embedded(&self, equation: &Equation) -> bool {
        equation.written_place < self.grammar.rules[equation.rule].body.len()
    }

    pub fn move_spans(&mut self, moved: &dyn Fn(Span) -> Span) {
        self.grammar.move_spans(moved);
        for Equation { span, reads, .. } in &mut self.equations {
            reads.iter_mut().map(|read| &mut read.1).chain([span]).for_each(|it| *it = moved(*it));
        }
    }

    pub fn variable(&mut self, name: &str) -> Name {
        if NEXT_INSTRUCTION_NAMES.contains(&name) { NEXT_INSTRUCTION } else { self.intern(name) }
    }

    pub fn intern(&mut self, name: &str) -> Name {
        *self.known_names.entry(name.into()).or_insert_with(|| self.names.push(name.into()))
    }

    pub fn equations_in(&self, rule: RuleId) -> impl Iterator<Item = (EquationId, &Equation)> {
        self.equations_of[rule].iter().map(|&id| (id, &self.equations[id]))
    }

    pub fn symbol_at(&self, rule: RuleId, position: usize) -> Symbol {
        let rule = &self.grammar.rules[rule];
        if position == HEAD { rule.head.into() } else { rule.body[position - 1] }
    }

    /// Returns `None` if the symbol is a nonterminal that has no such attribute.
    pub fn attribute_kind(&self, symbol: Symbol, name: Name) -> Option<AttributeKind> {
        match symbol {
            Symbol::Terminal(_) if name == TEXT || name == LEXVAL => Some(AttributeKind::Intrinsic),
            _ if self.intrinsics.contains(&(symbol, name)) => Some(AttributeKind::Intrinsic),
            Symbol::Terminal(_) => Some(AttributeKind::Inherited),
            Symbol::Nonterminal(owner) => {
                self.attributes[owner].iter().find(|it| it.name == name).map(|it| it.kind)
            }
        }
    }

    /// `E.val`.
    pub fn spell(&self, symbol: impl Into<Symbol>, name: Name) -> String {
        format!("{}.{}", self.grammar.name(symbol), self.names[name])
    }
}
