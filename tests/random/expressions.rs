//! Random expressions. `depth` says how far they may still nest.

use crate::generator::{Act, Generator, HANDLERS, Variable};
use crate::types::{Int, KEY, MEMBERS, MODE, POINTERS, SLICE_LENGTH, Type};

pub const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

impl Generator {
    /// Anything that can be passed or assigned to a `ty`.
    pub fn value(&mut self, ty: Type, depth: usize) -> String {
        match ty {
            Type::Int(int) => self.operand(int, depth),
            Type::Bool if self.one_in(8) => self.constant(ty),
            Type::Bool => self.condition(depth),
            Type::Enum(_) => self.member(ty, depth),
            Type::Handler if self.one_in(2) => self.constant(ty),
            Type::Pointer(_) | Type::Slice(_) => self.address(ty, self.variables.len(), depth),
            _ => self.source(ty, depth),
        }
    }

    /// The first value of a global.
    pub fn constant(&mut self, ty: Type) -> String {
        match ty {
            Type::Int(int) => self.literal(int).to_string(),
            Type::Bool => self.random.bool().to_string(),
            Type::Enum(name) => format!("{name}.{}", self.pick(&MEMBERS)),
            Type::Handler => format!("f{}", self.random.usize(..HANDLERS)),
            Type::Pointer(&target) => format!("&{}", self.global(|it| it == target).name),
            Type::Slice(element) => {
                let array = self.global(|it| matches!(it, Type::Array(e, _) if e == element));
                format!("&{}[0]", array.name)
            }
            _ => self.initialiser(ty, &mut Generator::constant),
        }
    }

    fn global(&self, wanted: impl Fn(Type) -> bool) -> &Variable {
        self.variables.iter().find(|variable| wanted(variable.ty)).unwrap()
    }

    /// `[…]` or `{…}`, with some parts left out and fields in any order.
    pub fn initialiser(
        &mut self,
        ty: Type,
        part: &mut dyn FnMut(&mut Self, Type) -> String,
    ) -> String {
        if let Type::Array(&element, length) = ty {
            let count = if self.one_in(3) { self.random.usize(..length) } else { length };
            let elements: Vec<String> = (0..count).map(|_| part(self, element)).collect();
            return format!("[{}]", elements.join(", "));
        }
        let mut fields = ty.fields().to_vec();
        self.random.shuffle(&mut fields);
        fields.truncate(fields.len() - self.random.usize(..2));
        let fields = fields.into_iter().map(|(name, ty)| format!("{name}: {}", part(self, ty)));
        format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
    }

    /// Favours the values at which optimisations begin and end.
    pub fn literal(&mut self, int: Int) -> i32 {
        let (low, high) = int.values().into_inner();
        let value = match self.random.u8(..8) {
            0 => self.pick(&[low, low + 1, high - 1, high]),
            1 => (1 << self.random.u8(..16)) - self.random.i32(0..2),
            2 => self.pick(&[0, 1, -1, 2, 127, 128, 255, 256]),
            3..6 => self.random.i32(-4..12),
            _ => self.random.i32(low..=high),
        };
        (value - low).rem_euclid(high - low + 1) + low
    }

    /// An integer that may be untyped or constant, for a context that expects `int`.
    pub fn operand(&mut self, int: Int, depth: usize) -> String {
        match self.random.u8(..24) {
            0..5 => self.literal(int).to_string(),
            5 => self.pick(&["SEVEN", "'a'", "(300 - 200)", "sizeof(Record)", "len(TEXT)"]).into(),
            6 => format!("~{}", self.random.u8(..16)),
            7 => format!("({} as {int})", self.random.u32(..70_000)),
            8 if depth > 0 => format!("(1 << {})", self.unsigned(depth - 1)),
            _ => self.integer(int, depth),
        }
    }

