//! The line table: the source of each instruction, and the addresses at which a step or a
//! breakpoint stops.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use ublc_source::{FileId, Sources, Span};
use ublc_uxn::{AssembledRom, MEMORY_BYTES, Opcode};

use crate::driver::{Analysed, CompiledProgram};
use crate::lower::sites::SiteKind;
use crate::syntax::ast::{Ast, Node, NodeId};

pub struct LineTable {
    /// For each address, the statement or the Uxntal word of the instruction there.
    sources: Vec<Option<Span>>,
    /// The addresses at which a line starts, in order.
    starts: Vec<(u16, Span)>,
    /// Those of the `starts` that are not in a standard module.
    pub steps: FixedBitSet,
    /// The addresses at which a call has just returned to code that is not in a standard module.
    pub returns: FixedBitSet,
    /// The first line of each act that the machine calls.
    pub entries: FixedBitSet,
}

/// A statement, or another part of an act at which the debugger stops.
struct Statement {
    span: Span,
    /// The part before its first block.
    head: Span,
    /// The index of the statement around it.
    parent: Option<usize>,
    is_raw: bool,
    /// Whether each iteration of a loop starts here. A loop on one line then stops each time.
    starts_iteration: bool,
}

impl LineTable {
    fn new() -> LineTable {
        let empty = FixedBitSet::with_capacity(MEMORY_BYTES);
        let (steps, returns, entries) = (empty.clone(), empty.clone(), empty);
        LineTable { sources: vec![None; MEMORY_BYTES], starts: Vec::new(), steps, returns, entries }
    }

    pub fn of_uxntal(assembly: &AssembledRom, sources: &Sources) -> LineTable {
        let (mut table, mut previous) = (LineTable::new(), None);
        for &(address, span) in &assembly.instructions {
            let line = Some((span.file, sources.position(span).line));
            table.add(address, span, std::mem::replace(&mut previous, line) != line, true);
            table.returns.extend(return_address(assembly, address));
        }
        table
    }

    pub fn of_program(
        program: &CompiledProgram,
        analysed: &Analysed,
        sources: &Sources,
    ) -> LineTable {
        let (ast, origins, mut table) = (&analysed.ast, program.origins(), LineTable::new());
        let mut statements = Vec::new();
        analysed.items().for_each(|item| gather(ast, item, None, false, &mut statements));
        let is_users = |span: Span| !analysed.modules.is_standard(span.file);
        let (mut previous, mut act, mut iterations) = (None, None, FxHashSet::default());
        let mut first_lines = Vec::new();
        for &(address, _) in &program.assembly.instructions {
            let origin = origins.at(address);
            let Some(word) = origin.span else { continue };
            if std::mem::replace(&mut act, origin.act) != origin.act {
                previous = None;
            }
            let Some(statement) = around(&statements, word) else {
                table.sources[usize::from(address)] = Some(word);
                continue;
            };
            let span = if statement.is_raw { word } else { statement.head };
            // A jump at a closing brace belongs to no statement inside, and starts no line.
            let is_jump = word.range().is_empty() && sources.text(statement.span) != "}";
            let line = Some((span.file, sources.position(span).line));
            let starts_line = !is_jump
                && (line != previous || statement.starts_iteration && !iterations.contains(&span));
            if starts_line {
                first_lines
                    .extend(origin.act.filter(|_| previous.is_none()).map(|it| (it.1, address)));
                iterations.insert(span);
                previous = line;
            }
            table.add(address, if is_jump { word } else { span }, starts_line, is_users(span));
            if program.instrumentation.table.probes.is_empty() && is_users(span) {
                table.returns.extend(return_address(&program.assembly, address));
            }
        }

        let instrumentation = &program.instrumentation;
        for (address, probe) in &instrumentation.table.probes {
            let site = instrumentation.site(probe.site).expect("each probe has a site");
            let is_in_statement = around(&statements, site.span).is_some();
            match site.kind {
                SiteKind::Return if is_in_statement && is_users(site.span) => {
                    table.returns.insert(usize::from(*address) + 1);
                }
                // The machine's own call has the span of the act's name.
                SiteKind::Return if is_users(site.span) => {
                    let first = first_lines.iter().filter(|it| it.0 == site.span);
                    table.entries.extend(first.map(|it| usize::from(it.1)));
                }
                _ => {}
            }
        }
        table
    }

