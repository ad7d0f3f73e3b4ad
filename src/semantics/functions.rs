//! The functions in Rust that `grammar/ubl.ag` calls. They are pure, and are given no attributes, so
//! every dependency is in the equations. The tables that they fill only hold immutable values.
//!
//! A user's equations may call them too, so each accepts any values of its types. If a parameter that
//! needs a number or a node is given `none`, the result is `none`, `false` or `ERROR`.

use ublc_attributes::Host;
use ublc_attributes::signature::Function;
use ublc_attributes::tree::Tree;
use ublc_attributes::values::{Heap, Value};

use super::builtin::Builtin;
use super::cases::{CaseTable, Cases};
use super::environment::{Env, Environments};
use super::types::{TypeId, Types};
use super::values::{FromValue, IntoValue, NamedType, Spelling, node_of, signature};
use super::{Modules, constants, fold};
use crate::syntax::ast::{Ast, Node, NodeId, Op, Prefix};

pub struct Functions<'a> {
    pub ast: &'a Ast,
    pub modules: &'a Modules,
    pub types: Types,
    pub environments: Environments,
    pub cases: Cases,
}

macro_rules! functions {
    (|$this:ident| $(fn $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty $body:block)*) => {
        pub const FUNCTIONS: &[Function] =
            &[$(signature!($name($($parameter: $ty),*) -> <$result as NamedType>::NAME)),*];

        const BODIES: &[fn(&mut Functions, &[Value], &mut Heap) -> Option<Value>] = &[$(
            #[allow(unused_variables)]
            |$this, arguments, heap| {
                let &[$($parameter),*] = arguments else { unreachable!("the call was checked") };
                $(let $parameter = <$ty>::from_value($parameter, heap)?;)*
                let result: $result = $body;
                Some(result.into_value(heap))
            }
        ),*];
    };
}

