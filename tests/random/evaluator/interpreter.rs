//! Runs a program by walking its tree. Every value carries its type, so no checker runs first.

use std::collections::BTreeMap;
use std::mem;

use super::memory::{Memory, Place};
use super::syntax::*;
use super::types::Type;
use super::unsupported;
use super::uxntal::Stack;
use super::values::{Operator, Value, binary, common_type};

/// The limit turns an endless loop into a failure. No random program comes near it.
const MOST_ITERATIONS: u32 = 1_000_000;

/// A `BTreeMap` is faster here than a `HashMap`, because a debug build hashes slowly.
type Scope<'a> = BTreeMap<&'a str, Place>;

/// A statement that leaves early gives one of these as its error, so that `?` passes it outward.
enum Jump {
    Break,
    Continue,
    Return,
}

struct Interpreter<'a> {
    acts: &'a [Act],
    /// The acts and the untyped constants, by name.
    constants: BTreeMap<&'a str, Value>,
    globals: Scope<'a>,
    /// The scopes of the running act, with the innermost last.
    locals: Vec<Scope<'a>>,
    /// Where the running act puts its result, if it has one.
    result: Option<Place>,
    memory: Memory,
    iterations: u32,
    output: Vec<u8>,
}

pub fn run(program: &Program, input: &[u8]) -> Vec<u8> {
    let mut interpreter = Interpreter {
        acts: &program.acts,
        constants: BTreeMap::new(),
        globals: Scope::new(),
        locals: Vec::new(),
        result: None,
        memory: Memory::new(&program.strings),
        iterations: 0,
        output: Vec::new(),
    };
    // The acts' addresses count from 1, because 0 is `null`.
    for (act, number) in program.acts.iter().zip(1..) {
        interpreter.constants.insert(&act.name, Value { ty: Type::Act, number });
    }
    for (name, expression) in &program.constants {
        let value = interpreter.evaluate(expression).convert(&Type::Exact);
        interpreter.constants.insert(name, value);
    }
    program.globals.iter().for_each(|declaration| interpreter.declare(declaration));
    interpreter.call(interpreter.read("main"), &[]);
    interpreter.deliver(input);
    interpreter.output
}

impl<'a> Interpreter<'a> {
    /// Runs the Console's vector for each byte, until the Console has no vector.
    fn deliver(&mut self, input: &[u8]) {
        let Some(console) = self.globals.get("Console").cloned() else { return };
        let mut input = input.iter();
        while let vector @ Value { number: 1.., .. } = self.memory.load(console.field("vector")) {
            // The language leaves it to the emulator whether the end of input is an event.
            let Some(&byte) = input.next() else { unsupported("a vector after the end of input") };
            self.memory.store(&console.field("read"), Value::exact(byte.into()));
            self.call(vector, &[]);
        }
    }

    fn call(&mut self, callee: Value, arguments: &[Expression]) -> Value {
        let act = &self.acts[callee.convert(&Type::Act).number as usize - 1];
        let result = (act.result != Type::Void).then(|| self.memory.allocate(&act.result));
        let arguments =
            Vec::from_iter(arguments.iter().zip(&act.parameters).map(|(argument, (_, ty))| {
                let value = self.evaluate_as(argument, Some(ty));
                self.memory.snapshot(value, ty)
            }));
        let parameters = act.parameters.iter().zip(arguments);
        match &act.body {
            Body::Block(body) => {
                let callers =
                    (mem::take(&mut self.locals), mem::replace(&mut self.result, result.clone()));
                let _ = self.in_scope(|this| {
                    parameters.for_each(|((name, ty), value)| this.define(name, ty, value));
                    this.block(body)
                });
                (self.locals, self.result) = callers;
                result.map_or(Value::VOID, |place| self.memory.load(place))
            }
            Body::Raw(code) => {
                let mut stack = Stack::default();
                parameters.for_each(|((_, ty), value)| stack.push(ty, value.convert(ty).number));
                stack.run(code, &mut self.memory, |_| unsupported("a name in a raw body"));
                Value::wrapped(act.result.clone(), stack.pop(&act.result))
            }
        }
    }

    fn in_scope(&mut self, body: impl FnOnce(&mut Self) -> Result<(), Jump>) -> Result<(), Jump> {
        let used = self.memory.bytes.len();
        self.locals.push(Scope::new());
        let outcome = body(self);
        self.locals.pop();
        self.memory.bytes.truncate(used);
        outcome
    }

