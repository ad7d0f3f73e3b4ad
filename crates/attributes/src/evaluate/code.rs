//! Translates the rules into code for a machine with an accumulator and a stack.
//!
//! There is one *routine* for each attribute in each place of a production. It tries the guards of the
//! equations from the last to the first, and returns the value of the first equation that applies.
//! Another routine for each kind of node runs the checks. A routine is translated when it is first needed.

use ublc_source::stack::with_enough_stack;

use super::Origin;
use crate::notation::AttributeKind;
use crate::read::syntax::{ProductionId, StatementId};
use crate::rules::terms::{Binary, Complaint, Literal, Term, TermId, Unary};
use crate::rules::{AttributeId, Rules, Typer};
use crate::values::{Heap, Value};

/// An instruction leaves its result in the accumulator. A last operand is taken from there, and any
/// other from the stack.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Load(Value),
    This,
    Position,
    Field(u8),
    Children,
    Push,
    /// These four are the only ones that read attributes.
    ReadThis(AttributeId),
    ReadField(u8, AttributeId),
    Read(AttributeId),
    /// The stack has a list of nodes and the values so far. The accumulator counts those values.
    Gather(AttributeId),
    Unary(Unary),
    Binary(Binary),
    Call {
        function: u16,
        arguments: u8,
    },
    Jump(u32),
    /// Each of these jumps if the outcome of its test is `when`.
    JumpIfAmong {
        set: u64,
        when: bool,
        target: u32,
    },
    JumpIfIs {
        value: Value,
        when: bool,
        target: u32,
    },
    JumpIfEqual {
        when: bool,
        target: u32,
    },
    /// These two loop over the list in the accumulator.
    FirstPosition,
    JumpIfPastEnd(u32),
    NextPosition(u32),
    Fail {
        check: StatementId,
        complaint: Complaint,
        arguments: u8,
    },
    Return(Origin),
    Stop,
}

/// The place of a node for which a routine is made.
#[derive(Clone, Copy)]
pub struct Site {
    /// The kind of the production's head.
    pub kind: usize,
    /// The field that holds the node, unless it is the head.
    pub field: Option<usize>,
    pub in_library: bool,
}

/// The jumps that go to one place, which is not known yet.
type Label = Vec<usize>;

pub struct Translator<'a> {
    rules: &'a Rules,
    site: Site,
    typer: Typer<'a>,
    heap: &'a mut Heap,
    code: &'a mut Vec<Instruction>,
}

const CHECKED: &str = "the rules were checked when they were read";

impl<'a> Translator<'a> {
    pub fn new(
        rules: &'a Rules,
        site: Site,
        heap: &'a mut Heap,
        code: &'a mut Vec<Instruction>,
    ) -> Self {
        Translator { rules, site, typer: Typer::new(rules, site.kind), heap, code }
    }

    /// Appends the routine of an attribute.
    pub fn attribute(mut self, id: AttributeId) {
        let Site { kind, field, in_library } = self.site;
        let (rules, production) = (self.rules, &self.rules.signature.kinds[kind]);
        let (attribute, node) =
            (&rules.attributes[id], field.map_or("this", |it| production.fields[it].name));
        for equation in rules.candidates(attribute, kind, node, in_library) {
            let fails = self.guard(rules.syntax.statements[equation].production);
            let value = self.typer.equation(equation, id).expect(CHECKED);
            self.value(value);
            self.code.push(Instruction::Return(Origin::Equation(equation)));
            if fails.is_empty() {
                return;
            }
            self.place(fails);
        }
        let (instruction, origin) = match production.field(&attribute.name) {
            Some(field) if attribute.kind == AttributeKind::Intrinsic => {
                (Instruction::Field(field as u8), Origin::Intrinsic)
            }
            _ if attribute.is_copied && attribute.nodes.contains(kind) => {
                (Instruction::ReadThis(id), Origin::Copied)
            }
            _ => (Instruction::Load(attribute.default_value(self.heap)), Origin::Default),
        };
        self.code.extend([instruction, Instruction::Return(origin)]);
    }

    /// Appends a routine that runs the checks of a node, and then demands its `wanted` attributes.
    pub fn checks(mut self, wanted: &[AttributeId]) {
        let (rules, Site { kind, in_library, .. }) = (self.rules, self.site);
        let production = |id: StatementId| rules.syntax.statements[id].production;
        let applies = |&id: &StatementId| {
            rules.heads[production(id)].contains(kind) && rules.holds(id, None, in_library)
        };
        let checks: Vec<StatementId> = rules.checks.iter().copied().filter(applies).collect();
        for neighbours in checks.chunk_by(|&a, &b| production(a) == production(b)) {
            let fails = self.guard(production(neighbours[0]));
            neighbours.iter().for_each(|&check| self.check(check));
            self.place(fails);
        }
        self.demands(wanted);
    }

    /// Appends a routine that only demands the `wanted` attributes of a node.
    pub fn demands(self, wanted: &[AttributeId]) {
        let own =
            wanted.iter().filter(|&&id| self.rules.attributes[id].nodes.contains(self.site.kind));
        self.code.extend(own.map(|&id| Instruction::ReadThis(id)).chain([Instruction::Stop]));
    }

    /// Returns the jumps that are taken if the guard fails.
    fn guard(&mut self, production: ProductionId) -> Label {
        let mut fails = Label::new();
        if let Some(guard) = self.typer.guard(production).expect(CHECKED) {
            self.condition(guard, false, &mut fails);
        }
        fails
    }

