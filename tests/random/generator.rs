//! Writes a random program: its globals and its acts.
//!
//! An act calls only earlier acts, or itself with less `fuel`, and every loop has a known bound, so
//! the program ends. A pointer is only given the address of something that was declared before it,
//! so it never dangles.

use std::fmt::Display;

use fastrand::Rng;

use crate::loops::ARRAYS;
use crate::types::{
    AGGREGATES, DECLARATIONS, I8, I16, I32, Int, KEY, POINTERS, SCALARS, Type, U8, U16, U32,
};

/// How many acts, counted from the first, have the type [`Type::Handler`].
pub const HANDLERS: usize = 2;

/// UBL promises 48 calls at once. One is `main` or the vector, and one may be of `swap`.
const MAX_FRAMES: usize = 46;

/// What a program reads. Each byte runs its vector.
pub const INPUT: &[u8] = b"a\x80\n";

/// The act that ends every program. This one prints the depth of each stack when nothing runs.
pub const PROBE: &str = "\
{@ @probe #04 DEI #05 DEI ORA LIT \"0 ADD #18 DEO BRK @}
act finish() {@ ;probe #10 DEO2 @}
";

/// The same for a tool that runs no Uxntal, with the depth that is right.
pub const NO_PROBE: &str = "act finish() { Console.vector = null; print(0); }\n";

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    Raw,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// Constants, counters and `fuel` are not.
    pub is_writable: bool,
}

#[derive(Clone, Default)]
pub struct Act {
    pub name: String,
    /// A recursive act's first parameter, and the most that it may be given.
    pub fuel: Option<usize>,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    /// At most how many statements one call runs.
    pub cost: usize,
    /// At most how many calls are active during one, not counting `deep` ones.
    pub frames: usize,
}

pub struct Generator {
    pub random: Rng,
    pub form: Form,
    pub mixes_declarations: bool,
    /// Those in scope, in the order of their declarations.
    pub variables: Vec<Variable>,
    pub acts: Vec<Act>,
    /// The act being written, with the cost of one pass through it so far.
    pub act: Act,
    /// What that cost may grow to.
    pub budget: usize,
    /// How many frames the act's own recursion takes.
    own_frames: usize,
    /// How often the statement being written may run in one pass.
    pub repeats: usize,
    pub in_loop: bool,
    pub uses_arrays: bool,
    /// Most programs are small, which finds as much in less time.
    is_large: bool,
    /// Whether it computes much in 32 bits, which leaves less room for the other types.
    is_wide: bool,
    names: usize,
    text: String,
    indentation: usize,
}

/// A program that lacks only [`PROBE`] or [`NO_PROBE`].
pub fn generate(seed: u64, form: Form) -> String {
    let mut random = Rng::with_seed(seed);
    let mut generator = Generator {
        mixes_declarations: random.bool(),
        is_large: random.u8(..8) == 0,
        is_wide: random.bool(),
        uses_arrays: false,
        random,
        form,
        variables: Vec::new(),
        acts: Vec::new(),
        act: Act::default(),
        budget: 0,
        own_frames: 0,
        repeats: 1,
        in_loop: false,
        names: 0,
        text: String::new(),
        indentation: 0,
    };
    generator.program();
    generator.text
}

impl Generator {
    fn program(&mut self) {
        if self.mixes_declarations {
            self.line("future mixed_decls;");
        }
        self.line("use str as text;");
        self.line(DECLARATIONS);
        self.line("const SEVEN = 7;");
        self.line("const TEXT: [_]u8 = \"a string\";");
        self.line("const PRIMES: [3]Pair = [{ low: 2 }, { low: 3 }, { low: 5 }];");
        self.line("const THIRD: u16 = PRIMES[2].low as u16 + sizeof(Pair);");
        self.line("act stop() -> ! { exit(3); }");
        self.line(match self.form {
            Form::Plain => "act swap(x: u16) -> u16 { return x << 8 | x >> 8; }",
            Form::Raw => "act swap(x: u16) -> u16 {@ SWP @}",
        });
        self.globals();
        let count = if self.is_large { self.random.usize(2..7) } else { 1 };
        (0..HANDLERS + count).for_each(|index| self.random_act(index));
        self.main();
        self.vector();
    }

