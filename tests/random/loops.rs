//! Loops over long arrays, in the shapes that an optimiser rewrites: counters that become pointers,
//! loops that are unrolled, and bounds that are never reached.

use crate::generator::Generator;
use crate::types::{Int, Type};

/// A counter stays below this, so that no index made from it passes 127.
const LONGEST: usize = 20;

/// The arrays, and the acts that give them contents and sum them up.
pub const ARRAYS: &str = "\
var long_bytes: [256]u8;
var long_shorts: [256]i16;
var long_pairs: [256]Pair;
var long_triples: [256][3]u8;
struct Queue { length: u16, items: [32]u8, total: u16 }
var long_queue: Queue;
var long_total: u16;
act push(queue: *Queue, item: u8) {
    queue.items[queue.length] = item;
    queue.length = (queue.length + 1) & 31;
    queue.total += queue.items[3] as u16;
}
act weigh(count: u8) -> u16 {
    var sum = long_total;
    for i in 0..count & 3 { sum += long_bytes[i] as u16; }
    return sum;
}
act mix(n: u16) -> u16 {
    var digits: [3]u16;
    var rest = n;
    while rest > 9 {
        digits[rest % 3] += rest;
        rest /= 7;
    }
    return digits[0] ^ digits[2] + rest;
}
act fill_arrays() {
    for i in 0..256 {
        long_bytes[i] = (i * 37) as u8;
        long_shorts[i] = (i * 25173) as i16;
    }
}
act sum_arrays() -> u16 {
    var sum: u16;
    for i in 0..256 {
        sum = sum * 31 + long_shorts[i] as u16 + long_pairs[i].wide;
        sum += (long_bytes[i] + long_pairs[i].low + long_triples[i][1]) as u16;
    }
    return sum + long_total + long_queue.total + long_queue.length;
}";

/// The variables of one loop. The counters have the type `int`, and `shift` is below 8.
struct Names {
    int: Int,
    counters: Vec<String>,
    shift: String,
    sum: String,
    bytes: String,
    shorts: String,
}

impl Generator {
    pub fn long_loop(&mut self, depth: usize) {
        self.uses_arrays = true;
        let int = self.pick(&[Int::U16, Int::U16, Int::U16, Int::U8, Int::U8, Int::I8, Int::I16]);
        let start = self.integer(int, 1);
        let (bytes, shorts) = (self.fresh_name("bytes"), self.fresh_name("shorts"));
        let shift = self.declare("shift", Type::Int(int), false);
        let sum = self.declare("sum", Type::Int(Int::U16), false);
        self.open("");
        self.line(format!("var {shift} = {start} & 7;"));
        self.line(format!("var {sum}: u16;"));
        self.line(format!("var {bytes} = &long_bytes[{shift}];"));
        self.line(format!("var {shorts} = &long_shorts[{shift} + 9];"));
        let mut names = Names { int, counters: Vec::new(), shift, sum, bytes, shorts };
        let was_in_loop = std::mem::replace(&mut self.in_loop, false);
        if self.one_in(4) {
            self.fill_or_copy(&names);
        }
        self.counting(&mut names, depth);
        self.in_loop = was_in_loop;
        self.line(format!("println({});", names.sum));
        self.close("");
    }

    /// A loop that only moves bytes. The two ends of a copy are often next to each other.
    fn fill_or_copy(&mut self, Names { int, shift, bytes, .. }: &Names) {
        let (i, [to, from, extra]) = (self.fresh_name("i"), [(); 3].map(|()| self.random.u8(..4)));
        let source = match self.random.u8(..5) {
            0 => self.random.u8(..).to_string(),
            1 => format!("{shift} as u8"),
            2 => format!("{bytes}[{i} + {from}]"),
            _ => format!("long_bytes[{i} + {from}]"),
        };
        let target = if self.one_in(2) { bytes } else { "long_bytes" };
        let end =
            if self.one_in(4) { (70 + extra).to_string() } else { format!("{shift} + {extra}") };
        self.act.cost += self.repeats * LONGEST;
        self.line(format!("for {i}: {int} in 0..{end} {{ {target}[{i} + {to}] = {source}; }}"));
    }

