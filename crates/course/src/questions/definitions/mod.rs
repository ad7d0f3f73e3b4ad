//! The questions on a syntax-directed definition. This file has the two that need no input.

mod equations;
mod tree;

use ublc_document::{Block, Column, Table};
use ublc_workbench::grammar::Nonterminal;
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::sdd::class::SddClass;
use ublc_workbench::sdd::definition::{AttributeKind, EquationId, Sdd, SddAttribute};
use ublc_workbench::sdt::listing::DefinitionListing;
use ublc_workbench::view::vocabulary;

pub use self::equations::Equations;
pub use self::tree::{Order, Values};
use super::{Exercise, OwnWork, Subject};
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};
use crate::generate::DefinitionClass;
use crate::{LIMITS, Unfit};

const KINDS: [&str; 2] = ["inherited", "synthesized"];

/// A definition, as it is shown to a student.
struct Shown<'a> {
    definition: &'a Sdd,
    listing: DefinitionListing<'a>,
}

impl<'a> Shown<'a> {
    fn of(subject: &'a Subject) -> Result<Shown<'a>, Unfit> {
        let definition = subject.definition.as_ref();
        let definition = definition
            .ok_or_else(|| Unfit("the question needs a definition, which has equations".into()))?;
        Ok(Shown { definition, listing: DefinitionListing::of(definition) })
    }

    fn blocks(&self) -> Vec<Block> {
        let rows = self.listing.rules.iter().map(|rule| {
            let equations: Vec<&str> = rule.equations.iter().map(|it| it.1.as_str()).collect();
            vec![rule.text.clone(), equations.join("\n")]
        });
        let table = Table::new(&["rule", "equations"], rows.collect());
        vec![
            vocabulary([&self.definition.grammar]),
            Block::Table(table.with_columns(&[Column::SYMBOLS, Column::CODE])),
        ]
    }

    /// The equation with the subscripts that the student sees, and its rule.
    fn quote(&self, id: EquationId) -> String {
        let equation = &self.definition.equations[id];
        let rule = self
            .listing
            .rules
            .iter()
            .find(|it| it.id == equation.rule)
            .expect("every rule is listed");
        let text = rule.equations.iter().find(|it| it.0 == id).map_or(&equation.text, |it| &it.1);
        format!("`{text}`, in {}", rule.text)
    }

    /// They are sorted by name, because the order in the file may tell their kinds.
    fn attributes(&self) -> Vec<(Nonterminal, SddAttribute)> {
        let definition = self.definition;
        let of_head = |head: Nonterminal| {
            let mut own = definition.attributes[head].clone();
            own.sort_by_key(|it| &definition.names[it.name]);
            own.into_iter().map(move |it| (head, it))
        };
        definition.grammar.heads().flat_map(of_head).collect()
    }
}

pub struct Kinds<'a>(Shown<'a>);

impl<'a> Kinds<'a> {
    pub fn new(subject: &'a Subject) -> Result<Kinds<'a>, Unfit> {
        match Shown::of(subject)? {
            shown if shown.attributes().is_empty() => {
                Err(Unfit("the definition has no attributes".into()))
            }
            shown => Ok(Kinds(shown)),
        }
    }
}

fn kind_index(attribute: SddAttribute) -> usize {
    usize::from(attribute.kind != AttributeKind::Inherited)
}

impl Exercise for Kinds<'_> {
    fn paper(&self) -> Paper {
        let rows = self
            .0
            .attributes()
            .into_iter()
            .map(|(head, it)| (self.0.definition.spell(head, it.name), Field::Choice(&KINDS)));
        let task = "Say whether each attribute is inherited or synthesized.".into();
        Paper { task, given: self.0.blocks(), form: Form::list("attribute", "kind", rows) }
    }

    fn key(&self) -> Rows {
        self.0.attributes().into_iter().map(|it| vec![KINDS[kind_index(it.1)].into()]).collect()
    }

    fn mark(&self, written: Written, _: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let attributes = self.0.attributes();
        let slips = attributes.iter().enumerate().filter_map(|(row, &(head, attribute))| {
            let (right, name) =
                (kind_index(attribute), self.0.definition.spell(head, attribute.name));
            let place = ["a symbol of the body", "the head"][right];
            let reason = format!("{}, sets it on {place}", self.0.quote(attribute.origin));
            let slip = Slip::at(row, 0, format!("`{name}` is {}.", KINDS[right])).because([reason]);
            (written.choice(row, 0, &KINDS) != Some(right)).then_some(slip)
        });
        Ok(Marks::new(attributes.len(), slips))
    }
}

pub struct Class<'a> {
    subject: &'a Subject,
    shown: Shown<'a>,
    class: SddClass,
}

impl<'a> Class<'a> {
    pub fn new(subject: &'a Subject) -> Result<Class<'a>, Unfit> {
        let shown = Shown::of(subject)?;
        Ok(Class { subject, class: SddClass::of(shown.definition, &LIMITS)?, shown })
    }
}

impl Exercise for Class<'_> {
    fn paper(&self) -> Paper {
        let task = "Name the narrowest class that the definition is in.".into();
        Paper {
            task,
            given: self.shown.blocks(),
            form: Form::single("class", Field::Choice(&DefinitionClass::NAMES)),
        }
    }

    fn key(&self) -> Rows {
        vec![vec![self.class.name().into()]]
    }

    fn mark(&self, written: Written, _: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let (names, name) = (DefinitionClass::NAMES, self.class.name());
        let reason = self.class.reason(self.shown.definition, &self.subject.sources);
        let reason = reason.map(|(id, reason)| format!("{}, {reason}", self.shown.quote(id)));
        let bound = match self.class {
            SddClass::SAttributed => Some("no attribute is inherited"),
            SddClass::LAttributed(_) => {
                Some("each inherited attribute needs only values from above it or from its left")
            }
            SddClass::NonCircular(..) => Some("no tree has a cycle of dependencies"),
            SddClass::Circular(_) => None,
        };
        let slip = Slip::at(0, 0, format!("The definition is {name}."))
            .because(reason)
            .because(bound.map(String::from));
        Ok(Marks::new(
            1,
            (written.choice(0, 0, &names).map(|it| names[it]) != Some(name)).then_some(slip),
        ))
    }
}
