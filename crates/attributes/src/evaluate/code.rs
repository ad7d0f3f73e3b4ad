//! Translates the rules into [`Instruction`]s.
//!
//! There is one *routine* for each attribute in each place of a production. It tries the guards of the
//! equations from the last to the first, and returns the value of the first equation that applies.
//! Another routine for each kind of node runs the checks. A routine is translated when it is first needed.

use std::ops::Range;

use rustc_hash::FxHashMap;
use ublc_source::stack::with_enough_stack;

use super::Origin;
use super::instructions::Instruction;
use crate::notation::AttributeKind;
use crate::read::syntax::StatementId;
use crate::rules::terms::{Literal, Term, TermId};
use crate::rules::{AttributeId, Rules, Typer};
use crate::values::{Heap, Value};

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// The code of each equation, or run of checks, that is the same for every kind of node. The rules
    /// for `Expr` would otherwise be translated a dozen times.
    fragments: FxHashMap<StatementId, Range<usize>>,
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
    fragments: &'a mut FxHashMap<StatementId, Range<usize>>,
}

const CHECKED: &str = "the rules were checked when they were read";

impl<'a> Translator<'a> {
    pub fn new(rules: &'a Rules, site: Site, heap: &'a mut Heap, code: &'a mut Code) -> Self {
        let Code { instructions: code, fragments } = code;
        Translator { rules, site, typer: Typer::new(rules, site.kind), heap, code, fragments }
    }

    /// Appends code that starts with a statement's guard, and is skipped if that guard fails.
    fn guarded(&mut self, first: StatementId, translate: impl FnOnce(&mut Self)) {
        if let Some(fragment) = self.fragments.get(&first) {
            return self.code.extend_from_within(fragment.clone());
        }
        let (start, mut fails) = (self.code.len(), Label::new());
        self.typer.depends_on_kind = false;
        if let Some(guard) =
            self.typer.guard(self.rules.syntax.statements[first].production).expect(CHECKED)
        {
            self.condition(guard, false, &mut fails);
        }
        translate(self);
        self.place(fails);
        if !self.typer.depends_on_kind {
            self.fragments.insert(first, start..self.code.len());
        }
    }

    /// Appends the routine of an attribute.
    pub fn attribute(mut self, id: AttributeId) {
        let Site { kind, field, in_library } = self.site;
        let (rules, production) = (self.rules, &self.rules.signature.kinds[kind]);
        let (attribute, node) =
            (&rules.attributes[id], field.map_or("this", |it| production.fields[it].name));
        for equation in rules.candidates(attribute, kind, node, in_library) {
            self.guarded(equation, |it| {
                let value = it.typer.equation(equation, id).expect(CHECKED);
                it.result(value, Origin::Equation(equation));
            });
            if rules.syntax.productions[rules.syntax.statements[equation].production]
                .guard
                .is_none()
            {
                return;
            }
        }
        match production.field(&attribute.name) {
            Some(field) if attribute.kind == AttributeKind::Intrinsic => {
                self.code.extend([
                    Instruction::Field(field as u8),
                    Instruction::Return(Origin::Intrinsic),
                ]);
            }
            _ if attribute.is_copied && attribute.nodes.contains(kind) => {
                self.code.extend([Instruction::ReadThis(id), Instruction::Return(Origin::Copied)]);
            }
            _ => self.code.push(Instruction::ReturnValue(
                attribute.default_value(self.heap),
                Origin::Default,
            )),
        }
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
            self.guarded(neighbours[0], |it| neighbours.iter().for_each(|&check| it.check(check)));
        }
        self.demands(wanted);
    }

    /// Appends a routine that only demands the `wanted` attributes of a node.
    pub fn demands(self, wanted: &[AttributeId]) {
        let own =
            wanted.iter().filter(|&&id| self.rules.attributes[id].nodes.contains(self.site.kind));
        self.code.extend(own.map(|&id| Instruction::ReadThis(id)).chain([Instruction::Stop]));
    }

    fn check(&mut self, id: StatementId) {
        let check = self.typer.check(id).expect(CHECKED);
        let (mut holds, mut done) = (Label::new(), Label::new());
        let start = check.list.map(|list| {
            self.code.push(Instruction::FirstPosition);
            let start = self.code.len();
            self.value(list);
            self.jump(Instruction::JumpIfPastEnd(0), &mut done);
            start
        });
        self.condition(check.condition, true, &mut holds);
        let arguments = self.arguments(&check.arguments);
        self.code.push(Instruction::Fail { check: id, complaint: check.complaint, arguments });
        self.place(holds);
        self.code.extend(start.map(|start| Instruction::NextPosition(self.distance_back(start))));
        self.place(done);
    }

    fn jump(&mut self, jump: Instruction, label: &mut Label) {
        label.push(self.code.len());
        self.code.push(jump);
    }

    /// Makes the jumps go to the next instruction. This is backpatching.
    fn place(&mut self, label: Label) {
        for jump in label {
            let distance = self.code.len() - jump - 1;
            *self.code[jump].distance_mut().expect("a label lists jumps") = distance as i32;
        }
    }

    /// The distance of a jump to `target`, if the jump is the next instruction.
    fn distance_back(&self, target: usize) -> i32 {
        target as i32 - self.code.len() as i32 - 1
    }

    /// Appends code that returns the value of a term.
    fn result(&mut self, term: TermId, origin: Origin) {
        let mut fails = Label::new();
        match self.typer.terms[term] {
            Term::Literal(ref literal) => {
                self.code.push(Instruction::ReturnValue(literal.value(self.heap), origin))
            }
            Term::If(condition, then, otherwise) => with_enough_stack(|| {
                self.condition(condition, false, &mut fails);
                self.result(then, origin);
                self.place(fails);
                self.result(otherwise, origin);
            }),
            _ => {
                self.value(term);
                self.code.push(Instruction::Return(origin));
            }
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
                self.code.extend([Instruction::Load(Value::ZERO), Instruction::Push]);
                let (start, mut done) = (self.code.len(), Label::new());
                self.jump(Instruction::NextNode(0), &mut done);
                self.code.push(Instruction::Read(attribute));
                self.code.push(Instruction::KeepValue(self.distance_back(start)));
                return self.place(done);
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
            Term::Among(value, set) => self.among(value, set, when, label),
            Term::Equal(left, right) => match &self.typer.terms[right] {
                Term::Literal(literal) => {
                    let value = literal.value(self.heap);
                    match 1_u64.checked_shl(value.0) {
                        Some(set) => self.among(left, set, when, label),
                        None => self.after(
                            &[],
                            left,
                            Instruction::JumpIfIs { value, when, distance: 0 },
                        ),
                    }
                }
                _ => self.after(&[left], right, Instruction::JumpIfEqual { when, distance: 0 }),
            },
            // The set holds only `false`.
            _ => self.among(term, 1, !when, label),
        };
        self.jump(jump, label);
    }

    /// Appends the code of a value, and returns the jump that tests it.
    fn among(&mut self, value: TermId, set: u64, when: bool, label: &mut Label) -> Instruction {
        let distance = 0;
        match self.typer.terms[value] {
            Term::Read(node, attribute) if matches!(self.typer.terms[node], Term::This) => {
                self.jump(Instruction::TestThis { attribute, set, when, distance }, label);
            }
            Term::Read(node, attribute) if let Term::Field(field) = self.typer.terms[node] => {
                self.jump(Instruction::TestField { field, attribute, set, when, distance }, label);
            }
            _ => with_enough_stack(|| self.value(value)),
        }
        Instruction::JumpIfAmong { set, when, distance }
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
