//! The checker is an attribute grammar in fact: a trace of the pass is audited against the static
//! table and the tree.

use std::cell::RefCell;
use std::fmt::Debug;

use rustc_hash::{FxHashMap, FxHashSet};

use super::*;
use crate::semantics::attributes::{Attribute, Flow};
use crate::semantics::notation::Rule;
use crate::semantics::rules;
use crate::syntax::ast::{Node, NodeId};

#[derive(Clone, Copy, Debug)]
enum Event {
    Enter(&'static str, NodeId),
    Leave,
    Begin(&'static str),
    Read(NodeId, Attribute),
    Write(NodeId, Attribute),
}

#[derive(Default)]
struct Recorder(RefCell<Vec<Event>>);

impl Tracer for Recorder {
    fn enter(&self, production: &'static str, this: NodeId) {
        self.0.borrow_mut().push(Event::Enter(production, this));
    }

    fn leave(&self) {
        self.0.borrow_mut().push(Event::Leave);
    }

    fn begin(&self, equation: &'static str) {
        self.0.borrow_mut().push(Event::Begin(equation));
    }

    fn read(&self, node: NodeId, attribute: Attribute) {
        self.0.borrow_mut().push(Event::Read(node, attribute));
    }

    fn write(&self, node: NodeId, attribute: Attribute) {
        self.0.borrow_mut().push(Event::Write(node, attribute));
    }
}

/// A production's name, and the text of one of its equations.
type Row = (&'static str, &'static str);

fn flatten(rules: &'static [Rule]) -> Vec<&'static Rule> {
    let inside = |rule: &'static Rule| match rule {
        Rule::Under(_, rules) => flatten(rules),
        _ => vec![rule],
    };
    rules.iter().flat_map(inside).collect()
}

fn static_equations() -> FxHashSet<Row> {
    let mut rows = FxHashSet::default();
    for production in rules::table() {
        for rule in flatten(production.rules) {
            if let Rule::Equation(text) | Rule::Default(text) = *rule {
                rows.insert((production.name, text));
            }
        }
    }
    rows
}

#[derive(Debug, PartialEq, Eq)]
enum Breach {
    /// An instance has a value that no equation of the table gave it.
    NoEquation,
    WrittenTwice,
    /// A synthesized attribute is written by another than its node, or an inherited one by
    /// another than its node's parent.
    WrongDirection,
    ReadTooEarly,
    /// The node read is neither in the production nor a declaration that its head refers to.
    ReadFromAfar,
    /// The equation's text does not name the attribute that it read.
    HiddenRead,
}

/// Replays a trace.
struct Audit<'a> {
    checked: &'a Checked,
    table: &'a FxHashSet<Row>,
    parents: FxHashMap<NodeId, NodeId>,
    productions: Vec<(&'static str, NodeId)>,
    equation: Option<&'static str>,
    written: FxHashSet<(NodeId, Attribute)>,
    used: FxHashSet<Row>,
    breaches: Vec<(Breach, String)>,
}

impl<'a> Audit<'a> {
    fn of(checked: &'a Checked, table: &'a FxHashSet<Row>, events: &[Event]) -> Audit<'a> {
        let (mut parents, mut waiting) = (FxHashMap::default(), checked.modules.roots().to_vec());
        while let Some(node) = waiting.pop() {
            checked.ast.for_each_child(node, |child| {
                assert_eq!(parents.insert(child, node), None, "a node has one parent");
                waiting.push(child);
            });
        }
        let (productions, equation, written, used, breaches) = Default::default();
        let mut audit =
            Audit { checked, table, parents, productions, equation, written, used, breaches };
        for &event in events {
            match event {
                Event::Enter(production, this) => audit.productions.push((production, this)),
                Event::Leave => _ = audit.productions.pop(),
                Event::Begin(text) => assert_eq!(audit.equation.replace(text), None),
                Event::Read(node, attribute) => audit.read(node, attribute),
                Event::Write(node, attribute) => audit.write(node, attribute),
            }
        }
        audit.find_untraced_instances();
        audit
    }

    fn require(&mut self, holds: bool, breach: Breach, node: NodeId, attribute: Attribute) {
        if !holds {
            let at = self.checked.sources.position(self.checked.ast.span(node));
            let place = format!("{attribute:?} at {at:?}, in {:?}", self.productions.last());
            self.breaches.push((breach, place));
        }
    }

    fn read(&mut self, node: NodeId, attribute: Attribute) {
        let (_, this) = *self.productions.last().unwrap();
        let is_near = node == this || self.parents.get(&node) == Some(&this);
        self.require(is_near || self.refers_to(this, node), Breach::ReadFromAfar, node, attribute);
        let is_ready =
            attribute.flow() == Flow::Intrinsic || self.written.contains(&(node, attribute));
        self.require(is_ready, Breach::ReadTooEarly, node, attribute);
        let is_named = self.equation.is_none_or(|text| text.contains(&format!(".{attribute:?}")));
        self.require(is_named, Breach::HiddenRead, node, attribute);
    }

    /// Whether `node` declares the symbol that `this` has looked up, or is the file that it uses.
    fn refers_to(&self, this: NodeId, node: NodeId) -> bool {
        let Checked { analysis, modules, .. } = self.checked;
        let symbol = analysis.attributes.symbol.get(this);
        let symbol = symbol.filter(|_| self.written.contains(&(this, Attribute::symbol)));
        let site = symbol.and_then(|symbol| analysis.symbols[symbol].site);
        site.is_some_and(|site| node == site.identifier || node == site.declaration)
            || modules.import(this).is_some_and(|import| import.root == Some(node))
    }

    fn write(&mut self, node: NodeId, attribute: Attribute) {
        let (production, this) = *self.productions.last().unwrap();
        let row = (production, self.equation.take().unwrap_or_default());
        let defined = row.1.split(['.', '=']).nth(1).map(str::trim);
        let is_listed = self.table.contains(&row) && defined == Some(&format!("{attribute:?}"));
        self.require(is_listed, Breach::NoEquation, node, attribute);
        self.used.insert(row);

        let is_first = self.written.insert((node, attribute));
        self.require(is_first, Breach::WrittenTwice, node, attribute);
        let writer = match attribute.flow() {
            Flow::Inherited => self.parents.get(&node).copied(),
            Flow::Synthesized => Some(node),
            Flow::Intrinsic => None,
        };
        self.require(writer == Some(this), Breach::WrongDirection, node, attribute);
    }

    fn find_untraced_instances(&mut self) {
        let checked = self.checked;
        for node in checked.ast.nodes_from(0) {
            for &attribute in Attribute::COMPUTED {
                let agrees = checked.analysis.attributes.holds(node, attribute)
                    == self.written.contains(&(node, attribute));
                self.require(agrees, Breach::NoEquation, node, attribute);
            }
        }
    }
}

fn trace(loader: &dyn Loader, path: &Path) -> (Checked, Vec<Event>) {
    let recorder = Recorder::default();
    (Checked::new(loader, path, true, &recorder), recorder.0.into_inner())
}

fn trace_text(text: &str) -> (Checked, Vec<Event>) {
    trace(&MemoryLoader::default().with("main.ubl", text), Path::new("main.ubl"))
}

/// Reaches the equations that no conformance program does.
const RARE_PROGRAMS: &[&str] = &[
    "var a: [_]u8; var b = [1]; var c: u8 = { x: 1 }; var d: u8; var e: d; var f: d.T;",
    "var a: [2]u8; var b: [_]u8 = a; var p = null as *u8; enum E { A = E.B as u8, B }",
    "var a: u32;",
    "act main() { missing(); for i in 0..4 {} return 1; }",
];

#[test]
fn every_instance_has_one_equation_which_reads_only_its_production_or_a_declaration() {
    let table = static_equations();
    let mut unused = table.clone();
    let mut audit = |name: &dyn Debug, (checked, events): (Checked, Vec<Event>)| {
        let audit = Audit::of(&checked, &table, &events);
        assert_eq!(audit.breaches, [], "{name:?}");
        unused.retain(|row| !audit.used.contains(row));
    };
    for (cases, loader) in ["run", "errors"].map(conformance_cases) {
        cases.iter().for_each(|path| audit(path, trace(&loader, path)));
    }
    RARE_PROGRAMS.iter().for_each(|text| audit(text, trace_text(text)));
    assert!(unused.is_empty(), "no program reaches {unused:#?}");
}

#[test]
fn the_audit_notices_each_kind_of_breach() {
    let table = static_equations();
    let (checked, events) = trace_text("var far: u8; act main() { far = 7; }");
    let find = |node| checked.ast.nodes_from(0).find(|&id| checked.ast[id] == node).unwrap();
    let seven = find(Node::Integer(7));
    let far = find(Node::Identifier(checked.ast.find_name("far").unwrap()));
    // The events of `this.value = Some(this.lexval)`, for the 7.
    let is_write =
        |event: &Event| matches!(*event, Event::Write(id, Attribute::value) if id == seven);
    let end = events.iter().position(is_write).unwrap() + 1;
    let [begin, read, write] = events[end - 3..end] else { unreachable!() };

    let first_breach = |replacement: &[Event]| {
        let changed = [&events[..end - 3], replacement, &events[end..]].concat();
        Audit::of(&checked, &table, &changed).breaches.into_iter().next().map(|breach| breach.0)
    };
    assert_eq!(first_breach(&[begin, read, write]), None);
    let (enter, leave) = (Event::Enter("literal", far), Event::Leave);
    let cases: [(&[Event], Breach); 6] = [
        (&[Event::Begin("this.value = Some(8)"), write], Breach::NoEquation),
        (&[begin, write, begin, write], Breach::WrittenTwice),
        (&[enter, begin, write, leave], Breach::WrongDirection),
        (&[Event::Read(seven, Attribute::size), begin, write], Breach::ReadTooEarly),
        (&[Event::Read(far, Attribute::dtype), begin, write], Breach::ReadFromAfar),
        (&[begin, Event::Read(seven, Attribute::role), write], Breach::HiddenRead),
    ];
    for (replacement, breach) in cases {
        assert_eq!(first_breach(replacement), Some(breach));
    }
}

/// The tracer sees only what is written in the notation, so nothing may go round it.
#[test]
fn productions_reach_the_columns_only_through_the_notation() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/semantics/rules");
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        let is_peek = |line: &&str| line.contains(".attributes") && !line.contains(".is_written(");
        assert_eq!(text.lines().find(is_peek), None, "{path:?}");
    }
}

#[test]
fn the_table_holds_the_text_of_equations_and_checks() {
    let production = rules::table().find(|production| production.name == "expect").unwrap();
    assert_eq!(production.shape, "Any → … child …");
    let text = |rule: &Rule| match *rule {
        Rule::Equation(text)
        | Rule::Default(text)
        | Rule::Check(text)
        | Rule::Step(text)
        | Rule::Under(text, _) => text.split_whitespace().collect::<String>(),
    };
    let outer: Vec<String> = production.rules.iter().map(text).collect();
    assert_eq!(
        outer,
        [
            "child.expected_size=self.types.size_of(child.expected_type)",
            "self.settle(child)",
            "ifis_integer(child.actual_type)&&is_integer(child.expected_type)",
            "else",
        ]
    );
    let inner: Vec<String> = flatten(production.rules).into_iter().map(text).collect();
    assert_eq!(inner[3], "reportifchild.final_type==ERROR=>size_mismatch(this,child)");
}
