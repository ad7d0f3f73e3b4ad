//! Lists the types that cannot be initialised to zero: enums that have no member with the value 0,
//! and the arrays and structs that contain such an enum. The compiler fills everything that has no
//! initialiser with zeros, so these types need an explicit initialiser.

use rustc_hash::FxHashMap;
use ublc_source::stack::with_enough_stack;

use super::attributes::Attributes;
use super::symbols::{ScopeEntry, ScopeLevel, ScopedSymbols, SymbolId};
use super::types::{Named, Type, TypeId, Types};
use crate::syntax::ast::{Ast, NameId, Node};

/// A field that cannot be filled with zeros.
#[derive(Clone, Copy, Debug)]
pub struct NonzeroField {
    pub symbol: SymbolId,
    pub name: NameId,
    pub ty: TypeId,
}

#[derive(Debug, Default)]
pub struct Zeros {
    /// Each enum that has no member 0, with the name of its first member.
    enums: FxHashMap<TypeId, NameId>,
    /// Each struct that holds such an enum, with the fields that do.
    structs: FxHashMap<TypeId, Vec<NonzeroField>>,
}

impl Zeros {
    /// Collects what the attribute `required` says.
    pub fn new(ast: &Ast, attributes: &Attributes, symbols: &ScopedSymbols) -> Zeros {
        let is_required = |node| attributes.required(node) > Some(0);
        let nonzero_field = |entry: &ScopeEntry| {
            let field = symbols.site(entry.symbol).declaration;
            let (Node::Field { ty, .. }, true) = (ast[field], is_required(field)) else {
                return None;
            };
            Some(NonzeroField {
                symbol: entry.symbol,
                name: entry.name,
                ty: attributes.denotes(ty)?,
            })
        };
        let mut zeros = Zeros::default();
        for (_, scope) in symbols.scopes().filter(|(_, scope)| scope.level == ScopeLevel::Members) {
            let Some(ty) =
                scope.owner.filter(|&it| is_required(it)).and_then(|it| attributes.denotes(it))
            else {
                continue;
            };
            match Vec::from_iter(scope.entries.iter().filter_map(nonzero_field)) {
                fields if fields.is_empty() => {
                    zeros.enums.extend(scope.entries.first().map(|it| (ty, it.name)))
                }
                fields => _ = zeros.structs.insert(ty, fields),
            }
        }
        zeros
    }

    /// Whether a value that is filled with zeros is invalid for this type.
    pub fn lacks_zero(&self, types: &Types, ty: TypeId) -> bool {
        let unit = types.unit(ty);
        self.enums.contains_key(&unit) || self.structs.contains_key(&unit)
    }

    /// The fields of a struct that its initialiser must give.
    pub fn fields(&self, structure: TypeId) -> &[NonzeroField] {
        self.structs.get(&structure).map_or(&[], Vec::as_slice)
    }

    /// The first enum with no member 0 in a type that lacks a zero.
    pub fn first_enum(&self, types: &Types, ty: TypeId) -> TypeId {
        let mut unit = types.unit(ty);
        while let Some(field) = self.fields(unit).first() {
            unit = types.unit(field.ty);
        }
        unit
    }

    /// The shortest initialiser of a type that lacks a zero, with each enum at its first member.
    /// `path` spells an enum's name. `None` if the text would be longer than `limit`.
    pub fn initialiser(
        &self,
        (ast, types): (&Ast, &Types),
        ty: TypeId,
        path: &dyn Fn(Named) -> String,
        limit: usize,
    ) -> Option<String> {
        let inner = |ty| {
            let room = limit.checked_sub("[]".len())?;
            with_enough_stack(|| self.initialiser((ast, types), ty, path, room))
        };
        let text = match types[ty] {
            Type::Enum(named) => format!("{}.{}", path(named), &ast[*self.enums.get(&ty)?]),
            Type::Array { length, element } => {
                format!("[{}]", vec![&*inner(element)?; length.into()].join(", "))
            }
            _ => {
                let given =
                    |it: &NonzeroField| Some(format!("{}: {}", &ast[it.name], inner(it.ty)?));
                let fields: Vec<String> =
                    self.fields(ty).iter().map(given).collect::<Option<_>>()?;
                format!("{{ {} }}", fields.join(", "))
            }
        };
        (text.len() <= limit).then_some(text)
    }
}
