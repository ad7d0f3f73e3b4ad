//! The productions that `grammar/ubl.ag` is written over. They are those of [`Node`], with three
//! differences: both kinds of `use` are `Use`, a compound assignment is `Update`, and the `m` of the
//! type `m.T` is a `ModuleName`.

use ublc_attributes::signature::{Field, NodeKind, Shape};
use ublc_attributes::tree::{Description, Tree};
use ublc_attributes::values::{Heap, Value};

use super::Modules;
use super::types::primitive;
use super::values::{IntoValue, node_of};
use crate::syntax::ast::{Ast, List, Node, NodeId};

macro_rules! productions {
    ($($kind:ident { $($field:ident: $shape:ident $sort:ident),* })*) => {
        pub const KINDS: &[NodeKind] = &[$(NodeKind {
            name: stringify!($kind),
            fields: &[$(Field { name: stringify!($field), shape: Shape::$shape, sort: stringify!($sort) }),*],
        }),*];

        enum Kind { $($kind),* }
    };
}

productions! {
    File { futures: Children Future, items: Children Item }
    Future { name: Child Identifier }
    Use { name: Child Binding, file: Value Node }
    Var { names: Children Binding, ty: OptionalChild TypeExpr, init: OptionalChild Init }
    Const { name: Child Identifier, ty: OptionalChild TypeExpr, init: Child Init }
    Struct { name: Child Identifier, fields: Children Field }
    Field { name: Child Identifier, ty: Child TypeExpr }
    Enum { name: Child Identifier, members: Children EnumMember }
    EnumMember { name: Child Identifier, value: OptionalChild Expr }
    Device { name: Child Identifier, base: Child Expr, ports: Children Port }
    Port { name: Child Binding, ty: Child TypeExpr }
    Act { name: Child Binding, parameters: Children Parameter, result: OptionalChild TypeExpr, body: Child Stmt }
    Parameter { name: Child Identifier, ty: Child TypeExpr }
    Raw { names: Children RawName }
    RawName { target: Child Expr }

    Elements { items: Children Init }
    Fields { fields: Children FieldInit }
    FieldInit { name: Child Identifier, init: Child Init }
    Embed { bytes: Value Int }

    PrimitiveType { keyword: Value Type }
    NamedType { module: OptionalChild ModuleName, name: Child Identifier }
    PointerType { target: Child TypeExpr }
    ArrayType { length: OptionalChild Expr, element: Child TypeExpr }
    SliceType { element: Child TypeExpr }
    ActType { parameters: Children TypeExpr, result: OptionalChild TypeExpr }

    Block { body: Children Stmt }
    Assign { target: Child Expr, value: Child Init }
    Update { left: Child Expr, op: Value Op, right: Child Expr }
    Evaluate { value: Child Expr }
    If { test: Child Expr, then: Child Stmt, otherwise: OptionalChild Stmt }
    While { test: Child Expr, body: Child Stmt }
    DoWhile { body: Child Stmt, test: Child Expr }
    For { name: Child Binding, ty: OptionalChild TypeExpr, range: Child Pattern, body: Child Stmt }
    Range { low: Child Expr, high: Child Expr, inclusive: Value Bool }
    Match { value: Child Expr, arms: Children Arm, otherwise: OptionalChild Stmt }
    Arm { patterns: Children Pattern, body: Child Stmt }
    Break {}
    Continue {}
    Return { value: OptionalChild Init }
    Assert { test: Child Expr }

    Integer { lexval: Intrinsic Int }
    Character { lexval: Intrinsic Int }
    Boolean { lexval: Intrinsic Int }
    String { bytes: Value Int }
    Null {}
    Name { lexeme: Intrinsic Text }
    Sizeof { ty: Child TypeExpr }
    Unary { op: Value Prefix, operand: Child Expr }
    Binary { left: Child Expr, op: Value Op, right: Child Expr }
    Cast { value: Child Expr, ty: Child TypeExpr }
    Call { callee: Child Expr, arguments: Children Init }
    Index { base: Child Expr, index: Child Expr }
    Slice { base: Child Expr, range: Child Range }
    Conditional { test: Child Expr, then: Child Init, otherwise: Child Init }
    Member { base: Child Expr, name: Child Identifier }
    Let { name: Child Identifier, init: Child Expr, body: Child Expr }

    Identifier { lexeme: Intrinsic Text }
    ModuleName { lexeme: Intrinsic Text }
    Wildcard {}
    Error { names: Children Identifier }
}

