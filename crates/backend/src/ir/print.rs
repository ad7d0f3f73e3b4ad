//! Prints an act as three-address code, with the names from the source.
//!
//! | Text | Is |
//! | --- | --- |
//! | `x`, `p@2` | a variable in memory, or the part of it that starts 2 bytes in |
//! | `t1`, `x.1` | a value, which is assigned once: a temporary, or one that `x` holds |
//! | `&x`, `*t1` | an address, and the memory at one |
//! | `B2(x.1)` | a block with its parameters, or a jump with its arguments |

use std::fmt::{self, Display, Formatter};

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::Span;
use ublc_source::wording::quoted;

use super::{
    Act, ActId, Binary, BlockId, BlockName, DataKind, Exit, FlowEdge, FlowGraph, Linkage, Literal,
};
use super::{
    AddressedObject, InlineWord, IrOp, PrintStream, Program, Service, SlotId, Value,
    VariableBinding,
};

/// The most bytes of a string that an instruction quotes. This limit and the next only keep the
/// lines short.
const LONGEST_QUOTE: usize = 24;
const MOST_RAW_WORDS: usize = 6;

pub struct BlockText {
    /// `B2(x.1)`. The first block has the name of the act.
    pub heading: String,
    /// The construct that it is part of, which also names its label in the Uxntal.
    pub purpose: BlockName,
    /// The last is the exit.
    pub lines: Vec<(String, Span)>,
    /// The index of each block that may come next, with the outcome that leads there.
    pub successors: Vec<(usize, String)>,
}

/// The text of the reachable blocks. Blocks and values are renumbered, so that removed ones leave
/// no holes in the numbers.
pub fn spell_act(program: &Program, id: ActId) -> Vec<BlockText> {
    ActPrinter::new(&program.acts[id], Some(program)).blocks(program.act_name(id))
}

impl Program {
    /// A vector has the name of the act that it calls, so here it gets another.
    pub fn act_name(&self, id: ActId) -> String {
        match &self.acts[id] {
            _ if id == self.entry => "on-reset".into(),
            Act { name, linkage: Linkage::Vector, .. } => format!("on-{name}"),
            Act { name, .. } => name.clone(),
        }
    }
}

impl Display for BlockName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.number {
            0 => write!(f, "{}-{}", self.construct, self.part),
            number => write!(f, "{}-{number}-{}", self.construct, self.part),
        }
    }
}

/// Without its program, an act has only numbers for data and for other acts.
impl Display for Act {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for block in ActPrinter::new(self, None).blocks(self.name.clone()) {
            writeln!(f, "{}:", block.heading)?;
            block.lines.iter().try_for_each(|line| writeln!(f, "    {}", line.0))?;
        }
        Ok(())
    }
}

struct ActPrinter<'a> {
    act: &'a Act,
    program: Option<&'a Program>,
    order: Vec<BlockId>,
    numbers: IndexVec<BlockId, usize>,
    slots: IndexVec<SlotId, String>,
    names: IndexVec<Value, String>,
    /// The loads that are written as an operand, and have no line of their own.
    is_operand: IndexVec<Value, bool>,
}

