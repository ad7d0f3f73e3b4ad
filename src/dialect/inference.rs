//! Infers the sorts of value that each nonterminal of a dialect can have.
//!
//! This is a fixed-point computation, like that of FIRST sets. Each rule adds the possible results
//! of its action to the set of its head, until no set grows.

use std::ops::{BitAnd, BitOr, Sub};

use index_vec::IndexVec;
use ublc_workbench::grammar::actions::Scheme;
use ublc_workbench::grammar::{Grammar, Nonterminal, RuleId, Symbol};

use super::code::{ActionCode, ActionStep};
use super::terminals::DialectTerminals;
use crate::syntax::builder::signature::{Container, SignatureType, Sort};

/// A bit set of containers and of the sorts inside them. Here `Container::Vec` means the empty
/// list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct SortSet(u64);

const CONTAINERS: [Container; 4] =
    [Container::One, Container::Option, Container::Vec, Container::NonEmpty];

impl SortSet {
    /// Returns the set of all values that a parameter accepts.
    pub fn taken_by(SignatureType { container, sort }: SignatureType) -> SortSet {
        let sorts = Sort::ALL.iter().copied().filter(|&given| sort.takes(given));
        let longer = if container == Container::Vec { Container::NonEmpty } else { container };
        sorts.fold(SortSet::from(container) | longer, |set, sort| set | sort)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, member: impl Into<SortSet>) -> bool {
        !(self & member).is_empty()
    }

    pub fn sorts(self) -> impl Iterator<Item = Sort> {
        Sort::ALL.iter().copied().filter(move |&sort| self.has(sort))
    }

    pub fn containers(self) -> impl Iterator<Item = Container> {
        CONTAINERS.into_iter().filter(move |&container| self.has(container))
    }

    /// Replaces each sort with its Rust type, and `NonEmpty` with `Vec`.
    pub fn to_rust(self) -> SortSet {
        let containers =
            self.containers().map(|it| if it == Container::NonEmpty { Container::Vec } else { it });
        let members =
            containers.map(SortSet::from).chain(self.sorts().map(|sort| sort.base().into()));
        members.fold(SortSet::default(), BitOr::bitor)
    }

    /// Whether its values are all of one Rust type.
    pub fn is_uniform(self) -> bool {
        self.to_rust().containers().count() <= 1 && self.to_rust().sorts().count() <= 1
    }

    /// Returns the sorts, for use as the elements of a container. Nested containers are `Unusable`,
    /// because no method takes them.
    fn as_elements(self) -> SortSet {
        let is_nested = self.containers().any(|container| container != Container::One);
        if is_nested { Sort::Unusable.into() } else { self.without_containers() }
    }

    fn without_containers(self) -> SortSet {
        CONTAINERS.into_iter().fold(self, Sub::sub)
    }
}

impl From<Sort> for SortSet {
    fn from(sort: Sort) -> SortSet {
        SortSet(1 << (sort as usize + CONTAINERS.len()))
    }
}

impl From<Container> for SortSet {
    fn from(container: Container) -> SortSet {
        SortSet(1 << container as usize)
    }
}

impl<T: Into<SortSet>> BitOr<T> for SortSet {
    type Output = SortSet;
    fn bitor(self, other: T) -> SortSet {
        SortSet(self.0 | other.into().0)
    }
}

impl<T: Into<SortSet>> BitAnd<T> for SortSet {
    type Output = SortSet;
    fn bitand(self, other: T) -> SortSet {
        SortSet(self.0 & other.into().0)
    }
}

impl<T: Into<SortSet>> Sub<T> for SortSet {
    type Output = SortSet;
    fn sub(self, other: T) -> SortSet {
        SortSet(self.0 & !other.into().0)
    }
}

pub struct InferredSorts<'a> {
    pub grammar: &'a Grammar,
    pub scheme: &'a Scheme,
    pub codes: &'a IndexVec<RuleId, ActionCode>,
    terminals: &'a DialectTerminals,
    /// The scheme's rules for each nonterminal.
    pub rules_of: IndexVec<Nonterminal, Vec<RuleId>>,
    pub of_nonterminal: IndexVec<Nonterminal, SortSet>,
}

pub fn infer<'a>(
    grammar: &'a Grammar,
    scheme: &'a Scheme,
    codes: &'a IndexVec<RuleId, ActionCode>,
    terminals: &'a DialectTerminals,
) -> InferredSorts<'a> {
    let (mut rules_of, mut users) =
        (grammar.by_nonterminal(vec![]), grammar.by_nonterminal(vec![]));
    for (id, (rule, _)) in scheme.rules.iter_enumerated() {
        rules_of[rule.head].push(id);
        rule.body.iter().filter_map(|it| it.nonterminal()).for_each(|used| users[used].push(id));
    }
    let of_nonterminal = grammar.by_nonterminal(SortSet::default());
    let mut values = InferredSorts { grammar, scheme, codes, terminals, rules_of, of_nonterminal };
    let mut waiting: Vec<RuleId> = scheme.rules.indices().collect();
    while let Some(id) = waiting.pop() {
        let head = scheme.rules[id].0.head;
        let grown = values.of_nonterminal[head] | values.of_rule(id);
        if std::mem::replace(&mut values.of_nonterminal[head], grown) != grown {
            waiting.extend(&users[head]);
        }
    }
    values
}

impl InferredSorts<'_> {
    pub fn of_rule(&self, rule: RuleId) -> SortSet {
        self.of(rule, &self.codes[rule])
    }

    /// Returns the possible results of one subexpression of a rule's action.
    pub fn of(&self, rule: RuleId, code: &ActionCode) -> SortSet {
        let one = |sort: Sort| SortSet::from(Container::One) | sort;
        let mut operands = code.operands.iter().map(|operand| self.of(rule, operand));
        match code.step {
            ActionStep::Symbol(place) => match self.scheme.rules[rule].0.body[place] {
                Symbol::Terminal(terminal) => one(self.terminals.sort(terminal)),
                Symbol::Nonterminal(nonterminal) => self.of_nonterminal[nonterminal],
            },
            ActionStep::Op(op) if op.is_comparison() || op.is_logical() => one(Sort::Condition),
            ActionStep::Op(_) => one(Sort::Arithmetic),
            ActionStep::Prefix(_) => one(Sort::Prefix),
            ActionStep::Boolean(_) => one(Sort::bool),
            ActionStep::Number(_) => one(Sort::i64),
            ActionStep::String(_) => one(Sort::Str),
            ActionStep::Tuple => one(Sort::Unusable),
            ActionStep::Option => {
                operands.next().unwrap_or_default().as_elements() | Container::Option
            }
            ActionStep::List => match (operands.next(), operands.next()) {
                (Some(list), Some(next)) => {
                    list.without_containers() | next.as_elements() | Container::NonEmpty
                }
                _ => Container::Vec.into(),
            },
            ActionStep::Call(method) if method.result.sort == Sort::Tree => {
                let nodes = SortSet::taken_by(method.result).without_containers();
                operands.fold(SortSet::default(), BitOr::bitor) & nodes | method.result.container
            }
            ActionStep::Call(method) => SortSet::from(method.result.container) | method.result.sort,
            ActionStep::Faulty => SortSet::default(),
        }
    }
}

impl InferredSorts<'_> {
    /// Whether every value of a nonterminal is one node that a parameter of this sort accepts.
    pub fn builds_only(&self, head: Nonterminal, sort: Sort) -> bool {
        let given = self.of_nonterminal[head];
        let taken = SortSet::taken_by(SignatureType { container: Container::One, sort });
        !given.is_empty() && (given - taken).is_empty()
    }
}