pub const SORTS: &[(&str, &str)] = &[
    ("Loop", "While DoWhile For"),
    (
        "Expr",
        "Integer Character Boolean String Null Name Sizeof Unary Binary Cast Call Index Slice Conditional Member Let Error",
    ),
    ("Init", "Expr Elements Fields Embed"),
    ("Pattern", "Expr Range"),
    ("TypeExpr", "PrimitiveType NamedType PointerType ArrayType SliceType ActType Error"),
    (
        "Stmt",
        "Var Const Block Assign Update Evaluate If Loop Match Break Continue Return Assert Raw Error",
    ),
    ("Item", "Use Var Const Struct Enum Device Act Raw Error"),
    ("Binding", "Identifier Wildcard"),
];

/// Returns the program as the evaluator reads it. The standard modules are its library.
pub fn tree(
    ast: &Ast,
    modules: &Modules,
    signature: &ublc_attributes::signature::Signature,
) -> (Tree, Heap) {
    let mut heap = Heap::default();
    let spellings: Vec<Value> = ast.spellings().map(|name| heap.add_text(name)).collect();
    let roots: Vec<Value> = modules.roots().iter().map(|root| root.into_value(&mut heap)).collect();
    let tree =
        Tree::new(signature, &mut heap, ast.node_count(), &roots, |node, parent, heap, fields| {
            let (node, parent) = (node_of(node).expect("it is a node"), node_of(parent));
            let kind = Describer { ast, modules, spellings: &spellings, heap, fields }
                .describe(node, parent);
            let is_library = parent.is_none() && modules.is_standard(ast.span(node).file);
            Description { kind: kind as usize, is_library }
        });
    (tree, heap)
}

struct Describer<'a> {
    ast: &'a Ast,
    modules: &'a Modules,
    /// The text of each name.
    spellings: &'a [Value],
    heap: &'a mut Heap,
    fields: &'a mut Vec<Value>,
}

