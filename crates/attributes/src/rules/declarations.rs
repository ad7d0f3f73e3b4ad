//! Enters the declarations in the tables, and sorts the equations by their attributes. A name may be
//! used before it is declared.

use rustc_hash::FxHashSet;
use ublc_source::{Diagnostic, Span, has_errors};

use super::terms::Type;
use super::typing::BUILT_IN_FUNCTIONS;
use super::{Attribute, Rules, Typer};
use crate::notation::AttributeKind;
use crate::read::syntax::StatementKind;
use crate::signature::Kinds;
use crate::values::Value;

/// Each attribute has a table with a slot for every node, and each enum a type.
const MOST_DECLARATIONS: usize = 250;
/// `is` tests a set of constants as the bits of one word.
const MOST_CONSTANTS: usize = u64::BITS as usize;

impl Rules {
    pub(super) fn declare(&mut self, errors: &mut Vec<Diagnostic>) {
        let declared = &self.syntax.attributes;
        let (users, built_in): (Vec<Span>, Vec<Span>) =
            declared.iter().map(|it| it.name).partition(|&name| self.is_users(name));
        let again: FxHashSet<&str> = users.iter().map(|&name| self.text(name)).collect();
        let repeated = built_in.iter().filter(|&&name| again.contains(self.text(name))).count();
        self.is_copy = 2 * repeated > built_in.len();

        self.declare_signature();
        self.declare_sorts(errors);
        self.declare_enums(errors);
        self.declare_functions(errors);
        self.declare_attributes(errors);
        if !has_errors(errors) {
            self.sort_statements(errors);
        }
    }

    fn declare_signature(&mut self) {
        let signature = self.signature;
        self.types.extend(Type::NAMES.iter().chain(signature.types).map(|&name| name.into()));
        for (index, kind) in signature.kinds.iter().enumerate() {
            self.sorts.insert(kind.name.into(), Kinds::only(index));
        }
        let all = self.sorts.values().copied().fold(Kinds::default(), Kinds::union);
        self.sorts.insert("Node".into(), all);
        for &(name, members) in signature.sorts {
            let members = members.split_ascii_whitespace().map(|member| self.sorts[member]);
            self.sorts.insert(name.into(), members.fold(Kinds::default(), Kinds::union));
        }
        let own = [("false", Type::BOOL, 0), ("true", Type::BOOL, 1), ("none", Type::NONE, 0)];
        self.constants.extend(own.map(|(name, ty, value)| (name.into(), (ty, Value(value)))));
        for constant in signature.constants {
            self.constants
                .insert(constant.name.into(), (self.type_named(constant.ty), constant.value));
        }
    }

    /// The type that the host's signature names.
    pub(super) fn type_named(&self, name: &str) -> Type {
        match name.strip_prefix('[') {
            Some(element) => self.type_named(element.trim_end_matches(']')).list(),
            None => Type::at(self.types.get_index_of(name).expect("the host names its own types")),
        }
    }

    pub(super) fn kinds_named(&self, names: &[Span]) -> Result<Kinds, Box<Diagnostic>> {
        names.iter().try_fold(Kinds::default(), |all, &name| {
            match self.sorts.get(self.text(name)) {
                Some(&kinds) => Ok(all.union(kinds)),
                None => Err(self.unknown("kind of node", name, self.sorts.keys().map(|it| &**it))),
            }
        })
    }

    /// Whether a declaration of a copy repeats one of the built-in file. `sealed` compares the two.
    fn repeats(&self, name: Span, mut declared: impl Iterator<Item = Span>) -> bool {
        let first = declared.find(|&it| self.text(it) == self.text(name));
        self.is_copy && self.is_users(name) && first.is_some_and(|it| !self.is_users(it))
    }

    fn declare_sorts(&mut self, errors: &mut Vec<Diagnostic>) {
        for sort in &self.syntax.sorts {
            if self.repeats(sort.name, self.syntax.sorts.iter().map(|it| it.name)) {
                continue;
            }
            let kinds = self.kinds_named(&sort.members).map_err(|error| errors.push(*error));
            if self.sorts.insert(self.text(sort.name).into(), kinds.unwrap_or_default()).is_some() {
                errors.push(self.declared_twice(sort.name));
            }
        }
    }