    fn counting(&mut self, names: &mut Names, depth: usize) {
        let (int, shift, sum) = (names.int, names.shift.clone(), names.sum.clone());
        let most = if self.one_in(2) { 9 } else { LONGEST };
        let mut bound = |least: usize, below: usize| match self.random.u8(..3) {
            0 => format!("{shift} + {}", self.random.usize(..least + 1)),
            _ => self.random.usize(least..below).to_string(),
        };
        let (low, high) = (bound(0, 3), bound(2, most));
        let low = if self.one_in(2) { "0".to_owned() } else { low };
        let (outer, step) = (self.variables.len(), self.pick(&[1, 1, 1, 2, 3]));
        let (i, j) = (self.declare("i", Type::Int(int), false), self.fresh_name("j"));
        let is_for = self.one_in(2);
        self.open("");
        self.line(format!("var {j}: {int} = {low};"));
        let (header, first, last, trailer) = match (is_for, self.random.u8(..6)) {
            (true, 0) => {
                let far = self
                    .literal(int)
                    .max(int.values().end() / 2 + self.random.i64(..).rem_euclid(9));
                let header = format!("for {i}: {int} in {low}..{far}");
                (header, format!("if {i} >= {high} {{ break; }}"), String::new(), String::new())
            }
            (true, form) => {
                let dots = if form == 1 { "..=" } else { ".." };
                let header = format!("for {i}: {int} in {low}{dots}{high}");
                (header, String::new(), String::new(), String::new())
            }
            (false, form) => {
                let start = if form < 2 { &high } else { &low };
                self.line(format!("var {i}: {int} = {start};"));
                let (up, down) = (format!("{i} += {step};"), format!("{i} -= 1;"));
                match form {
                    0 => (format!("while {i} > {low}"), down, String::new(), String::new()),
                    1 => (format!("while {i} >= 1"), String::new(), down, String::new()),
                    2 => ("do".to_owned(), String::new(), up, format!(" while {i} < {high};")),
                    3 => (format!("while {i} <= {high}"), String::new(), up, String::new()),
                    _ => (format!("while {i} < {high}"), String::new(), up, String::new()),
                }
            }
        };
        self.open(header);
        self.line(first);
        names.counters.push(i.clone());
        self.repeats *= most + 1;
        for _ in 0..self.random.u8(1..4) {
            self.act.cost += self.repeats;
            self.long_statement(names, &j, depth);
        }
        self.repeats /= most + 1;
        names.counters.pop();
        self.line(last);
        self.close(&trailer);
        for name in [Some(j), (!is_for).then_some(i)].into_iter().flatten() {
            if self.one_in(3) {
                self.line(format!("{sum} += {name} as u16;"));
            }
        }
        self.close("");
        self.variables.truncate(outer);
    }

    /// `follower` is an index that only some turns move.
    fn long_statement(&mut self, names: &mut Names, follower: &str, depth: usize) {
        let (target, int) = self.element(names, None);
        let (source, _) = self.element(names, None);
        let (sum, comparison) = (names.sum.clone(), self.pick(&["<", ">", "==", "!="]));
        let line = match self.random.u8(..23) {
            0..3 => format!("{target} = {source} as {int};"),
            3 => format!("{target} = {};", self.operand(int, 1)),
            4 => format!("{target} {}= {source} as {int};", self.pick(&["+", "^", "*", "/"])),
            5..8 => format!("{sum} = {sum} * 3 + {source} as u16;"),
            8 => format!("if {target} {comparison} {source} as {int} {{ {sum} += 1; }}"),
            9 => format!("if {source} & 7 == 3 {{ break; }}"),
            10 | 11 => {
                let (place, int) = self.element(names, Some(follower));
                let moves = [" += 1", " += 1", " = 5"];
                let moved = self.pick(&moves);
                format!("if {source} & 2 == 0 {{ {place} += {sum} as {int}; {follower}{moved}; }}")
            }
            12 | 13 if names.counters.len() == 1 && self.repeats < 100 => {
                return self.counting(names, depth);
            }
            14 => {
                let outer = self.variables.len();
                self.open("");
                self.statements(1, depth);
                self.variables.truncate(outer);
                return self.close("");
            }
            16 | 17 => format!("long_total += {source} as u16;"),
            18 => format!("push(&long_queue, {source} as u8);"),
            19 => format!("{sum} += weigh({} as u8);", names.shift),
            20 => format!("if {source} & 15 == 1 {{ {sum} ^= weigh(2) + weigh(2); }}"),
            21 => format!("{sum} += mix({});", self.random.u16(..)),
            22 => format!("{}[2] += {source} as i16;", names.shorts),
            _ => format!("{sum} ^= {} as u16;", self.pick(&names.counters)),
        };
        self.line(line);
    }

    fn element(&mut self, names: &Names, index: Option<&str>) -> (String, Int) {
        let Names { int, counters, shift, bytes, shorts, .. } = names;
        let (i, k, number) = (&counters[counters.len() - 1], &counters[0], self.random.u8(1..9));
        let index = index.map(str::to_owned).unwrap_or_else(|| match self.random.u8(..12) {
            0 => format!("{i} + {number}"),
            1 => format!("{i} + {shift}"),
            2 => format!("{i} * 2 + {k}"),
            3 => format!("{} - {i}", 40 + number),
            4 => format!("{k} * 3 + {i}"),
            5 => format!("{shift} + 30 - {i}"),
            _ => i.clone(),
        });
        // A byte may wrap around and stay inside the array.
        let wrapping = match int {
            Int::U8 if self.one_in(6) => format!("{index} + {}", 256 - u16::from(number)),
            _ => index.clone(),
        };
        match self.random.u8(..10) {
            0 | 1 => (format!("long_bytes[{wrapping}]"), Int::U8),
            2 | 3 => (format!("long_shorts[{wrapping}]"), Int::I16),
            4 => (format!("long_pairs[{wrapping}].wide"), Int::U16),
            5 => (format!("long_pairs[{wrapping}].low"), Int::U8),
            6 => (format!("long_triples[{wrapping}][1]"), Int::U8),
            7 => (format!("{bytes}[{index}]"), Int::U8),
            _ => (format!("{shorts}[{index}]"), Int::I16),
        }
    }
}