functions! { |it|
    // Making types.
    fn pointer(target: TypeId) -> TypeId { it.types.pointer(target) }
    fn array(length: i64, element: TypeId) -> TypeId { it.types.array(length, element) }
    fn slice(element: TypeId) -> TypeId { it.types.slice(element) }
    fn act_type(parameters: Box<[TypeId]>, result: TypeId) -> TypeId { it.types.act(parameters, result) }
    fn struct_type(declaration: NodeId) -> TypeId { it.types.structure(it.ast, declaration) }
    fn enum_type(declaration: NodeId) -> TypeId { it.types.enumeration(it.ast, declaration) }

    // Taking types apart.
    fn is_pointer(t: TypeId) -> bool { it.types.is_pointer(t) }
    fn is_array(t: TypeId) -> bool { it.types.is_array(t) }
    fn is_slice(t: TypeId) -> bool { it.types.is_slice(t) }
    fn is_struct(t: TypeId) -> bool { it.types.fields(t).is_some() }
    fn is_enum(t: TypeId) -> bool { it.types.is_enum(t) }
    fn is_act(t: TypeId) -> bool { it.types.arity(t).is_some() }
    fn target(pointer: TypeId) -> TypeId { it.types.target(pointer) }
    fn element(array: TypeId) -> TypeId { it.types.element(array) }
    fn indexed(t: TypeId) -> TypeId { it.types.indexed(t) }
    fn length_of(array: TypeId) -> Option<i64> { it.types.length(array) }
    fn arity(act: TypeId) -> Option<i64> { it.types.arity(act).map(|arity| arity as i64) }
    fn parameter(act: TypeId, position: i64) -> TypeId { it.types.parameter(act, position.try_into().ok()?) }
    fn result(act: TypeId) -> TypeId { it.types.result(act) }
    fn declaration(t: TypeId) -> Option<NodeId> { it.types.declaration(t) }
    fn unit(t: TypeId) -> TypeId { it.types.unit(t) }
    fn units(t: TypeId) -> i64 { it.types.units(t).into() }
    fn scalar_size(t: TypeId) -> Option<i64> { it.types.scalar_size(t).map(i64::from) }

    // What the code generator can do with types.
    fn converts(from: TypeId, to: TypeId) -> bool { it.types.converts(from, to) }
    fn decays(array: TypeId, pointer: TypeId) -> bool { it.types.decays(array, pointer) }
    fn prints(t: TypeId) -> bool { it.types.prints(t) }

    // Constant values.
    fn exact(op: Op, left: Option<i64>, right: Option<i64>) -> Option<i64> { fold::exact(op, left, right) }
    fn typed(op: Op, t: TypeId, left: i64, right: i64) -> Option<i64> { fold::typed(op, t, left, right) }
    fn convert(value: i64, t: TypeId) -> i64 { fold::convert(value, t) }
    fn fits(value: Option<i64>, t: TypeId) -> bool { fold::fits(value, t) }
    fn foregone(op: Op, t: TypeId, left: Option<i64>, right: Option<i64>) -> Option<i64> {
        fold::foregone(op, t, left, right).map(i64::from)
    }

    // The parts of initialisers.
    fn part_at(init: NodeId, index: i64) -> Option<NodeId> { constants::part_at(it.ast, init, index) }
    fn part_named(init: NodeId, name: NodeId) -> Option<NodeId> { constants::part_named(it.ast, init, name) }
    fn byte_at(init: NodeId, index: i64) -> Option<i64> { constants::byte_at(it.ast, it.modules, init, index) }

    // Environments.
    fn open(outer: Env, owner: NodeId) -> Env { it.environments.open(outer, owner) }
    fn declare(env: Env, name: Spelling, node: NodeId) -> Env { it.environments.declare(env, name, node) }
    fn lookup(env: Env, name: Spelling) -> Option<NodeId> { it.environments.lookup(env, name) }
    fn declared_in(env: Env, name: Spelling) -> Option<NodeId> { it.environments.declared_in(env, name) }

    // The values of patterns and of an enum's members.
    fn claim(table: CaseTable, node: NodeId, first: Option<i64>, last: Option<i64>) -> CaseTable {
        it.cases.claim(table, node, first, last)
    }
    fn clash(table: CaseTable, first: i64, last: i64) -> NodeId { it.cases.clash(table, first, last)?.earlier }
    fn is_spoilt(table: CaseTable) -> bool { it.cases.is_spoilt(table) }
    fn fills(table: CaseTable, t: TypeId) -> bool { it.cases.fills(table, t) }
    fn covers(table: CaseTable, members: CaseTable) -> bool { it.cases.missing(table, members).next().is_none() }

    // Names and source text.
    fn is_builtin(name: &str) -> bool { Builtin::named(name).is_some() }
    fn builtin_arity(name: &str) -> i64 { Builtin::named(name)?.arity()? as i64 }
    fn starts_with(text: &str, start: &str) -> bool { text.starts_with(start) }
    fn has_parentheses(e: NodeId) -> bool { it.ast.has_parentheses(e) }
    fn has_placeholder(e: NodeId) -> bool { placeholder(it.ast, e).is_some() }
}

/// Finds a format placeholder of C or Rust, such as `%d` or `{}`, in a string literal.
pub fn placeholder(ast: &Ast, node: NodeId) -> Option<&'static str> {
    let Node::String(bytes) = ast[node] else { return None };
    let holds = |mark: &&str| ast[bytes].windows(2).any(|pair| pair == mark.as_bytes());
    ["%d", "%u", "%s", "%c", "%x", "{}"].into_iter().find(holds)
}

impl Host for Functions<'_> {
    #[inline]
    fn call(&mut self, function: usize, arguments: &[Value], heap: &mut Heap) -> Value {
        BODIES[function](self, arguments, heap).unwrap_or_default()
    }

    fn spell(&self, ty: &str, value: Value, _: &Tree) -> String {
        match (ty, node_of(value)) {
            (TypeId::NAME, _) => self.types.spell_precisely(TypeId::at(value.index()), self.ast),
            (Env::NAME, _) => self.environments.spell(Env(value.0), self.ast),
            (CaseTable::NAME, _) => self.cases.spell(CaseTable(value.0)),
            (Op::NAME, _) => Op::ALL[value.index()].symbol().into(),
            (Prefix::NAME, _) => Prefix::ALL[value.index()].symbol().into(),
            (_, node) => node.map(|node| self.ast.label(node)).unwrap_or_default(),
        }
    }
}
