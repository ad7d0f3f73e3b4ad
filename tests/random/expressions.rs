//! Random expressions. `depth` says how far they may still nest.

use crate::generator::{Act, Generator, HANDLERS, Variable};
use crate::types::{I16, I32, Int, KEY, MEMBERS, MODE, POINTERS, REACH, Type, U8};

pub const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

impl Generator {
    /// Anything that can be passed or assigned to a `ty`.
    pub fn value(&mut self, ty: Type, depth: usize) -> String {
        match ty {
            // Two arrays of different lengths would not agree.
            Type::Cursor(_) | Type::Slice(_) if depth > 0 && self.one_in(12) => {
                let arms = [self.source(ty, 0), self.value(ty, depth - 1)];
                let first = self.random.usize(..2);
                format!(
                    "if {} {{ {} }} else {{ {} }}",
                    self.condition(0),
                    arms[first],
                    arms[1 - first]
                )
            }
            Type::Cursor(_) | Type::Slice(_) => self.address(ty, self.variables.len(), depth),
            _ if depth > 0 && self.one_in(12) => {
                self.conditional(depth - 1, &|this| this.value(ty, depth - 1))
            }
            Type::Int(int) => self.operand(int, depth),
            Type::Bool if self.one_in(8) => self.constant(ty),
            Type::Bool => self.condition(depth),
            Type::Enum(_) => self.member(ty, depth),
            Type::Handler if self.one_in(2) => self.constant(ty),
            Type::Pointer(_) => self.address(ty, self.variables.len(), depth),
            _ if ty.is_aggregate() && depth > 0 => match self.random.u8(..3) {
                0 => self.initialiser(ty, &mut |this, part| this.value(part, depth - 1)),
                1 if let Some((call, _)) = self.call(depth - 1, &|result| result == Some(ty)) => {
                    call
                }
                _ => self.source(ty, depth),
            },
            _ => self.source(ty, depth),
        }
    }

    /// An `if` with a value. An arm that calls `stop` never runs, because `TEXT` starts with no zero.
    fn conditional(&mut self, depth: usize, arm: &dyn Fn(&mut Self) -> String) -> String {
        let (test, then) = (self.condition(depth), arm(self));
        let more = match self.random.u8(..6) {
            0 => format!("else if TEXT[{}] == 0 {{ stop() }} ", self.index(8, 1)),
            1 => format!("else if {} {{ {} }} ", self.condition(0), arm(self)),
            _ => String::new(),
        };
        format!("if {test} {{ {then} }} {more}else {{ {} }}", arm(self))
    }

    /// A scalar in an aggregate, or a scalar itself.
    pub fn part_of(&mut self, mut text: String, mut ty: Type) -> String {
        while ty.is_aggregate() {
            (text, ty) = match ty {
                Type::Array(&element, length) => {
                    (format!("{text}[{}]", self.subscript(length, 1)), element)
                }
                _ => {
                    let (name, field) = self.pick(ty.fields());
                    (format!("{text}.{name}"), field)
                }
            };
        }
        text
    }

    /// An array, a slice, or a part of one that may be empty, and the type of its elements.
    pub fn sequence(&mut self) -> (String, Type) {
        let element = self.pick(&[&U8, &U8, &I16, &I32, &Type::Pair]);
        let is_sequence =
            |it| matches!(it, Type::Array(e, _) | Type::Slice(e) | Type::Cursor(e) if e == element);
        let (whole, ty) = self.place(&is_sequence, false, self.variables.len(), 1);
        let text = match self.random.u8(..4) {
            0 | 1 if ty != Type::Cursor(element) => whole,
            0 | 2 => format!("{whole}[{}..=1 + {}]", self.index(2, 1), self.index(2, 1)),
            _ => format!("{whole}[{}..1 + {}]", self.index(2, 1), self.index(REACH, 1)),
        };
        (text, *element)
    }