    fn add(&mut self, address: u16, span: Span, starts_line: bool, is_users: bool) {
        self.sources[usize::from(address)] = Some(span);
        if starts_line {
            self.starts.push((address, span));
            self.steps.set(address.into(), is_users);
        }
    }

    pub fn source(&self, address: u16) -> Option<Span> {
        self.sources[usize::from(address)]
    }

    /// Finds the first line from `line` on that has code. Returns it with the addresses at which it
    /// starts.
    pub fn breakpoint(
        &self,
        sources: &Sources,
        file: FileId,
        line: usize,
    ) -> Option<(usize, Vec<u16>)> {
        let in_file = self.starts.iter().filter(|start| start.1.file == file);
        let lines = in_file.map(|&(address, span)| (sources.position(span).line, address));
        let found = lines.clone().map(|it| it.0).filter(|&it| it >= line).min()?;
        Some((found, lines.filter(|it| it.0 == found).map(|it| it.1).collect()))
    }

    /// Returns the address of the first line inside a span.
    pub fn first_start_in(&self, span: Span) -> Option<u16> {
        self.starts.iter().find(|start| span.contains(start.1)).map(|start| start.0)
    }
}

/// If the instruction at `address` is a call, returns the address after it.
fn return_address(assembly: &AssembledRom, address: u16) -> Option<usize> {
    let length = match Opcode(assembly.byte(address)).base() {
        Opcode::JSI => 3,
        Opcode::JSR => 1,
        _ => return None,
    };
    Some(address.wrapping_add(length).into())
}

/// Returns the innermost statement that holds a span. `statements` are in order of their starts.
fn around(statements: &[Statement], span: Span) -> Option<&Statement> {
    let last = statements.partition_point(|it| it.span.before() <= span.before()).checked_sub(1);
    let mut outwards = std::iter::successors(last, |&index| statements[index].parent);
    outwards.find(|&index| statements[index].span.contains(span)).map(|index| &statements[index])
}

fn gather(
    ast: &Ast,
    node: NodeId,
    parent: Option<usize>,
    starts_iteration: bool,
    all: &mut Vec<Statement>,
) {
    let span = ast.span(node);
    let add = |span: Span, head: Span, parent: Option<usize>, all: &mut Vec<Statement>| {
        let is_raw = matches!(ast[node], Node::Raw { .. });
        let starts_iteration = starts_iteration || matches!(ast[node], Node::While { .. });
        all.push(Statement { span, head, parent, is_raw, starts_iteration });
        Some(all.len() - 1)
    };
    let up_to = |part: NodeId| Span { end: ast.outer_span(part).end.max(span.start), ..span };
    ublc_source::stack::with_enough_stack(|| match ast[node] {
        // The act around a single expression has no text.
        Node::Act { .. } if span.range().is_empty() => {}
        Node::Act { body, .. } => {
            gather(ast, body, None, false, all);
            // The closing brace stands for the act's return.
            let brace = Span { start: span.end - 1, ..span };
            add(brace, brace, None, all);
        }
        Node::Block { body } => {
            let has_code = |&&it: &&NodeId| !matches!(ast[it], Node::Const { .. });
            for (index, &inner) in ast[body].iter().filter(has_code).enumerate() {
                gather(ast, inner, parent, starts_iteration && index == 0, all);
            }
        }
        Node::If { test, then, otherwise } => {
            let parent = add(span, up_to(test), parent, all);
            [Some(then), otherwise]
                .into_iter()
                .flatten()
                .for_each(|it| gather(ast, it, parent, false, all));
        }
        Node::While { test, body } => {
            gather(ast, body, add(span, up_to(test), parent, all), false, all)
        }
        Node::For { range, body, .. } => {
            gather(ast, body, add(span, up_to(range), parent, all), true, all)
        }
        Node::DoWhile { body, test } => {
            let parent = add(span, span.before(), parent, all);
            gather(ast, body, parent, true, all);
            add(ast.span(test), ast.span(test), parent, all);
        }
        Node::Match { value, arms, otherwise } => {
            let parent = add(span, up_to(value), parent, all);
            ast[arms].iter().chain(&otherwise).for_each(|&it| gather(ast, it, parent, false, all));
        }
        Node::Arm { body, .. } => gather(ast, body, parent, false, all),
        _ => _ = add(span, span, parent, all),
    });
}