impl<'a> ActPrinter<'a> {
    fn new(act: &'a Act, program: Option<&'a Program>) -> ActPrinter<'a> {
        let mut printer = ActPrinter {
            act,
            program,
            order: FlowGraph::of(act).order,
            numbers: act.block_table(0),
            slots: IndexVec::new(),
            names: act.value_table("?".into()),
            is_operand: act.value_table(false),
        };
        printer.order.iter().enumerate().for_each(|(index, &id)| printer.numbers[id] = index);
        printer.find_operands();
        printer.choose_names();
        printer
    }

    /// Textbooks write `t1 = x + 1` for a load and an addition. That is the same thing if the load
    /// has no other use, and nothing with an effect comes between the two.
    fn find_operands(&mut self) {
        let (act, uses) = (self.act, self.act.use_counts());
        for block in self.order.iter().map(|&id| &act[id]) {
            let mut fresh: FxHashSet<Value> = FxHashSet::default();
            for &value in &block.body {
                for operand in act[value].operands.iter().filter(|it| fresh.contains(it)) {
                    self.is_operand[*operand] = true;
                }
                match act[value].op {
                    IrOp::Load(_)
                        if uses[value] == 1 && self.is_variable(act[value].operands[0]) =>
                    {
                        fresh.insert(value);
                    }
                    op if op.has_effect() => fresh = FxHashSet::default(),
                    _ => {}
                }
            }
            block
                .exit
                .values()
                .filter(|it| fresh.contains(it))
                .for_each(|it| self.is_operand[it] = true);
        }
    }

    fn is_variable(&self, address: Value) -> bool {
        matches!(self.act.as_literal(address), Some(Literal::Address(..)))
    }

    fn choose_names(&mut self) {
        let act = self.act;
        let mut data = Vec::new();
        if let Some(program) = self.program {
            act.for_each_object(&program.statics, |object| {
                if let AddressedObject::Data(id) = object {
                    data.push(program.statics.data[id].name.as_str());
                }
            });
        }
        // A variable that shadows another is `x'`, then `x'2`.
        let mut taken: FxHashMap<&str, usize> = data.into_iter().map(|name| (name, 1)).collect();
        for slot in &act.slots {
            let earlier = taken.entry(&slot.name).or_default();
            self.slots.push(match *earlier {
                0 => slot.name.to_string(),
                1 => format!("{}'", slot.name),
                count => format!("{}'{count}", slot.name),
            });
            *earlier += 1;
        }

        let naming_bindings = act.naming_bindings();
        let mut versions: FxHashMap<&str, usize> = FxHashMap::default();
        let mut temporaries =
            (1..).map(|number| format!("t{number}")).filter(|name| !taken.contains_key(&**name));
        let defined =
            self.order.iter().flat_map(|&id| act[id].parameters.iter().chain(&act[id].body));
        for &value in defined.filter(|&&it| act[it].size.is_some() && !self.is_operand[it]) {
            self.names[value] = match naming_bindings.get(&value) {
                Some(VariableBinding { name, .. }) => {
                    let version = versions.entry(name).and_modify(|it| *it += 1).or_insert(1);
                    format!("{name}.{version}")
                }
                None => temporaries.next().unwrap_or_default(),
            };
        }
    }

    fn blocks(&self, name: String) -> Vec<BlockText> {
        let block = |(index, &id): (usize, &BlockId)| {
            let block = &self.act[id];
            let written = block.body.iter().filter(|&&value| !self.is_operand[value]);
            let lines = written.map(|&value| (self.instruction(value), self.act[value].span));
            let outcome = |position: usize| match block.exit {
                Exit::Branch(..) => ["true", "false"][position].into(),
                Exit::Table(..) => position.to_string(),
                _ => String::new(),
            };
            let edges = block.exit.edges().iter().enumerate();
            BlockText {
                heading: match index {
                    0 => format!("{name}({})", self.list(&block.parameters)),
                    _ => self.target(id, &block.parameters),
                },
                purpose: block.name,
                lines: lines.chain([(self.exit(&block.exit), block.span)]).collect(),
                successors: edges
                    .map(|(at, edge)| (self.numbers[edge.target], outcome(at)))
                    .collect(),
            }
        };
        self.order.iter().enumerate().map(block).collect()
    }

    fn target(&self, block: BlockId, values: &[Value]) -> String {
        match values {
            [] => format!("B{}", self.numbers[block]),
            _ => format!("B{}({})", self.numbers[block], self.list(values)),
        }
    }

    fn exit(&self, exit: &Exit) -> String {
        let edge = |edge: &FlowEdge| self.target(edge.target, &edge.arguments);
        match exit {
            Exit::Jump(only) => format!("goto {}", edge(only)),
            Exit::Branch(test, [yes, no]) => {
                format!("if {} goto {} else {}", self.value(*test), edge(yes), edge(no))
            }
            Exit::Table(index, edges) => {
                let edges: Vec<String> = edges.iter().map(edge).collect();
                format!("goto [{}][{}]", edges.join(", "), self.value(*index))
            }
            Exit::Return(values) if values.is_empty() => "return".into(),
            Exit::Return(values) => format!("return {}", self.list(values)),
            Exit::Stop => "stop".into(),
            Exit::Unreachable => "unreachable".into(),
        }
    }

    fn instruction(&self, value: Value) -> String {
        let operands = &self.act[value].operands[..];
        let operand = |index: usize| self.value(operands[index]);
        let right = match self.act[value].op {
            IrOp::Binary(op) => format!("{} {} {}", operand(0), symbol(op), operand(1)),
            IrOp::Not => format!("!{}", operand(0)),
            IrOp::Widen => format!("widen {}", operand(0)),
            IrOp::Narrow => format!("narrow {}", operand(0)),
            IrOp::High => format!("high {}", operand(0)),
            IrOp::Join => format!("join {}, {}", operand(0), operand(1)),
            IrOp::Copy => operand(0),
            IrOp::SecondResult => "second result".into(),
            IrOp::Load(_) => self.memory(operands[0], value),
            IrOp::Store(_) => format!("{} = {}", self.memory(operands[1], operands[0]), operand(0)),
            IrOp::Input(port) => format!("port[0x{port:02x}]"),
            IrOp::Output(port) => format!("port[0x{port:02x}] = {}", operand(0)),
            IrOp::Call(act) => {
                format!("call {}({})", self.object(AddressedObject::Act(act)), self.list(operands))
            }
            IrOp::CallIndirect => {
                let last = operands.len() - 1;
                format!("call (*{})({})", operand(last), self.list(&operands[..last]))
            }
            IrOp::Service(service) => format!("{}({})", routine(service), self.list(operands)),
            IrOp::Probe(id) => format!("probe{}({})", id.index(), self.list(operands)),
            IrOp::Assembly(id) => {
                let words = self.program.map_or(&[][..], |it| &it.statics.assemblies[id].words);
                let mut shown: Vec<String> = (words.iter().take(MOST_RAW_WORDS))
                    .map(|(word, _)| match word {
                        InlineWord::Text(text) => format!("{text} "),
                        InlineWord::Push(literal, _) => format!("{} ", self.literal(*literal)),
                    })
                    .collect();
                shown.extend((words.len() > MOST_RAW_WORDS).then(|| "… ".into()));
                format!("{{@ {}@}}({})", shown.concat(), self.list(operands))
            }
            IrOp::Literal(_) | IrOp::Parameter => self.value(value),
        };
        match self.act[value].size {
            Some(_) => format!("{} = {right}", self.names[value]),
            None => right,
        }
    }

    /// The memory at an address, to or from which a value moves.
    fn memory(&self, address: Value, moved: Value) -> String {
        let Some(Literal::Address(object, offset)) = self.act.as_literal(address) else {
            return format!("*{}", self.value(address));
        };
        let whole = self.program.map(|program| self.act.object_size(object, &program.statics));
        match offset == 0 && whole == Some(self.act.size(moved).bytes()) {
            true => self.object(object),
            false => format!("{}@{offset}", self.object(object)),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: Value) -> String {
        match self.act.as_literal(value) {
            Some(literal) => self.literal(literal),
            None if self.is_operand[value] => self.memory(self.act[value].operands[0], value),
            None => self.names[value].clone(),
        }
    }

    fn literal(&self, literal: Literal) -> String {
        let (object, offset) = match literal {
            Literal::Number(number) => return number.to_string(),
            Literal::Address(object, offset) => (self.object(object), offset),
        };
        match offset {
            0 if object.starts_with('"') => object,
            0 => format!("&{object}"),
            _ => format!("&{object}@{offset}"),
        }
    }

    fn object(&self, object: AddressedObject) -> String {
        match (object, self.program) {
            (AddressedObject::Slot(slot), _) => self.slots[slot].clone(),
            (AddressedObject::Act(act), Some(program)) => program.act_name(act),
            (AddressedObject::Data(id), Some(program)) => {
                let data = &program.statics.data[id];
                let (start, rest) =
                    data.image.bytes.split_at(data.image.bytes.len().min(LONGEST_QUOTE));
                match data.kind {
                    DataKind::Text => quoted(start, '"') + if rest.is_empty() { "" } else { "…" },
                    _ => data.name.clone(),
                }
            }
            (AddressedObject::Act(act), None) => format!("act{}", act.index()),
            (AddressedObject::Data(data), None) => format!("data{}", data.index()),
        }
    }
}

/// An operator that ends in `s` is signed.
fn symbol(op: Binary) -> &'static str {
    match op {
        Binary::Add => "+",
        Binary::Subtract => "-",
        Binary::Multiply => "*",
        Binary::MultiplyHigh => "*high",
        Binary::Divide => "/",
        Binary::Remainder => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::ShiftLeft => "<<",
        Binary::ShiftRight => ">>",
        Binary::Equal => "==",
        Binary::NotEqual => "!=",
        Binary::Less => "<",
        Binary::Greater => ">",
        Binary::SignedDivide => "/s",
        Binary::SignedRemainder => "%s",
        Binary::SignedShiftRight => ">>s",
    }
}

fn routine(service: Service) -> String {
    match service {
        Service::Wide(operation) => format!("wide_{operation:?}"),
        Service::Print(format, PrintStream::Output) => format!("print_{format:?}"),
        Service::Print(format, PrintStream::Error) => format!("eprint_{format:?}"),
        other => format!("{other:?}"),
    }
    .to_lowercase()
}