    /// The first value of a global.
    pub fn constant(&mut self, ty: Type) -> String {
        match ty {
            Type::Int(int) => self.literal(int).to_string(),
            Type::Bool => self.random.bool().to_string(),
            Type::Enum(name) => format!("{name}.{}", self.pick(&MEMBERS)),
            Type::Handler => format!("f{}", self.random.usize(..HANDLERS)),
            Type::Pointer(&target) => format!("&{}", self.global(|it| it == target).name),
            Type::Cursor(element) => {
                let array = self.global(|it| matches!(it, Type::Array(e, _) if e == element));
                format!("&{}[0]", array.name)
            }
            Type::Slice(element) => {
                let array =
                    self.global(|it| matches!(it, Type::Array(e, _) if e == element)).name.clone();
                array + self.pick(&["", "[0..4]"])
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
    pub fn literal(&mut self, int: Int) -> i64 {
        let (low, high) = int.values().into_inner();
        let value = match self.random.u8(..8) {
            0 => self.pick(&[low, low + 1, high - 1, high]),
            1 => {
                (1 << self.random.u8(..if int.is_wide() { 32 } else { 16 })) - self.random.i64(0..2)
            }
            2 => self.pick(&[0, 1, -1, 2, 127, 128, 255, 256]),
            3..6 => self.random.i64(-4..12),
            _ => self.random.i64(low..=high),
        };
        (value - low).rem_euclid(high - low + 1) + low
    }

    /// An integer that may be untyped or constant, for a context that expects `int`.
    pub fn operand(&mut self, int: Int, depth: usize) -> String {
        match self.random.u8(..24) {
            0..5 => self.literal(int).to_string(),
            5 => self
                .pick(&["SEVEN", "'a'", "(300 - 200)", "sizeof(Record)", "len(TEXT)", "len(Key)"])
                .into(),
            6 if self.one_in(3) => format!("(THIRD as {int})"),
            6 => format!("~{}", self.random.u8(..16)),
            7 => format!("({} as {int})", self.random.u32(..70_000)),
            8 if depth > 0 => format!("(1 << {})", self.unsigned(depth - 1)),
            9 if depth > 0 => self.conditional(depth - 1, &|this| this.operand(int, 0)),
            _ => self.integer(int, depth),
        }
    }

    /// An integer that has the type `int` by itself and is not constant, so that it can be a
    /// divisor or a shift count whatever its value.
    pub fn integer(&mut self, int: Int, depth: usize) -> String {
        let ty = Type::Int(int);
        let Some(inner) = depth.checked_sub(1) else { return self.source(ty, 0) };
        match self.random.u8(..26) {
            24 => format!("({})", self.conditional(inner, &|this| this.integer(int, inner))),
            25 if self.one_in(2) => match self.source(Type::Slice(&I16), inner) {
                slice if self.one_in(2) => {
                    format!("(len({slice}[{}..4]) as {int})", self.index(REACH, depth))
                }
                slice => format!("(len({slice}) as {int})"),
            },
            25 => format!("(text.length(&TEXT[{}]) as {int})", self.index(8, depth)),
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
                let from = self.int();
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
            17..21 => match self.call(inner, &|result| result.is_some_and(|it| !it.is_address())) {
                Some((call, result)) if result == Some(ty) => call,
                Some((call, result)) => {
                    format!("({} as {int})", self.part_of(call, result.unwrap_or(ty)))
                }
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
            "<<" | ">>" if int.is_wide() && self.one_in(2) => {
                self.pick(&[16, 16, 17, 24, 25, 31]).to_string()
            }
            "<<" | ">>" => self.pick(&[0, 1, 1, 2, 3, 4, 7, 8, 9, 15]).to_string(),
            "/" | "%" if self.one_in(2) => self.integer(int, depth),
            "/" | "%" => Some(self.literal(int)).filter(|&it| it != 0).unwrap_or(3).to_string(),
            _ => self.operand(int, depth),
        };
        (operator, right)
    }

    fn unsigned(&mut self, depth: usize) -> String {
        let int = self.int();
        let int = if *int.values().start() == 0 { int } else { self.pick(&[Int::U8, Int::U16]) };
        self.integer(int, depth)
    }

    pub fn condition(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        let (comparison, int) = (self.pick(&COMPARISONS), self.int());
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
                let ty = self.pick(&POINTERS[..7]);
                format!("({} == {})", self.source(ty, 0), self.value(ty, inner))
            }
            8 if depth > 0 => match self.call(inner, &|result| result == Some(Type::Bool)) {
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
        wanted: &dyn Fn(Option<Type>) -> bool,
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
            Type::Cursor(element) if !copies || !self.one_in(4) => {
                let is_array = |it| matches!(it, Type::Array(e, _) if e == element);
                match self.place(&is_array, true, visible, depth) {
                    (array, Type::Array(_, length)) if self.one_in(2) => {
                        format!("&{array}[{}]", self.index(length - REACH + 1, depth))
                    }
                    (array, _) => array,
                }
            }
            Type::Slice(element) if !copies || !self.one_in(4) => {
                let is_array = |it| matches!(it, Type::Array(e, _) if e == element);
                match self.place(&is_array, true, visible, depth) {
                    (array, Type::Array(_, length)) if self.one_in(2) => {
                        format!("{array}[{}..{length}]", self.index(length - REACH + 1, depth))
                    }
                    (array, _) => format!("{array}{}", self.pick(&["", "", "[0..=3]"])),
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
                    (format!("{text}[{}]", self.subscript(length, depth)), element)
                }
                Type::Slice(&element) => {
                    (format!("{text}[{}]", self.subscript(REACH, depth)), element)
                }
                Type::Cursor(&element) => {
                    let index = self.index(REACH, depth);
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

    /// An integer or a member of `Mode`, below `length`.
    fn subscript(&mut self, length: usize, depth: usize) -> String {
        if depth > 0 && self.one_in(8) {
            self.member(MODE, depth - 1)
        } else {
            self.index(length, depth)
        }
    }

    /// An integer below `length`.
    fn index(&mut self, length: usize, depth: usize) -> String {
        if depth == 0 || self.one_in(3) {
            return self.random.usize(..length).to_string();
        }
        if length.is_power_of_two() {
            let int = self.int();
            return format!("({} & {})", self.integer(int, depth - 1), length - 1);
        }
        format!("({} % {length})", self.unsigned(depth - 1))
    }
}