    /// An integer that has the type `int` by itself and is not constant, so that it can be a
    /// divisor or a shift count whatever its value.
    pub fn integer(&mut self, int: Int, depth: usize) -> String {
        let ty = Type::Int(int);
        let Some(inner) = depth.checked_sub(1) else { return self.source(ty, 0) };
        match self.random.u8(..24) {
            0..9 => {
                let (operator, right) = self.operation(int, inner);
                format!("({} {operator} {right})", self.integer(int, inner))
            }
            9 | 10 => {
                let operator = self.pick(&["+", "-", "-", "*", "/", "%", "&", "|", "^"]);
                format!("({} {operator} {})", self.operand(int, inner), self.integer(int, inner))
            }
            11 => format!("({}{})", self.pick(&["-", "~"]), self.integer(int, inner)),
            12..15 => {
                let from = self.pick(&Int::ALL);
                format!("({} as {int})", self.integer(from, inner))
            }
            15 => format!("({} as {int})", self.condition(inner)),
            16 => match self.random.u8(..3) {
                0 => format!("(swap({}) as {int})", self.operand(Int::U16, inner)),
                1 => format!(
                    "({}[{}] as {int})",
                    self.pick(&["TEXT", "\"0123456789\""]),
                    self.index(8, depth)
                ),
                _ => {
                    let from = self.pick(&[MODE, KEY]);
                    format!("({} as {int})", self.source(from, inner))
                }
            },
            17..21 => match self.call(inner, |result| matches!(result, Some(Type::Int(_)))) {
                Some((call, result)) if result == Some(ty) => call,
                Some((call, _)) => format!("({call} as {int})"),
                None => self.source(ty, inner),
            },
            _ => self.source(ty, depth),
        }
    }

    /// A binary operator, and a right operand that suits it.
    pub fn operation(&mut self, int: Int, depth: usize) -> (&'static str, String) {
        let operator =
            self.pick(&["+", "+", "+", "-", "-", "*", "/", "%", "&", "|", "^", "^", "<<", ">>"]);
        let right = match operator {
            "<<" | ">>" if self.one_in(3) => self.unsigned(depth),
            "<<" | ">>" => self.pick(&[0, 1, 1, 2, 3, 4, 7, 8, 9, 15]).to_string(),
            "/" | "%" if self.one_in(2) => self.integer(int, depth),
            "/" | "%" => Some(self.literal(int)).filter(|&it| it != 0).unwrap_or(3).to_string(),
            _ => self.operand(int, depth),
        };
        (operator, right)
    }

    fn unsigned(&mut self, depth: usize) -> String {
        let int = self.pick(&Int::UNSIGNED);
        self.integer(int, depth)
    }

    pub fn condition(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        let (comparison, int) = (self.pick(&COMPARISONS), self.pick(&Int::ALL));
        match self.random.u8(..16) {
            0..4 if depth > 0 => {
                let operator = self.pick(&["&&", "&&", "||", "||", "==", "!="]);
                format!("({} {operator} {})", self.condition(inner), self.condition(inner))
            }
            4 if depth > 0 => format!("!{}", self.condition(inner)),
            5 => self.source(Type::Bool, inner),
            6 => {
                let ty = self.pick(&[MODE, KEY]);
                format!("({} {comparison} {})", self.source(ty, inner), self.member(ty, inner))
            }
            7 if depth > 0 => {
                let ty = self.pick(&POINTERS[..6]);
                format!("({} == {})", self.source(ty, 0), self.value(ty, inner))
            }
            8 if depth > 0 => match self.call(inner, |result| result == Some(Type::Bool)) {
                Some((call, _)) => call,
                None => self.source(Type::Bool, inner),
            },
            9 => format!("({} & {} == 0)", self.integer(int, inner), 1 << self.random.u8(..4)),
            10 => {
                format!("({} {comparison} {})", self.operand(int, inner), self.integer(int, inner))
            }
            _ => {
                format!("({} {comparison} {})", self.integer(int, inner), self.operand(int, inner))
            }
        }
    }

    fn member(&mut self, ty: Type, depth: usize) -> String {
        match self.random.u8(..3) {
            0 if ty == MODE => {
                format!("(({} % 4) as Mode)", self.unsigned(depth.saturating_sub(1)))
            }
            1 => self.source(ty, depth),
            _ => self.constant(ty),
        }
    }