    /// One of every type, so that a place of any type can always be found.
    fn globals(&mut self) {
        for ty in SCALARS.into_iter().chain(AGGREGATES).chain(POINTERS).chain([Type::Handler]) {
            let is_zero = !ty.is_address() && ty != KEY && self.one_in(5);
            let value = if is_zero { String::new() } else { format!(" = {}", self.constant(ty)) };
            let name = self.declare("g", ty, true);
            self.line(format!("var {name}: {ty}{value};"));
        }
        let ty = self.pick(&AGGREGATES);
        let value = self.constant(ty);
        let name = self.declare("TABLE", ty, false);
        self.line(format!("const {name}: {ty} = {value};"));
    }

    fn random_act(&mut self, index: usize) {
        let mut act = Act { name: format!("f{index}"), ..Act::default() };
        if index < HANDLERS {
            (act.parameters, act.result) = (vec![U8, U16], Some(U16));
        } else {
            let count =
                if self.one_in(4) { self.random.usize(5..12) } else { self.random.usize(..4) };
            act.parameters = (0..count).map(|_| self.parameter_type()).collect();
            act.result = (!self.one_in(5))
                .then(|| if self.one_in(4) { self.pick(&AGGREGATES) } else { self.scalar_type() });
        }
        let is_recursive = index >= HANDLERS && self.one_in(3);
        let is_deep = index >= HANDLERS && self.one_in(if is_recursive { 3 } else { 12 });
        let is_mutual = is_recursive && !is_deep && self.one_in(3);
        let longest = (MAX_FRAMES >> usize::from(is_mutual)) - 1;
        let (fuel, branches) = match (is_recursive, is_deep) {
            (false, _) => (0, 1),
            (true, true) => (self.random.usize(50..90), 1),
            (true, false) => self.pick(&[(2, 2), (3, 2), (5, 1), (12, 1), (longest, 1)]),
        };
        act.fuel = is_recursive.then_some(fuel);
        let passes = if branches == 1 { fuel + 1 } else { 2 << fuel };
        let frames = if is_deep { 0 } else { (fuel + 1) << usize::from(is_mutual) };
        self.start_act(act, if index < HANDLERS { 30 } else { 500 / passes }, frames);

        let globals = self.variables.len();
        let header = self.header(&self.act.name.clone());
        self.open(format!("{}{header}", if is_deep { "deep " } else { "" }));
        let size = match index < HANDLERS {
            true if !self.is_large => 0,
            _ if is_deep || index < HANDLERS => 3,
            _ => self.pick(&[1, 2, 3, 6, 9][..if self.is_large { 5 } else { 3 }]),
        };
        self.declarations(size + 1);
        if is_recursive {
            self.open("if fuel == 0");
            self.leave();
            self.close("");
        }
        self.statements(size, 2);
        let callee = format!("{}{}", self.act.name, if is_mutual { "_again" } else { "" });
        if !is_recursive || !self.recurse(&callee, branches) {
            if size > 1 && !is_deep {
                self.print_variables(globals);
            }
            self.leave();
        }
        self.close("");
        self.variables.truncate(globals);
        if is_mutual {
            self.forwarder(&callee);
        }
        let (cost, frames) = ((self.act.cost + 1) * passes, self.act.frames + frames);
        self.acts.push(Act { cost, frames, ..self.act.clone() });
    }

    fn start_act(&mut self, act: Act, budget: usize, own_frames: usize) {
        (self.act, self.budget, self.own_frames) = (act, budget, own_frames);
        self.line("");
    }

    /// Declares the parameters.
    fn header(&mut self, name: &str) -> String {
        let mut parameters = Vec::new();
        if self.act.fuel.is_some() {
            self.variables.push(Variable { name: "fuel".to_owned(), ty: U8, is_writable: false });
            parameters.push("fuel: u8".to_owned());
        }
        for ty in self.act.parameters.clone() {
            parameters.push(format!("{}: {ty}", self.declare("p", ty, true)));
        }
        let result = self.act.result.map(|ty| format!(" -> {ty}")).unwrap_or_default();
        format!("act {name}({}){result}", parameters.join(", "))
    }

    /// Calls the act itself, with values live across the call. Says whether that ended the act.
    fn recurse(&mut self, callee: &str, branches: usize) -> bool {
        for branch in 1..=branches {
            let mut arguments = vec!["fuel - 1".to_owned()];
            arguments.extend(self.act.parameters.clone().into_iter().map(|ty| self.value(ty, 1)));
            let call = format!("{callee}({})", arguments.join(", "));
            let result = self.act.result;
            match result {
                Some(_) if branch == branches && self.one_in(3) => {
                    self.line(format!("return {call};"));
                    return true;
                }
                Some(Type::Int(int)) => {
                    let (target, waiting) = (self.target(Type::Int(int)), self.integer(int, 1));
                    self.line(format!("{target} += {waiting} - {call};"));
                }
                _ => self.line(format!("{call};")),
            }
        }
        false
    }

