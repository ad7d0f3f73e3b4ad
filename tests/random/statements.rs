//! Random statements. `depth` says how far their blocks may still nest.

use crate::expressions::COMPARISONS;
use crate::generator::{Form, Generator, Variable};
use crate::types::{AGGREGATES, I16, Int, KEY, MEMBERS, MODE, REACH, Type, U8, U16};

impl Generator {
    pub fn declarations(&mut self, most: usize) {
        for _ in 0..self.random.usize(..=most) {
            self.declaration();
        }
    }

    fn declaration(&mut self) {
        let ty = self.parameter_type();
        let rest = match ty {
            _ if !ty.is_address() && ty != KEY && self.one_in(6) => format!(": {ty}"),
            _ if ty.is_aggregate() && !self.one_in(3) => {
                format!(": {ty} = {}", self.initialiser(ty, &mut |this, part| this.value(part, 1)))
            }
            Type::Int(int) if self.one_in(2) => format!(" = {}", self.integer(int, 2)),
            _ => format!(": {ty} = {}", self.value(ty, 2)),
        };
        let name = self.declare("v", ty, true);
        self.line(format!("var {name}{rest};"));
    }

    pub fn statements(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            self.act.cost += self.repeats;
            if depth > 0 && self.one_in(3) {
                self.compound_statement(depth - 1);
            } else {
                self.simple_statement();
            }
        }
    }

    /// What goes between a pair of braces.
    fn body(&mut self, depth: usize) {
        let outer = self.variables.len();
        self.declarations(1);
        let count = self.random.usize(1..4);
        self.statements(count, depth);
        self.variables.truncate(outer);
    }

    fn block(&mut self, header: impl std::fmt::Display, depth: usize) {
        self.open(header);
        self.body(depth);
        self.close("");
    }

    fn simple_statement(&mut self) {
        let (ty, int) = (self.scalar_type(), self.int());
        let line = match self.random.u8(..28) {
            0..6 => format!("{} = {};", self.target(ty), self.value(ty, 3)),
            6..12 => {
                let (operator, value) = self.operation(int, 2);
                format!("{} {operator}= {value};", self.target(Type::Int(int)))
            }
            12 => {
                let ty = self.pick(&AGGREGATES);
                format!("{} = {};", self.target(ty), self.value(ty, 2))
            }
            13 => return self.redirect_pointer(),
            14 | 15 => match self.call(2, &|_| true) {
                Some((call, _)) => format!("{call};"),
                None => format!("{} += 1;", self.target(Type::Int(int))),
            },
            16 => return self.raw_statement(),
            17 | 18 if self.mixes_declarations => return self.declaration(),
            19..22 if self.in_loop => {
                format!("if {} {{ {}; }}", self.condition(1), self.pick(&["break", "continue"]))
            }
            22 if !self.act.name.is_empty() => {
                let test = self.condition(1);
                self.open(format!("if {test}"));
                self.leave();
                return self.close("");
            }
            23 => {
                let text =
                    self.pick(&["\"x=\"", "\"\\t\"", "TEXT", "&TEXT[2]", "TEXT[1..5]", "chr('#')"]);
                format!(
                    "println({text}, hex({}), \" \", {});",
                    self.integer(int, 2),
                    self.condition(2)
                )
            }
            _ => format!("println({});", self.integer(int, 3)),
        };
        self.line(line);
    }

    pub fn leave(&mut self) {
        let value = self.act.result.map(|ty| format!(" {}", self.value(ty, 2)));
        self.line(format!("return{};", value.unwrap_or_default()));
    }

    fn redirect_pointer(&mut self) {
        let is_pointer = |it: &Variable| it.ty.is_address() && it.is_writable;
        let indices = (0..self.variables.len()).filter(|&index| is_pointer(&self.variables[index]));
        let index = self.pick(&indices.collect::<Vec<_>>());
        let Variable { name, ty, .. } = self.variables[index].clone();
        let value =
            if ty == Type::Handler { self.value(ty, 0) } else { self.address(ty, index, 2) };
        self.line(format!("{name} = {value};"));
    }

    fn raw_statement(&mut self) {
        let (ty, size) = self.pick(&[(U8, ""), (U16, "2"), (I16, "2")]);
        let names = self.variables.iter().filter(|it| it.ty == ty && it.is_writable);
        let names: Vec<String> = names.map(|it| it.name.clone()).collect();
        let (to, from) = (self.pick(&names), self.pick(&names));
        self.line(match self.form {
            Form::Plain => format!("{to} = {to} + {from} + 1;"),
            Form::Raw => {
                format!(
                    "{{@ `{to} LDA{size} `{from} LDA{size} ADD{size} INC{size} `{to} STA{size} @}}"
                )
            }
        });
    }

    fn compound_statement(&mut self, depth: usize) {
        let rounds = self.random.usize(2..7);
        let can_loop = self.act.cost + 4 * rounds * self.repeats <= self.budget;
        let outer = self.variables.len();
        match self.random.u8(..20) {
            18 | 19 if self.act.cost + 44 * self.repeats <= self.budget => self.for_each(depth),
            12..16 if self.act.cost + 25 * self.repeats <= self.budget => self.long_loop(depth),
            16 | 17 => self.tested_variable(depth),
            0..3 if can_loop => self.for_loop(rounds, depth),
            3 | 4 if can_loop => self.counted_loop(rounds, depth),
            5 if can_loop => self.pointer_loop(depth),
            6 => self.match_integer(depth),
            7 => self.match_enum(depth),
            _ => {
                for keyword in ["if", "else if"].into_iter().take(self.pick(&[1, 1, 1, 2])) {
                    let test = self.condition(2);
                    self.block(format!("{keyword} {test}"), depth);
                }
                if self.one_in(2) {
                    self.block("else", depth);
                }
            }
        }
        self.variables.truncate(outer);
    }

    /// Tests a variable against numbers and then uses it, so that what is known of it matters.
    fn tested_variable(&mut self, depth: usize) {
        let int = self.int();
        let value = self.integer(int, 1);
        let name = self.declare("t", Type::Int(int), false);
        self.open("");
        self.line(format!("var {name} = {value};"));
        for keyword in ["if", "else if"] {
            let mut test = self.bound_on(&name, int);
            for _ in 0..self.random.u8(..3) {
                test = format!("{test} {} {}", self.pick(&["&&", "||"]), self.bound_on(&name, int));
            }
            self.open(format!("{keyword} {test}"));
            let ((operator, right), wider) = (self.operation(int, 0), self.int());
            let again = self.bound_on(&format!("({name} {operator} {right})"), int);
            self.line(format!("println(({name} {operator} {right}) as {wider}, {again});"));
            self.block("", depth.saturating_sub(1));
            self.close("");
        }
        self.close("");
    }

    fn bound_on(&mut self, value: &str, int: Int) -> String {
        format!("{value} {} {}", self.pick(&COMPARISONS), self.literal(int))
    }

    /// A loop's body, in a block of its own if `step` has to come first.
    fn loop_body(&mut self, step: Option<String>, rounds: usize, depth: usize) {
        let outer = (self.repeats, self.in_loop);
        (self.repeats, self.in_loop) = (self.repeats * rounds, true);
        if let Some(step) = step {
            self.line(step);
            self.block("", depth);
        } else {
            self.body(depth);
        }
        (self.repeats, self.in_loop) = outer;
    }

    fn for_loop(&mut self, rounds: usize, depth: usize) {
        let int = self.int();
        let (last, span) = (*int.values().end(), rounds as i64 - 1);
        let range = match self.random.u8(..6) {
            0 => format!("{}..={last}", last - span),
            1 => {
                let low = self.literal(int).min(last - span);
                format!("{low}..={}", low + span)
            }
            2 => format!("{} & 1..{} & 3", self.integer(int, 1), self.integer(int, 1)),
            3 => format!("1..={} & 3", self.integer(int, 1)),
            _ => return self.array_loop(int, depth),
        };
        let counter = self.declare("i", Type::Int(int), false);
        self.open(format!("for {counter}: {int} in {range}"));
        self.loop_body(None, rounds.max(3), depth);
        self.close("");
    }

    fn for_each(&mut self, depth: usize) {
        let (sequence, element) =
            if self.one_in(8) { ("\"abc\"".into(), U8) } else { self.sequence() };
        let name = self.declare("e", element, true);
        self.open(format!("for {name} in {sequence}"));
        self.print(&name, element);
        self.loop_body(Some(String::new()), 11, depth);
        self.close("");
    }

    /// Indexes with the counter itself, which an optimiser may turn into a moving pointer.
    fn array_loop(&mut self, int: Int, depth: usize) {
        let arrays =
            self.variables.iter().filter(|it| it.is_writable).filter_map(|it| match it.ty {
                Type::Array(&Type::Int(element), length) => {
                    Some((it.name.clone(), element, length))
                }
                Type::Cursor(&Type::Int(element)) | Type::Slice(&Type::Int(element)) => {
                    Some((it.name.clone(), element, REACH))
                }
                _ => None,
            });
        let (array, element, length) = self.pick(&arrays.collect::<Vec<_>>());
        let counter = self.declare("i", Type::Int(int), false);
        self.open(format!("for {counter}: {int} in 1..{length}"));
        self.repeats *= length;
        let (operator, value) = self.operation(element, 1);
        self.repeats /= length;
        let step = format!("{array}[{counter}] += {array}[{counter} - 1] {operator} {value};");
        if self.one_in(2) {
            self.line(step);
        } else {
            self.loop_body(Some(step), length, depth);
        }
        self.close("");
    }

    /// The counter is stepped first, so that `continue` cannot skip that.
    fn counted_loop(&mut self, rounds: usize, depth: usize) {
        let ty = Type::Int(self.int());
        let counter = self.declare("n", ty, false);
        self.open("");
        self.line(format!("var {counter}: {ty} = {rounds};"));
        self.repeats *= rounds + 1;
        let further =
            if self.one_in(3) { format!(" && {}", self.condition(1)) } else { String::new() };
        self.repeats /= rounds + 1;
        let test = format!("{counter} {} 0{further}", self.pick(&[">", "!="]));
        let step = format!("{counter} -= 1;");
        let (header, step, trailer) = match self.random.u8(..3) {
            0 => (format!("while {test}"), step, String::new()),
            1 => ("do".to_owned(), step, format!(" while {test};")),
            _ => (
                "while true".to_owned(),
                format!("if !({test}) {{ break; }} {step}"),
                String::new(),
            ),
        };
        self.open(header);
        self.loop_body(Some(step), rounds, depth);
        self.close(&trailer);
        self.close("");
    }

    fn pointer_loop(&mut self, depth: usize) {
        let element = self.pick(&[&U8, &I16]);
        let start = self.value(Type::Cursor(element), 1);
        let (cursor, end) = (self.fresh_name("cursor"), self.fresh_name("end"));
        self.open("");
        self.line(format!("var {cursor}: *{element} = {start};"));
        self.line(format!("var {end} = {cursor} + {REACH};"));
        let comparison = self.pick(&["<", "<", "!=", ">=", ">"]);
        let step = if comparison.starts_with('>') {
            // Walking down, the cursor ends one element before the start.
            let before = u8::from(comparison == ">");
            self.line(format!("{end} = {cursor} - {before}; {cursor} += {REACH} - 1;"));
            format!("*{cursor} += ({cursor} - {end}) as {element}; {cursor} -= 1;")
        } else {
            format!("*{cursor} += ({end} - {cursor}) as {element}; {cursor} += 1;")
        };
        self.open(format!("while {cursor} {comparison} {end}"));
        self.loop_body(Some(step), REACH, depth);
        self.close("");
        self.close("");
    }

    /// Dense patterns invite a jump table, and sparse ones a search.
    fn match_integer(&mut self, depth: usize) {
        let int = self.int();
        let value = self.integer(int, 2);
        let (value, mut points): (String, Vec<i64>) = if self.one_in(2) {
            let low = (*int.values().start()).max(-3);
            (format!("{value} % 11"), (low..10).filter(|_| !self.one_in(5)).collect())
        } else {
            (value, (0..self.random.u8(2..10)).map(|_| self.literal(int)).collect())
        };
        points.sort_unstable();
        points.dedup();
        let mut patterns = Vec::new();
        while let Some(high) = points.pop() {
            patterns.push(match points.pop_if(|_| self.one_in(4)) {
                Some(low) => format!("{low}{}{high}", self.pick(&["..", "..="])),
                None => high.to_string(),
            });
        }
        let has_else = self.random.bool();
        self.arms(&value, patterns, has_else, depth);
    }

    fn match_enum(&mut self, depth: usize) {
        let ty = self.pick(&[MODE, KEY]);
        let value = self.source(ty, 1);
        let named = &MEMBERS[self.random.usize(..3)..];
        let patterns = named.iter().map(|member| format!("{ty}.{member}")).collect();
        self.arms(&value, patterns, named != MEMBERS, depth);
    }

    fn arms(&mut self, value: &str, mut patterns: Vec<String>, has_else: bool, depth: usize) {
        self.random.shuffle(&mut patterns);
        self.open(format!("match {value}"));
        for arm in patterns.chunks(self.random.usize(1..3)) {
            let header = format!("{} =>", arm.join(", "));
            if self.one_in(4) {
                self.block(header, depth);
            } else {
                let (target, mark) = (self.target(U8), self.random.u8(..));
                self.line(format!("{header} {{ {target} += {mark}; print(\"<{mark}>\"); }}"));
            }
        }
        if has_else {
            self.block("else =>", depth);
        }
        self.close("");
    }

    /// Prints the variables from an index on, which also keeps them live up to here.
    pub fn print_variables(&mut self, first: usize) {
        for Variable { name, ty, .. } in self.variables.clone().into_iter().skip(first) {
            if !self.one_in(3) {
                self.print(&name, ty);
            }
        }
        self.line("println();");
    }

    pub fn print(&mut self, place: &str, ty: Type) {
        self.act.cost += self.repeats;
        match ty {
            Type::Array(&element, length) => {
                let counter = self.fresh_name("i");
                self.open(format!("for {counter} in 0..{length}"));
                self.repeats *= length;
                self.print(&format!("{place}[{counter}]"), element);
                self.repeats /= length;
                self.close("");
            }
            Type::Pointer(&target) | Type::Cursor(&target) => {
                self.print(&format!("(*{place})"), target)
            }
            Type::Slice(&element) => {
                self.line(format!("print(len({place}), \":\");"));
                self.print(&format!("{place}[0]"), element);
            }
            Type::Pair | Type::Record => {
                for &(name, field) in ty.fields() {
                    self.print(&format!("{place}.{name}"), field);
                }
            }
            Type::Handler => self.line(format!("print({place} == f0, \" \");")),
            _ => self.line(format!("print({place}, \" \");")),
        }
    }
}