    /// A call of an act whose result is `wanted`, if one can be afforded, and that result.
    pub fn call(
        &mut self,
        depth: usize,
        wanted: fn(Option<Type>) -> bool,
    ) -> Option<(String, Option<Type>)> {
        let acts: Vec<Act> = self.acts.iter().filter(|act| wanted(act.result)).cloned().collect();
        let act = self.random.choice(acts)?;
        let handlers = self.acts.get(..HANDLERS).unwrap_or_default().to_vec();
        if handlers.iter().any(|handler| handler.name == act.name) && self.one_in(3) {
            let name = self.source(Type::Handler, 0);
            let is_affordable = handlers.iter().all(|handler| self.afford_call(handler));
            let act = Act { name, ..act };
            return is_affordable.then(|| (self.call_of(&act, depth), act.result));
        }
        self.afford_call(&act).then(|| (self.call_of(&act, depth), act.result))
    }

    pub fn call_of(&mut self, act: &Act, depth: usize) -> String {
        let mut arguments: Vec<String> = act.fuel.iter().map(usize::to_string).collect();
        arguments.extend(act.parameters.iter().map(|&ty| self.value(ty, depth.min(1))));
        format!("{}({})", act.name, arguments.join(", "))
    }

    /// A pointer that stays good for as long as the first `visible` variables do.
    pub fn address(&mut self, ty: Type, visible: usize, depth: usize) -> String {
        let copies = self.variables[..visible].iter().any(|variable| variable.ty == ty);
        match ty {
            Type::Pointer(&target) if !copies || !self.one_in(4) => {
                format!("&{}", self.place(&|it| it == target, true, visible, depth).0)
            }
            Type::Slice(element) if !copies || !self.one_in(4) => {
                let is_array = |it| matches!(it, Type::Array(e, _) if e == element);
                match self.place(&is_array, true, visible, depth) {
                    (array, Type::Array(_, length)) if self.one_in(2) => {
                        format!("&{array}[{}]", self.index(length - SLICE_LENGTH + 1, depth))
                    }
                    (array, _) => array,
                }
            }
            _ => self.place(&|it| it == ty, true, visible, 0).0,
        }
    }

    /// A place to read.
    pub fn source(&mut self, ty: Type, depth: usize) -> String {
        self.place(&|it| it == ty, false, self.variables.len(), depth).0
    }

    /// A place to write.
    pub fn target(&mut self, ty: Type) -> String {
        self.place(&|it| it == ty, true, self.variables.len(), 2).0
    }

    /// A place that is reached from one of the first `visible` variables, and its type.
    fn place(
        &mut self,
        wanted: &impl Fn(Type) -> bool,
        writes: bool,
        visible: usize,
        depth: usize,
    ) -> (String, Type) {
        // Plain variables and the latest ones are favoured, since those are what is kept on stacks.
        let is_direct = !self.one_in(3)
            && self.variables[..visible].iter().any(|it| it.is_writable && wanted(it.ty));
        let roots: Vec<Variable> = (self.variables[..visible].iter())
            .filter(|it| it.is_writable || !writes)
            .filter(|it| if is_direct { wanted(it.ty) } else { it.ty.reaches(wanted) })
            .cloned()
            .collect();
        let latest = self.pick(&[2, 4, usize::MAX]);
        let Variable { name: mut text, mut ty, .. } =
            self.pick(&roots[roots.len().saturating_sub(latest)..]);
        while !wanted(ty) {
            (text, ty) = match ty {
                Type::Array(&element, length) => {
                    (format!("{text}[{}]", self.index(length, depth)), element)
                }
                Type::Slice(&element) => {
                    let index = self.index(SLICE_LENGTH, depth);
                    let forms = [format!("{text}[{index}]"), format!("(*({text} + {index}))")];
                    (self.pick(&forms), element)
                }
                Type::Pointer(&target) if wanted(target) => (format!("(*{text})"), target),
                Type::Pointer(&target) => (text, target),
                _ => {
                    let fields = ty.fields().iter().filter(|(_, field)| field.reaches(wanted));
                    let &(name, field) = self.pick(&fields.collect::<Vec<_>>());
                    (format!("{text}.{name}"), field)
                }
            };
        }
        (text, ty)
    }

    /// An integer below `length`.
    fn index(&mut self, length: usize, depth: usize) -> String {
        if depth == 0 || self.one_in(3) {
            return self.random.usize(..length).to_string();
        }
        if length.is_power_of_two() {
            let int = self.pick(&Int::ALL);
            return format!("({} & {})", self.integer(int, depth - 1), length - 1);
        }
        format!("({} % {length})", self.unsigned(depth - 1))
    }
}