impl Describer<'_> {
    fn list(&mut self, list: List) -> Value {
        self.heap.add_list(self.ast[list].iter().map(|&node| super::values::value_of(node)))
    }

    /// Appends the node's fields, in the order of its production.
    fn describe(&mut self, node: NodeId, parent: Option<NodeId>) -> Kind {
        macro_rules! is {
            ($kind:ident $(, $field:expr)*) => {{
                $(
                    let value = $field.into_value(self.heap);
                    self.fields.push(value);
                )*
                Kind::$kind
            }};
        }
        let (ast, modules) = (self.ast, self.modules);
        let used_file = || modules.import(node).and_then(|import| import.root);
        match (ast[node], parent.map(|parent| ast[parent])) {
            // With no `as`, the path of a `use` declares the module's name.
            (_, Some(Node::UseStandard { .. } | Node::UseFile { .. })) => {
                match parent.and_then(|parent| modules.import(parent)) {
                    Some(import) => is!(Identifier, self.spellings[import.name.index()]),
                    None => is!(Wildcard),
                }
            }
            (Node::Identifier(name), Some(Node::NamedType { module, .. }))
                if module == Some(node) =>
            {
                is!(ModuleName, self.spellings[name.index()])
            }
            (own, _) => match own {
                Node::File { futures, items } => is!(File, self.list(futures), self.list(items)),
                Node::Future { name } => is!(Future, name),
                Node::UseStandard { name: path, alias } | Node::UseFile { path, alias } => {
                    is!(Use, alias.unwrap_or(path), used_file())
                }
                Node::Var { names, ty, init } => is!(Var, self.list(names), ty, init),
                Node::Const { name, ty, init } => is!(Const, name, ty, init),
                Node::Struct { name, fields } => is!(Struct, name, self.list(fields)),
                Node::Field { name, ty } => is!(Field, name, ty),
                Node::Enum { name, members } => is!(Enum, name, self.list(members)),
                Node::EnumMember { name, value } => is!(EnumMember, name, value),
                Node::Device { name, base, ports } => is!(Device, name, base, self.list(ports)),
                Node::Port { name, ty } => is!(Port, name, ty),
                Node::Act { deep: _, name, parameters, result, body } => {
                    is!(Act, name, self.list(parameters), result, body)
                }
                Node::Parameter { name, ty } => is!(Parameter, name, ty),
                Node::Raw { names } => is!(Raw, self.list(names)),
                Node::RawName { target } => is!(RawName, target),
                Node::Elements { items } => is!(Elements, self.list(items)),
                Node::Fields { fields } => is!(Fields, self.list(fields)),
                Node::FieldInit { name, init } => is!(FieldInit, name, init),
                Node::Embed { .. } => is!(Embed, modules.embedded_length(node)),
                Node::PrimitiveType(keyword) => is!(PrimitiveType, primitive(keyword)),
                Node::NamedType { module, name } => is!(NamedType, module, name),
                Node::PointerType { target } => is!(PointerType, target),
                Node::ArrayType { length, element } => is!(ArrayType, length, element),
                Node::SliceType { element } => is!(SliceType, element),
                Node::ActType { parameters, result } => is!(ActType, self.list(parameters), result),
                Node::Block { body } => is!(Block, self.list(body)),
                Node::Assign { op: None, target, value } => is!(Assign, target, value),
                Node::Assign { op: Some(op), target, value } => is!(Update, target, op, value),
                Node::Evaluate { value } => is!(Evaluate, value),
                Node::If { test, then, otherwise } => is!(If, test, then, otherwise),
                Node::While { test, body } => is!(While, test, body),
                Node::DoWhile { body, test } => is!(DoWhile, body, test),
                Node::For { name, ty, range, body } => is!(For, name, ty, range, body),
                Node::Range { low, high, inclusive } => is!(Range, low, high, inclusive),
                Node::Match { value, arms, otherwise } => {
                    is!(Match, value, self.list(arms), otherwise)
                }
                Node::Arm { patterns, body } => is!(Arm, self.list(patterns), body),
                Node::Break => is!(Break),
                Node::Continue => is!(Continue),
                Node::Return { value } => is!(Return, value),
                Node::Assert { test, .. } => is!(Assert, test),
                Node::Integer(value) => is!(Integer, value),
                Node::Character(value) => is!(Character, i64::from(value)),
                Node::Boolean(value) => is!(Boolean, i64::from(value)),
                Node::String(bytes) => is!(String, ast[bytes].len() as i64),
                Node::Null => is!(Null),
                Node::Name(name) => is!(Name, self.spellings[name.index()]),
                Node::Sizeof { ty } => is!(Sizeof, ty),
                Node::Unary { op, operand } => is!(Unary, op, operand),
                Node::Binary { op, left, right } => is!(Binary, left, op, right),
                Node::Cast { value, ty } => is!(Cast, value, ty),
                Node::Call { callee, arguments } => is!(Call, callee, self.list(arguments)),
                Node::Index { base, index } => is!(Index, base, index),
                Node::Slice { base, range } => is!(Slice, base, range),
                Node::Conditional { test, then, otherwise } => {
                    is!(Conditional, test, then, otherwise)
                }
                Node::Member { base, name } => is!(Member, base, name),
                Node::Let { name, init, body } => is!(Let, name, init, body),
                Node::Identifier(name) => is!(Identifier, self.spellings[name.index()]),
                Node::Wildcard => is!(Wildcard),
                Node::Error { names } => is!(Error, self.list(names)),
            },
        }
    }
}