    fn check(&mut self, id: StatementId) {
        let check = self.typer.check(id).expect(CHECKED);
        let (mut holds, mut done) = (Label::new(), Label::new());
        let start = check.list.map(|list| {
            self.code.push(Instruction::FirstPosition);
            let start = self.code.len() as u32;
            self.value(list);
            self.jump(Instruction::JumpIfPastEnd(0), &mut done);
            start
        });
        self.condition(check.condition, true, &mut holds);
        let arguments = self.arguments(&check.arguments);
        self.code.push(Instruction::Fail { check: id, complaint: check.complaint, arguments });
        self.place(holds);
        self.code.extend(start.map(Instruction::NextPosition));
        self.place(done);
    }

    fn jump(&mut self, jump: Instruction, label: &mut Label) {
        label.push(self.code.len());
        self.code.push(jump);
    }

    /// Makes the jumps go to the next instruction. This is backpatching.
    fn place(&mut self, label: Label) {
        use Instruction::*;
        let here = self.code.len() as u32;
        for jump in label {
            let (Jump(target)
            | JumpIfAmong { target, .. }
            | JumpIfIs { target, .. }
            | JumpIfEqual { target, .. }
            | JumpIfPastEnd(target)) = &mut self.code[jump]
            else {
                unreachable!("a label lists jumps")
            };
            *target = here;
        }
    }

    fn arguments(&mut self, terms: &[TermId]) -> u8 {
        for &term in terms {
            self.value(term);
            self.code.push(Instruction::Push);
        }
        terms.len() as u8
    }

    fn value(&mut self, term: TermId) {
        let instruction = match self.typer.terms[term] {
            Term::Literal(ref literal) => Instruction::Load(literal.value(self.heap)),
            Term::This => Instruction::This,
            Term::Position => Instruction::Position,
            Term::Field(field) => Instruction::Field(field),
            Term::Children => Instruction::Children,
            Term::Read(node, attribute) => match self.typer.terms[node] {
                Term::This => Instruction::ReadThis(attribute),
                Term::Field(field) => Instruction::ReadField(field, attribute),
                _ => self.after(&[], node, Instruction::Read(attribute)),
            },
            Term::Gather(list, attribute) => {
                self.arguments(&[list]);
                self.code.push(Instruction::Load(Value::ZERO));
                Instruction::Gather(attribute)
            }
            Term::Unary(unary, operand) => self.after(&[], operand, Instruction::Unary(unary)),
            Term::Binary(binary, left, right) => {
                self.after(&[left], right, Instruction::Binary(binary))
            }
            Term::Call(function, ref arguments) => {
                let arguments = arguments.clone();
                Instruction::Call {
                    function,
                    arguments: with_enough_stack(|| self.arguments(&arguments)),
                }
            }
            Term::If(condition, then, otherwise) => {
                return self.choice(condition, |it| it.value(then), |it| it.value(otherwise));
            }
            Term::Not(_) | Term::And(..) | Term::Or(..) | Term::Equal(..) | Term::Among(..) => {
                let load = |truth: bool| {
                    move |it: &mut Self| it.code.push(Instruction::Load(truth.into()))
                };
                return self.choice(term, load(true), load(false));
            }
        };
        self.code.push(instruction);
    }

    /// Appends the code of an instruction's operands, and returns the instruction.
    fn after(&mut self, pushed: &[TermId], last: TermId, instruction: Instruction) -> Instruction {
        with_enough_stack(|| {
            self.arguments(pushed);
            self.value(last);
        });
        instruction
    }

    fn choice(
        &mut self,
        test: TermId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (mut fails, mut end) = (Label::new(), Label::new());
        with_enough_stack(|| {
            self.condition(test, false, &mut fails);
            then(self);
            self.jump(Instruction::Jump(0), &mut end);
            self.place(fails);
            otherwise(self);
        });
        self.place(end);
    }

    /// Appends jumping code, which goes to `label` if the term's value is `when`.
    fn condition(&mut self, term: TermId, when: bool, label: &mut Label) {
        let jump = match self.typer.terms[term] {
            Term::Literal(Literal::Value(truth)) if truth.is_true() == when => Instruction::Jump(0),
            Term::Literal(_) => return,
            Term::Not(operand) => {
                return with_enough_stack(|| self.condition(operand, !when, label));
            }
            Term::And(left, right) => return self.short_circuit([left, right], false, when, label),
            Term::Or(left, right) => return self.short_circuit([left, right], true, when, label),
            Term::Among(value, set) => {
                self.after(&[], value, Instruction::JumpIfAmong { set, when, target: 0 })
            }
            Term::Equal(left, right) => match &self.typer.terms[right] {
                Term::Literal(literal) => {
                    let value = literal.value(self.heap);
                    self.after(&[], left, Instruction::JumpIfIs { value, when, target: 0 })
                }
                _ => self.after(&[left], right, Instruction::JumpIfEqual { when, target: 0 }),
            },
            _ => {
                let is_false = Instruction::JumpIfIs { value: Value::ZERO, when: !when, target: 0 };
                self.after(&[], term, is_false)
            }
        };
        self.jump(jump, label);
    }

    /// The left operand alone decides the result if it has the value `decisive`.
    fn short_circuit(
        &mut self,
        [left, right]: [TermId; 2],
        decisive: bool,
        when: bool,
        label: &mut Label,
    ) {
        let mut past = Label::new();
        with_enough_stack(|| {
            self.condition(left, decisive, if decisive == when { label } else { &mut past });
            self.condition(right, when, label);
        });
        self.place(past);
    }
}
