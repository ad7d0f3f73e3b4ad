//! Checks that every attribute instance of every tree has a value. An attribute with a default always
//! has one. Any other needs an equation with no guard, in every production that must define it.

use ublc_source::Diagnostic;
use ublc_source::wording::series;

use super::{Attribute, Rules};
use crate::notation::AttributeKind;
use crate::read::syntax::{StatementId, StatementKind};

impl Rules {
    /// The equations that may define an attribute in the production of `kind`, the last one first.
    /// `node` is `this` or the name of a field.
    pub(crate) fn candidates<'a>(
        &'a self,
        attribute: &'a Attribute,
        kind: usize,
        node: &'a str,
        in_library: bool,
    ) -> impl Iterator<Item = StatementId> {
        attribute.equations.iter().rev().copied().filter(move |&id| {
            let statement = &self.syntax.statements[id];
            self.heads[statement.production].contains(kind)
                && matches!(statement.kind, StatementKind::Equation { node: it, .. } if self.text(it) == node)
                && self.holds(id, Some(attribute), in_library)
        })
    }

    pub(super) fn check_completeness(&self, errors: &mut Vec<Diagnostic>) {
        // A long list would hide the advice.
        const SHOWN: usize = 5;
        for attribute in self.attributes.iter().filter(|it| it.default.is_none()) {
            let mut gaps = self.gaps(attribute);
            if gaps.is_empty() {
                continue;
            } else if gaps.len() > SHOWN + 1 {
                let more = format!("{} more", gaps.len() - SHOWN);
                gaps.splice(SHOWN.., [more]);
            }
            let message = format!("`{}` is undefined for {}", attribute.name, series(gaps, "and"));
            let error = Diagnostic::error("rules-undefined", attribute.declaration, message)
                .note("an equation with `when` does not count, since its guard may fail");
            errors.push(error.help("add the equations, or a default such as `= 0` before `on`"));
        }
    }

    /// The places at which an attribute may have no equation.
    fn gaps(&self, attribute: &Attribute) -> Vec<String> {
        let is_defined = |kind, node| {
            let mut all = self.candidates(attribute, kind, node, false);
            all.any(|id| {
                self.syntax.productions[self.syntax.statements[id].production].guard.is_none()
            })
        };
        let mut gaps = Vec::new();
        for (index, kind) in self.signature.kinds.iter().enumerate() {
            let has_it = attribute.nodes.contains(index);
            let is_gap = match attribute.kind {
                AttributeKind::Synthesized => !is_defined(index, "this"),
                AttributeKind::Intrinsic => kind.field(&attribute.name).is_none(),
                // The root has no parent to define it.
                AttributeKind::Inherited => index == 0,
            };
            gaps.extend((has_it && is_gap).then(|| format!("`{}`", kind.name)));
            if attribute.kind == AttributeKind::Inherited && !(has_it && attribute.is_copied) {
                let children = kind.fields.iter().filter(|field| {
                    field.shape.holds_children()
                        && self.sorts[field.sort].meets(attribute.nodes)
                        && !is_defined(index, field.name)
                });
                gaps.extend(
                    children.map(|field| format!("the `{}` of `{}`", field.name, kind.name)),
                );
            }
        }
        gaps
    }
}
