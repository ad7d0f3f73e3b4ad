//! Classifies a definition as S-attributed, L-attributed, non-circular or circular. Also finds the
//! equation that excludes it from the previous class.

use ublc_source::{Sources, Span};

use super::circularity::{Cycle, find_cycle};
use super::definition::{AttributeKind, Equation, EquationId, HEAD, Reference, Sdd};
use crate::limits::{LimitExceeded, Limits};

pub enum SddClass {
    /// No attribute is inherited.
    SAttributed,
    /// One left-to-right pass is always enough. The equation is the first that sets an inherited
    /// attribute, or that is inside a body.
    LAttributed(EquationId),
    /// The equation sets an inherited attribute, and reads a value that a left-to-right pass has
    /// not yet computed.
    NonCircular(EquationId, Reference, Span),
    Circular(Box<Cycle>),
}

impl SddClass {
    pub fn of(definition: &Sdd, limits: &Limits) -> Result<SddClass, LimitExceeded> {
        if let Some(cycle) = find_cycle(definition, limits)? {
            return Ok(SddClass::Circular(cycle.into()));
        }
        let mut class = SddClass::SAttributed;
        for (id, equation) in definition.equations.iter_enumerated() {
            // The equation runs just before the symbol at this position.
            let inherited = equation.target().map(|it| it.position).filter(|&it| it != HEAD);
            let embedded = definition.is_embedded(equation).then_some(equation.written_place + 1);
            let Some(position) = inherited.or(embedded) else { continue };
            for &(read, span) in &equation.reads {
                let kind = definition
                    .attribute_kind(definition.symbol_at(equation.rule, read.position), read.name);
                let is_set_earlier = |(other, it): (EquationId, &Equation)| {
                    it.target() == Some(read) && other < id && definition.is_embedded(it)
                };
                let is_known = match read.position == HEAD || read.position == position {
                    true => kind == Some(AttributeKind::Inherited),
                    false => read.position < position,
                } || embedded.is_some()
                    && definition.equations_in(equation.rule).any(is_set_earlier);
                if !is_known {
                    return Ok(SddClass::NonCircular(id, read, span));
                }
            }
            if let SddClass::SAttributed = class {
                class = SddClass::LAttributed(id);
            }
        }
        Ok(class)
    }

    /// Returns the equation that excludes the definition from the previous class, and the reason.
    pub fn reason(&self, definition: &Sdd, sources: &Sources) -> Option<(EquationId, String)> {
        let inherited =
            |id: EquationId| definition.equations[id].target().filter(|it| it.position != HEAD);
        Some(match *self {
            SddClass::SAttributed => return None,
            SddClass::LAttributed(id) => match inherited(id) {
                Some(_) => (id, "sets an inherited attribute".into()),
                None => (id, "is an action inside the body".into()),
            },
            SddClass::NonCircular(id, read, span) => {
                let source = match read.position {
                    HEAD => "a synthesized attribute of the head",
                    own if inherited(id).is_some_and(|it| it.position == own) => {
                        "which its own symbol does not inherit"
                    }
                    _ => "an attribute of a symbol to its right",
                };
                (id, format!("reads {}, {source}", sources.text(span)))
            }
            SddClass::Circular(ref cycle) => {
                (cycle.equation, "can depend on its own result".into())
            }
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            SddClass::SAttributed => "S-attributed",
            SddClass::LAttributed(_) => "L-attributed",
            SddClass::NonCircular(..) => "non-circular",
            SddClass::Circular(_) => "circular",
        }
    }
}
