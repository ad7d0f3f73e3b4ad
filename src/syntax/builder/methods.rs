//! The node builder's methods, which are all that a reduce action may call.
//!
//! Types such as `Expression` and `Statement` are aliases of `Tree` or `Token`, so Rust does not
//! distinguish them. `signature.rs` defines them as *sorts*, which `--grammar` does check.

use super::signature::*;
use super::{ActionValue, Builder, Skipped, Tree, Trees};
use crate::syntax::ast::{Node, NodeId, Op, Prefix, Primitive};
use crate::syntax::literal;
use crate::syntax::token::{Kind, Token};

methods! {
    // Lists.

    fn empty(&self) -> Vec<Tree> {
        Vec::new()
    }

    fn one(&self, first: Tree) -> NonEmpty<Tree> {
        // With room for a few more, most lists are allocated only once.
        self.push(Vec::with_capacity(4), first)
    }

    fn push(&self, list: Vec<Tree>, next: Tree) -> NonEmpty<Tree> {
        let mut list = list;
        list.push(next);
        list
    }

    /// Used by right-recursive rules.
    fn prepend(&self, first: Tree, list: Vec<Tree>) -> NonEmpty<Tree> {
        let mut list = list;
        list.insert(0, first);
        list
    }

    // Files and items.

    fn file(&self, futures: Vec<Future>, items: Vec<Item>) -> File {
        let whole = Token::new(Kind::Broken, 0..self.text.len());
        self.node([whole], Node::File { futures: self.list(futures), items: self.list(items) })
    }

    fn future(&self, keyword: Token, name: Identifier, end: Token) -> Future {
        self.node([keyword, end], Node::Future { name: name.0 })
    }

    fn use_standard(&self, keyword: Token, name: Identifier, end: Token) -> Item {
        self.node([keyword, end], Node::UseStandard { name: name.0, alias: None })
    }

    fn use_standard_as(&self, keyword: Token, name: Identifier, alias: Identifier, end: Token) -> Item {
        self.node([keyword, end], Node::UseStandard { name: name.0, alias: Some(alias.0) })
    }

    fn use_file(&self, keyword: Token, path: Text, alias: Option<Identifier>, end: Token) -> Item {
        self.node([keyword, end], Node::UseFile { path: path.0, alias: id(alias) })
    }

    fn structure(
        &self, keyword: Token, name: Identifier, fields: NonEmpty<Field>, close: Token,
    ) -> Item {
        self.node([keyword, close], Node::Struct { name: name.0, fields: self.list(fields) })
    }

    fn field(&self, name: Identifier, ty: Type) -> Field {
        self.node([], Node::Field { name: name.0, ty: ty.0 })
    }

    fn enumeration(
        &self, keyword: Token, name: Identifier, members: NonEmpty<EnumMember>, close: Token,
    ) -> Item {
        self.node([keyword, close], Node::Enum { name: name.0, members: self.list(members) })
    }

    fn enum_member(&self, name: Identifier, value: Option<Expression>) -> EnumMember {
        self.node([], Node::EnumMember { name: name.0, value: id(value) })
    }

    fn device(
        &self,
        keyword: Token,
        name: Identifier,
        base: Expression,
        ports: NonEmpty<Port>,
        close: Token,
    ) -> Item {
        let ports = self.list(ports);
        self.node([keyword, close], Node::Device { name: name.0, base: base.0, ports })
    }

    fn port(&self, name: Binding, ty: Type) -> Port {
        self.node([], Node::Port { name: name.0, ty: ty.0 })
    }

    fn act(
        &self,
        keyword: Token,
        deep: bool,
        name: Identifier,
        parameters: Vec<Parameter>,
        result: Option<Outcome>,
        body: Body,
    ) -> Item {
        let (parameters, result) = (self.list(parameters), id(result));
        self.node([keyword], Node::Act { deep, name: name.0, parameters, result, body: body.0 })
    }

    fn parameter(&self, name: Identifier, ty: Type) -> Parameter {
        self.node([], Node::Parameter { name: name.0, ty: ty.0 })
    }

    // Declarations.

    fn variable(
        &self, keyword: Token, name: Identifier, ty: Option<Type>, init: Initialiser, end: Token,
    ) -> Declaration {
        let names = self.list([name]);
        self.node([keyword, end], Node::Var { names, ty: id(ty), init: Some(init.0) })
    }

    /// Declares variables that have no initialiser.
    fn variables(
        &self, keyword: Token, names: NonEmpty<Identifier>, ty: Type, end: Token,
    ) -> Declaration {
        self.node([keyword, end], Node::Var { names: self.list(names), ty: Some(ty.0), init: None })
    }

    fn constant(
        &self, keyword: Token, name: Identifier, ty: Option<Type>, init: Initialiser, end: Token,
    ) -> Declaration {
        self.node([keyword, end], Node::Const { name: name.0, ty: id(ty), init: init.0 })
    }

    fn elements(&self, open: Token, items: Vec<Initialiser>, close: Token) -> Initialiser {
        self.node([open, close], Node::Elements { items: self.list(items) })
    }

    fn fields(&self, open: Token, fields: Vec<FieldInit>, close: Token) -> Initialiser {
        self.node([open, close], Node::Fields { fields: self.list(fields) })
    }

    fn field_init(&self, name: Identifier, init: Initialiser) -> FieldInit {
        self.node([], Node::FieldInit { name: name.0, init: init.0 })
    }

    fn embed(&self, keyword: Token, path: Text) -> Initialiser {
        self.node([keyword], Node::Embed { path: path.0 })
    }

    // Types.

    fn u8_type(&self, keyword: Token) -> Type {
        self.node([keyword], Node::PrimitiveType(Primitive::U8))
    }

    fn u16_type(&self, keyword: Token) -> Type {
        self.node([keyword], Node::PrimitiveType(Primitive::U16))
    }

    fn u32_type(&self, keyword: Token) -> Type {
        self.node([keyword], Node::PrimitiveType(Primitive::U32))
    }

    fn i8_type(&self, keyword: Token) -> Type {
        self.node([keyword], Node::PrimitiveType(Primitive::I8))
    }

    fn i16_type(&self, keyword: Token) -> Type {
        self.node([keyword], Node::PrimitiveType(Primitive::I16))
    }

    fn i32_type(&self, keyword: Token) -> Type {
        self.node([keyword], Node::PrimitiveType(Primitive::I32))
    }

    fn never_type(&self, bang: Token) -> Outcome {
        self.node([bang], Node::PrimitiveType(Primitive::Never))
    }

    fn bool_type(&self, keyword: Token) -> Type {
        self.node([keyword], Node::PrimitiveType(Primitive::Bool))
    }

    fn named_type(&self, module: Option<Identifier>, name: Identifier) -> Type {
        self.node([], Node::NamedType { module: id(module), name: name.0 })
    }

    fn pointer_type(&self, star: Token, target: Type) -> Type {
        self.node([star], Node::PointerType { target: target.0 })
    }

    fn array_type(&self, open: Token, length: Option<Expression>, element: Type) -> Type {
        self.node([open], Node::ArrayType { length: id(length), element: element.0 })
    }

    fn slice_type(&self, open: Token, element: Type) -> Type {
        self.node([open], Node::SliceType { element: element.0 })
    }

    fn act_type(
        &self, keyword: Token, parameters: Vec<Type>, close: Token, result: Option<Outcome>,
    ) -> Type {
        let parameters = self.list(parameters);
        self.node([keyword, close], Node::ActType { parameters, result: id(result) })
    }

    // Statements.

    fn block(&self, open: Token, body: Vec<Statement>, close: Token) -> Block {
        self.node([open, close], Node::Block { body: self.list(body) })
    }

    fn assign(&self, target: Expression, value: Initialiser, end: Token) -> Statement {
        self.node([end], Node::Assign { op: None, target: target.0, value: value.0 })
    }

    fn compound_assign(
        &self, op: Arithmetic, target: Expression, value: Expression, end: Token,
    ) -> Statement {
        self.node([end], Node::Assign { op: Some(op), target: target.0, value: value.0 })
    }

    fn evaluate(&self, value: Expression, end: Token) -> Statement {
        self.node([end], Node::Evaluate { value: value.0 })
    }

    fn if_else(
        &self, keyword: Token, test: Expression, then: Statement, otherwise: Option<Statement>,
    ) -> Statement {
        let (then, otherwise) = (self.scoped(then), otherwise.map(|it| self.scoped(it)));
        self.node([keyword], Node::If { test: test.0, then, otherwise })
    }

    fn while_loop(&self, keyword: Token, test: Expression, body: Statement) -> Statement {
        self.node([keyword], Node::While { test: test.0, body: self.scoped(body) })
    }

    fn do_while(&self, keyword: Token, body: Statement, test: Expression, end: Token) -> Statement {
        self.node([keyword, end], Node::DoWhile { body: self.scoped(body), test: test.0 })
    }

    fn for_loop(
        &self, keyword: Token, name: Binding, ty: Option<Type>, range: Pattern, body: Statement,
    ) -> Statement {
        let body = self.scoped(body);
        self.node([keyword], Node::For { name: name.0, ty: id(ty), range: range.0, body })
    }

    fn range(&self, low: Expression, high: Expression, inclusive: bool) -> Range {
        self.node([], Node::Range { low: low.0, high: high.0, inclusive })
    }

    fn match_arms(
        &self,
        keyword: Token,
        value: Expression,
        arms: Vec<Arm>,
        otherwise: Option<Statement>,
        close: Token,
    ) -> Statement {
        let (arms, otherwise) = (self.list(arms), otherwise.map(|it| self.scoped(it)));
        self.node([keyword, close], Node::Match { value: value.0, arms, otherwise })
    }

    fn arm(&self, patterns: NonEmpty<Pattern>, body: Statement) -> Arm {
        self.node([], Node::Arm { patterns: self.list(patterns), body: self.scoped(body) })
    }

    fn break_loop(&self, keyword: Token, end: Token) -> Statement {
        self.node([keyword, end], Node::Break)
    }

    fn continue_loop(&self, keyword: Token, end: Token) -> Statement {
        self.node([keyword, end], Node::Continue)
    }

    fn return_from(&self, keyword: Token, value: Option<Initialiser>, end: Token) -> Statement {
        self.node([keyword, end], Node::Return { value: id(value) })
    }

    fn assert(
        &self, keyword: Token, test: Expression, message: Option<Text>, end: Token,
    ) -> Statement {
        self.node([keyword, end], Node::Assert { test: test.0, message: id(message) })
    }

    // Expressions.

    fn binary(&self, op: Op, left: Expression, right: Expression) -> Expression {
        self.node([], Node::Binary { op, left: left.0, right: right.0 })
    }

    fn unary(&self, op: Prefix, sign: Token, operand: Expression) -> Expression {
        self.node([sign], Node::Unary { op, operand: operand.0 })
    }

    fn cast(&self, value: Expression, ty: Type) -> Expression {
        self.node([], Node::Cast { value: value.0, ty: ty.0 })
    }

    fn call(&self, callee: Expression, arguments: Vec<Initialiser>, close: Token) -> Expression {
        self.node([close], Node::Call { callee: callee.0, arguments: self.list(arguments) })
    }

    fn index(&self, base: Expression, index: Expression, close: Token) -> Expression {
        self.node([close], Node::Index { base: base.0, index: index.0 })
    }

    fn slice(&self, base: Expression, range: Range, close: Token) -> Expression {
        self.node([close], Node::Slice { base: base.0, range: range.0 })
    }

    fn conditional(
        &self, keyword: Token, test: Expression, then: Initialiser, otherwise: Initialiser, close: Token,
    ) -> Expression {
        self.node([keyword, close], Node::Conditional { test: test.0, then: then.0, otherwise: otherwise.0 })
    }

    fn chained_conditional(
        &self, keyword: Token, test: Expression, then: Initialiser, rest: Expression,
    ) -> Expression {
        self.conditional(keyword, test, then, rest, keyword)
    }

    fn member(&self, base: Expression, name: Identifier) -> Expression {
        self.node([], Node::Member { base: base.0, name: name.0 })
    }

    fn size_of(&self, keyword: Token, ty: Type, close: Token) -> Expression {
        self.node([keyword, close], Node::Sizeof { ty: ty.0 })
    }

    /// Makes no node: the shape of the tree already says how things group.
    fn parentheses(&self, open: Token, inner: Expression, close: Token) -> Expression {
        self.ast.borrow_mut().note_parentheses(inner.0, self.span(open).hull(self.span(close)));
        inner
    }

    // Temporaries, which let a new construct use an operand twice. Each has a number.

    /// An expression that evaluates `value` once, and then `body`.
    fn let_expression(&self, place: Token, number: i64, value: Expression, body: Expression) -> Expression {
        let name = self.declared_temporary(place, number);
        self.node([], Node::Let { name: name.0, init: value.0, body: body.0 })
    }

    /// A block that declares a variable with this `value`, and then runs `body`.
    fn let_statement(&self, place: Token, number: i64, value: Expression, body: Vec<Statement>) -> Block {
        let declaration = self.variable(place, self.declared_temporary(place, number), None, value, place);
        self.block(place, self.prepend(declaration, body), place)
    }

    fn temporary(&self, place: Token, number: i64) -> Expression {
        let name = self.ast.borrow_mut().temporary(number);
        self.node([place], Node::Name(name))
    }

    // Leaves.

    fn integer(&self, digits: INTEGER) -> Expression {
        match literal::integer(&self.text[digits.range()]) {
            Ok(value) => self.node([digits], Node::Integer(value)),
            Err(_) => self.invalid(digits),
        }
    }

    /// A number that is not written in the program, such as the 1 of an `i++`.
    fn number(&self, place: Token, value: i64) -> Expression {
        self.node([place], Node::Integer(value))
    }

    fn character(&self, quoted: CHARACTER) -> Expression {
        match self.unquoted(quoted).next() {
            Some(byte) => self.node([quoted], Node::Character(byte)),
            None => self.invalid(quoted),
        }
    }

    fn string(&self, quoted: STRING) -> Text {
        let bytes = self.ast.borrow_mut().add_bytes(self.unquoted(quoted).collect());
        self.node([quoted], Node::String(bytes))
    }

    fn boolean(&self, keyword: Token, value: bool) -> Expression {
        self.node([keyword], Node::Boolean(value))
    }

    fn null(&self, keyword: Token) -> Expression {
        self.node([keyword], Node::Null)
    }

    /// A name as an expression.
    fn name(&self, word: Word) -> Expression {
        self.named(word, &self.text[word.range()])
    }

    /// A name that is not written in the program, such as that of an act which an operator calls.
    fn named(&self, place: Token, spelling: Str) -> Expression {
        let name = self.ast.borrow_mut().intern(spelling);
        self.node([place], Node::Name(name))
    }

    /// A name that is being declared or selected.
    fn identifier(&self, word: Word) -> Identifier {
        let name = self.ast.borrow_mut().intern(&self.text[word.range()]);
        self.node([word], Node::Identifier(name))
    }

    fn wildcard(&self, underscore: Token) -> Binding {
        self.node([underscore], Node::Wildcard)
    }

    fn raw(&self, uxntal: RAW) -> Raw {
        let words = literal::backquoted_words(self.text, uxntal.range());
        let names = words.map(|word| self.raw_name(Token::new(Kind::Name, word)));
        let names: Trees = names.collect();
        self.node([uxntal], Node::Raw { names: self.list(names) })
    }

    // Errors.

    fn invalid(&self, text: INVALID) -> Invalid {
        self.error([text], std::iter::empty())
    }

    /// Builds the error node for a statement or item that ends at `end`. The node lists the skipped
    /// names, because the statement may have declared them.
    fn mistake(&self, skipped: Skipped, end: Token) -> Mistake {
        let tokens = skipped.dropped_tokens.iter().map(|&(_, token, _)| token);
        let first = tokens.clone().next().unwrap_or(end);
        self.error([first, end], tokens.filter(|token| token.kind == Kind::Name))
    }
}

fn id(tree: Option<Tree>) -> Option<NodeId> {
    tree.map(|tree| tree.0)
}