    fn declare_enums(&mut self, errors: &mut Vec<Diagnostic>) {
        for group in &self.syntax.enums {
            if self.repeats(group.name, self.syntax.enums.iter().map(|it| it.name)) {
                continue;
            } else if self.types.len() == MOST_DECLARATIONS {
                return errors.push(self.too_many(group.name, MOST_DECLARATIONS, "types"));
            }
            let (index, is_new) = self.types.insert_full(self.text(group.name).into());
            errors.extend((!is_new).then(|| self.declared_twice(group.name)));
            for (number, &name) in group.members.iter().enumerate() {
                let constant = (Type::at(index), Value(number as u32));
                if number == MOST_CONSTANTS {
                    errors.push(self.too_many(name, MOST_CONSTANTS, "constants in an enum"));
                } else if self.constants.insert(self.text(name).into(), constant).is_some() {
                    errors.push(self.declared_twice(name));
                }
            }
        }
    }

    fn declare_functions(&mut self, errors: &mut Vec<Diagnostic>) {
        for (index, function) in self.syntax.functions.iter().enumerate() {
            let (name, is_users) = (self.sources.text(function.name), self.is_users(function.name));
            let is_reserved = is_users
                && (BUILT_IN_FUNCTIONS.contains(&name)
                    || self.signature.functions.iter().any(|it| it.name == name));
            if self.functions[usize::from(is_users)].insert(name.into(), index).is_some()
                || is_reserved
            {
                errors.push(self.declared_twice(function.name));
            } else if is_users && !self.is_copy && self.functions[0].contains_key(name) {
                errors.push(self.hides_function(function.name));
            }
        }
    }

    /// The `%fun` that a call means. The built-in file cannot call a user's.
    pub(super) fn function(&self, name: Span) -> Option<usize> {
        let visible = self.functions[..=usize::from(self.is_users(name))].iter();
        visible.rev().find_map(|functions| functions.get(self.text(name))).copied()
    }

    fn declare_attributes(&mut self, errors: &mut Vec<Diagnostic>) {
        for index in 0..self.syntax.attributes.len() {
            let name = self.syntax.attributes[index].name;
            if self.is_copy && self.repeats(name, self.syntax.attributes.iter().map(|it| it.name)) {
                continue;
            } else if self.attributes.len() == MOST_DECLARATIONS {
                return errors.push(self.too_many(name, MOST_DECLARATIONS, "attributes"));
            }
            match self.declared_attribute(index) {
                Ok(attribute) => {
                    let key = attribute.name.clone();
                    let first = self.attribute_ids.insert(key, self.attributes.push(attribute));
                    errors.extend(first.map(|first| self.attribute_twice(name, first)));
                }
                Err(error) => errors.push(*error),
            }
        }
    }

    fn declared_attribute(&self, index: usize) -> Result<Attribute, Box<Diagnostic>> {
        let declared = &self.syntax.attributes[index];
        let types = || self.types.iter().map(|it| &**it).filter(|&it| it != "none");
        let ty = self.types.get_index_of(self.text(declared.ty)).map(Type::at);
        let ty = ty.filter(|&ty| ty != Type::NONE);
        let ty = ty.ok_or_else(|| self.unknown("type", declared.ty, types()))?;
        let default = declared.default.map(|it| Typer::new(self, 0).literal(it, ty)).transpose()?;
        Ok(Attribute {
            name: self.text(declared.name).into(),
            kind: declared.kind,
            nodes: self.kinds_named(&declared.sorts)?,
            is_open: declared.is_open || self.is_users(declared.span),
            ty,
            default,
            is_copied: declared.kind == AttributeKind::Inherited && !declared.is_uncopied,
            may_cycle: declared.may_cycle,
            declaration: declared.span,
            equations: Vec::new(),
        })
    }

    fn sort_statements(&mut self, errors: &mut Vec<Diagnostic>) {
        for production in &self.syntax.productions {
            let head = self.kinds_named(&production.head).map_err(|error| errors.push(*error));
            self.heads.push(head.unwrap_or_default());
        }
        for (id, statement) in self.syntax.statements.iter_enumerated() {
            let StatementKind::Equation { attribute, .. } = statement.kind else {
                self.checks.push(id);
                continue;
            };
            match self.attribute(self.text(attribute)) {
                Some(attribute) => self.attributes[attribute].equations.push(id),
                None => errors.push(*self.unknown_attribute(attribute)),
            }
        }
    }
}