    fn bind(&mut self, name: &'a str, place: Place) {
        self.locals.last_mut().unwrap_or(&mut self.globals).insert(name, place);
    }

    fn define(&mut self, name: &'a str, ty: &Type, value: Value) {
        let place = self.memory.allocate(ty);
        self.memory.store(&place, value);
        self.bind(name, place);
    }

    /// The name is bound last, because its scope starts at the end of the declaration.
    fn declare(&mut self, Declaration { name, ty, initialiser }: &'a Declaration) {
        let value = initialiser.as_ref().map(|it| self.evaluate_as(it, ty.as_ref()));
        let ty = ty.clone().or(value.as_ref().map(|it| it.ty.clone()));
        let place = self
            .memory
            .allocate(&ty.unwrap_or_else(|| unsupported(format!("`{name}` without a type"))));
        value.into_iter().for_each(|value| self.memory.store(&place, value));
        self.bind(name, place);
    }

    fn block(&mut self, block: &'a Block) -> Result<(), Jump> {
        self.in_scope(|this| block.iter().try_for_each(|statement| this.execute(statement)))
    }

    fn execute(&mut self, statement: &'a Statement) -> Result<(), Jump> {
        match statement {
            Statement::Declare(declaration) => self.declare(declaration),
            Statement::Assign(left, operator, right) => self.assign(left, *operator, right),
            Statement::Call(call) => drop(self.evaluate(call)),
            Statement::Print(arguments) => {
                arguments.iter().for_each(|(format, argument)| self.print(format, argument));
            }
            Statement::If { arms, otherwise } => {
                let arm = arms.iter().find(|(condition, _)| self.is_true(condition));
                self.block(arm.map_or(otherwise, |(_, body)| body))?;
            }
            Statement::Match { value, arms, otherwise } => {
                let Value { ty, number } = self.evaluate(value);
                if ty.is_untyped() {
                    unsupported("a `match` on an untyped value");
                }
                let arm =
                    arms.iter().find(|(ranges, _)| ranges.iter().any(|it| it.contains(&number)));
                self.block(arm.map_or(otherwise, |(_, body)| body))?;
            }
            Statement::While(test, body) => while self.is_true(test) && self.iterate(body)? {},
            Statement::DoWhile(body, test) => while self.iterate(body)? && self.is_true(test) {},
            Statement::For { counter, ty, range, body } => self.count(counter, ty, range, body)?,
            Statement::Break => return Err(Jump::Break),
            Statement::Continue => return Err(Jump::Continue),
            Statement::Return(value) => {
                if let (Some(value), Some(place)) = (value, self.result.clone()) {
                    let value = self.evaluate_as(value, Some(&place.ty));
                    self.memory.store(&place, value);
                }
                return Err(Jump::Return);
            }
            Statement::ForEach(name, sequence, body) => self.visit(name, sequence, body)?,
            Statement::Block(block) => self.block(block)?,
            Statement::Raw(code) => {
                let address_of = |name: &str| match lookup(&self.globals, &self.locals, name) {
                    Some(place) => place.address,
                    None => unsupported(format!("`{name}` in a raw block")),
                };
                Stack::default().run(code, &mut self.memory, address_of);
            }
        }
        Ok(())
    }

    /// The right side comes first, then the place, and only then is the old value read.
    fn assign(&mut self, left: &Expression, operator: Option<Operator>, right: &Expression) {
        let mut value = self.evaluate_as(right, self.type_of(left).as_ref());
        let place = self.place(left);
        if let Some(operator) = operator {
            value = binary(self.memory.load(place.clone()), operator, value);
        }
        self.memory.store(&place, value);
    }

    /// Runs a loop's body once, and says whether the loop goes on.
    fn iterate(&mut self, body: &'a Block) -> Result<bool, Jump> {
        self.iterations += 1;
        assert!(self.iterations <= MOST_ITERATIONS, "the program seems to loop for ever");
        match self.block(body) {
            Ok(()) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(jump) => Err(jump),
        }
    }