    /// An act that only calls the one just written, to make their recursion mutual.
    fn forwarder(&mut self, name: &str) {
        let globals = self.variables.len();
        let header = self.header(name);
        let arguments: Vec<String> = self.variables.drain(globals..).map(|it| it.name).collect();
        let keyword = if self.act.result.is_some() { "return " } else { "" };
        self.line(format!("{header} {{ {keyword}{}({}); }}", self.act.name, arguments.join(", ")));
    }

    fn main(&mut self) {
        self.start_act(Act::default(), 2500, 0);
        self.open("act main()");
        let globals = self.variables.len();
        self.declarations(if self.is_large { 12 } else { 3 });
        self.line("begin();");
        for act in self.acts.clone().into_iter().skip(if self.is_large { 0 } else { HANDLERS }) {
            let call = self.call_of(&act, 1);
            match act.result {
                Some(ty) => {
                    let part = self.part_of(call, ty);
                    self.line(format!("println({part});"));
                }
                None => self.line(format!("{call};")),
            }
            self.statements(2, 3);
        }
        self.print_variables(globals);
        self.close("");
        self.variables.truncate(globals);
    }

    /// Runs at each byte of input, and after the last prints the globals that the program names.
    fn vector(&mut self) {
        self.start_act(Act::default(), 300, 0);
        self.line("device Console = 0x10 { vector: act(), read: u8 }");
        self.open("act on_input()");
        let target = self.target(U8);
        self.line(format!("{target} ^= Console.read;"));
        self.open("");
        let globals = self.variables.len();
        self.statements(1, 2);
        self.variables.truncate(globals);
        self.close("");
        self.open("if Console.read == '\\n'");
        for Variable { name, ty, .. } in self.variables.clone() {
            let is_name = |(at, _): &(usize, &str)| {
                !self.text[at + name.len()..].starts_with(|next: char| next.is_ascii_digit())
            };
            if self.text.match_indices(&name).filter(is_name).nth(1).is_some() {
                self.print(&name, ty);
            }
        }
        let (fill, sum) =
            if self.uses_arrays { ("fill_arrays();", "sum_arrays()") } else { ("", "0") };
        self.line(format!("println({sum}, \" end\"); finish();"));
        self.close("");
        self.close("");
        self.line(format!("act begin() {{ Console.vector = on_input; {fill} }}"));
        if self.uses_arrays {
            self.line(ARRAYS);
        }
    }

    /// Whether the act being written may call `callee` here. If so, the call is paid for.
    pub fn afford_call(&mut self, callee: &Act) -> bool {
        let cost = self.act.cost + self.repeats * callee.cost;
        let fits = cost <= self.budget && self.own_frames + callee.frames <= MAX_FRAMES;
        if fits {
            (self.act.cost, self.act.frames) = (cost, self.act.frames.max(callee.frames));
        }
        fits
    }

    pub fn int(&mut self) -> Int {
        self.pick(&Int::ALL[..if self.is_wide { 6 } else { 4 }])
    }

    pub fn scalar_type(&mut self) -> Type {
        match self.random.u8(..6) {
            0 => self.pick(&SCALARS),
            1 | 2 if self.is_wide => self.pick(&[U32, I32]),
            _ => self.pick(&[U8, U8, U16, U16, I8, I16]),
        }
    }

    pub fn parameter_type(&mut self) -> Type {
        match self.random.u8(..20) {
            0 => Type::Handler,
            1..5 => self.pick(&POINTERS),
            5..8 => self.pick(&AGGREGATES),
            _ => self.scalar_type(),
        }
    }

    pub fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}_{}", self.names)
    }

    pub fn declare(&mut self, prefix: &str, ty: Type, is_writable: bool) -> String {
        let name = self.fresh_name(prefix);
        self.variables.push(Variable { name: name.clone(), ty, is_writable });
        name
    }

    pub fn one_in(&mut self, chances: u8) -> bool {
        self.random.u8(..chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.indentation));
    }

    pub fn open(&mut self, header: impl Display) {
        self.line(format!("{header} {{").trim_start());
        self.indentation += 1;
    }

    pub fn close(&mut self, trailer: &str) {
        self.indentation -= 1;
        self.line(format!("}}{trailer}"));
    }
}