    fn count(
        &mut self,
        counter: &'a str,
        ty: &Option<Type>,
        range: &Range,
        body: &'a Block,
    ) -> Result<(), Jump> {
        let (start, end) = (self.evaluate(&range.start), self.evaluate(&range.end));
        let ty = match (ty, &start.ty, &end.ty) {
            (Some(ty), ..) => ty.clone(),
            (None, Type::Exact, Type::Exact) => Type::U16,
            _ => common_type(&start, &end),
        };
        let (start, end) = (start.convert(&ty).number, end.convert(&ty).number);
        self.in_scope(|this| {
            let place = this.memory.allocate(&ty);
            this.bind(counter, place.clone());
            for number in start..end + i64::from(range.is_inclusive) {
                this.memory.store(&place, Value::exact(number));
                if !this.iterate(body)? {
                    break;
                }
            }
            Ok(())
        })
    }

    /// Each element is copied when its turn comes.
    fn visit(&mut self, name: &'a str, sequence: &Expression, body: &'a Block) -> Result<(), Jump> {
        let (ty, address, length) = self.evaluate(sequence).elements();
        self.in_scope(|this| {
            let place = this.memory.allocate(&ty);
            this.bind(name, place.clone());
            for index in 0..length.unwrap_or_else(|| unsupported("a `for` on a pointer")) {
                let element = this
                    .memory
                    .load(Place { ty: ty.clone(), address: address + index * ty.size() });
                this.memory.store(&place, element);
                if !this.iterate(body)? {
                    break;
                }
            }
            Ok(())
        })
    }

    fn print(&mut self, format: &Format, argument: &Expression) {
        let value = self.evaluate(argument);
        let number = value.number;
        let bytes = match (format, &value.ty) {
            (Format::Chr, _) => vec![value.convert(&Type::U8).number as u8],
            (Format::Hex, Type::U8 | Type::I8) => format!("{:02x}", number as u8).into(),
            (Format::Hex, Type::U16 | Type::I16) => format!("{:04x}", number as u16).into(),
            (Format::Hex, Type::U32 | Type::I32) => format!("{:08x}", number as u32).into(),
            (Format::Hex, ty) => unsupported(format!("`hex` of {ty:?}")),
            (Format::Plain, Type::Bool) => (number == 1).to_string().into(),
            (Format::Plain, Type::Enum(members)) => {
                members.iter().find(|it| it.1 == number).unwrap().0.clone().into()
            }
            (Format::Plain, Type::Slice(_)) => {
                self.memory.bytes[number as usize >> 16..][..number as u16 as usize].into()
            }
            (Format::Plain, Type::Pointer(_) | Type::Array(..) | Type::Text(_)) => {
                self.memory.string(value.convert(&Type::Pointer(Type::U8.into())).number).into()
            }
            (Format::Plain, _) => value.integer().to_string().into(),
        };
        self.output.extend(bytes);
    }

    fn is_true(&mut self, condition: &Expression) -> bool {
        self.evaluate(condition).convert(&Type::Bool).number == 1
    }

    /// Rust evaluates operands and arguments from left to right, which is also UBL's order.
    fn evaluate(&mut self, expression: &Expression) -> Value {
        match expression {
            Expression::Literal(value) => value.clone(),
            Expression::Name(name) => self.read(name),
            Expression::Len(operand) => match self.evaluate(operand) {
                Value { ty: Type::Array(_, length), .. } => Value::exact(length),
                Value { ty: Type::Slice(_), number } => Value::wrapped(Type::U16, number),
                value => unsupported(format!("`len` of {value:?}")),
            },
            Expression::Compound(_) | Expression::Conditional(_) => {
                self.evaluate_as(expression, None)
            }
            Expression::Slice(base, range) => {
                let (element, address, length) = self.evaluate(base).elements();
                let start = self.evaluate(&range.start).integer();
                let end = self.evaluate(&range.end).integer() + i64::from(range.is_inclusive);
                assert!(
                    0 <= start && start <= end && end <= length.unwrap_or(end),
                    "no slice {start}..{end}"
                );
                Value::slice(element.clone(), address + start * element.size(), end - start)
            }
            Expression::Negate(operand) => self.evaluate(operand).negate(),
            Expression::Complement(operand) => self.evaluate(operand).complement(),
            Expression::Not(operand) => Value::bool(!self.is_true(operand)),
            Expression::AddressOf(operand) => {
                let Place { ty, address } = self.place(operand);
                Value::wrapped(Type::Pointer(ty.into()), address)
            }
            Expression::Cast(operand, ty) => self.evaluate(operand).cast(ty),
            Expression::Binary(left, operator, right) => match operator {
                Operator::And => Value::bool(self.is_true(left) && self.is_true(right)),
                Operator::Or => Value::bool(self.is_true(left) || self.is_true(right)),
                _ => binary(self.evaluate(left), *operator, self.evaluate(right)),
            },
            Expression::Call(callee, arguments) => {
                let callee = self.evaluate(callee);
                self.call(callee, arguments)
            }
            Expression::Dereference(_) | Expression::Index(..) | Expression::Field(..) => {
                let place = self.place(expression);
                self.memory.load(place)
            }
        }
    }

    /// Evaluates a value for a destination, whose type says whether an array is copied or becomes
    /// an address.
    fn evaluate_as(&mut self, expression: &Expression, ty: Option<&Type>) -> Value {
        let copy = |this: &mut Self, part, ty: Option<&Type>| {
            let value = this.evaluate_as(part, ty);
            match ty {
                Some(ty) => this.memory.snapshot(value, ty),
                None => value,
            }
        };
        match (expression, ty) {
            (Expression::Conditional(parts), _) => {
                let arm = if self.is_true(&parts[0]) { &parts[1] } else { &parts[2] };
                copy(self, arm, ty.filter(|it| it.is_aggregate()))
            }
            (Expression::Compound(parts), Some(whole)) => {
                let parts = parts.iter().map(|(name, part)| {
                    let ty = match (name, whole) {
                        (Some(name), _) => whole.field(name).1,
                        (None, Type::Array(element, _)) => element,
                        _ => unsupported(format!("elements for {whole:?}")),
                    };
                    (name.clone(), copy(self, part, Some(ty)))
                });
                Value { ty: Type::Compound(parts.collect()), number: 0 }
            }
            (Expression::Compound(_), None) => unsupported("a list without a destination"),
            _ => self.evaluate(expression),
        }
    }

    /// Returns the type of a place without evaluating it.
    fn type_of(&self, place: &Expression) -> Option<Type> {
        let inner = |ty| match ty {
            Type::Pointer(inner) | Type::Array(inner, _) | Type::Slice(inner) => {
                Type::clone(&inner)
            }
            ty => ty,
        };
        match place {
            Expression::Name(name) => Some(self.read(name).ty),
            Expression::Dereference(base) | Expression::Index(base, _) => {
                self.type_of(base).map(inner)
            }
            Expression::Field(base, name) => Some(inner(self.type_of(base)?).field(name).1.clone()),
            Expression::Binary(pointer, ..) => self.type_of(pointer),
            _ => None,
        }
    }

    fn read(&self, name: &str) -> Value {
        match lookup(&self.globals, &self.locals, name) {
            Some(place) => self.memory.load(place),
            None => match self.constants.get(name) {
                Some(value) => value.clone(),
                None => unsupported(format!("the name `{name}`")),
            },
        }
    }

    fn place(&mut self, expression: &Expression) -> Place {
        match expression {
            Expression::Name(name) => lookup(&self.globals, &self.locals, name)
                .unwrap_or_else(|| unsupported(format!("`{name}` as a place"))),
            Expression::Dereference(pointer) => target(self.evaluate(pointer)),
            Expression::Field(base, name) => target(self.evaluate(base)).field(name),
            Expression::Index(base, index) => {
                let ((ty, address, length), index) =
                    (self.evaluate(base).elements(), self.evaluate(index).integer());
                assert!(
                    length.is_none_or(|it| (0..it).contains(&index)),
                    "there is no element {index}"
                );
                Place { address: Type::U16.wrap(address + index * ty.size()), ty }
            }
            _ => unsupported("a value as a place"),
        }
    }
}

fn lookup(globals: &Scope, locals: &[Scope], name: &str) -> Option<Place> {
    locals.iter().rev().chain([globals]).find_map(|scope| scope.get(name)).cloned()
}

/// Returns the place that a pointer points to, or the place where an aggregate lies.
fn target(Value { ty, number: address }: Value) -> Place {
    match ty {
        Type::Pointer(target) => Place { ty: Type::clone(&target), address },
        _ if ty.is_aggregate() => Place { ty, address },
        _ => unsupported(format!("{ty:?} as a pointer")),
    }
}
