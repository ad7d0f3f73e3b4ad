//! Warnings for code that is valid but is probably a mistake.

use ublc_source::wording::counted;

use super::*;
use crate::semantics::functions::placeholder;
use crate::semantics::hazards::Origin;

impl MessageWriter<'_> {
    pub fn unused(&self, symbol: SymbolId, name: &str) -> Diagnostic {
        let site = self.symbols.site(symbol);
        let span = self.span(site.identifier);
        let prefix = self.underscored(symbol, name);
        let advice = "if this is intended, start the name with `_`";
        match self.symbols.kind(symbol) {
            SymbolKind::Module(_) => {
                let message = format!("the module `{name}` is never used");
                Diagnostic::warning("unused-use", self.span(site.declaration), message)
                    .help("remove this `use`")
            }
            SymbolKind::Act => {
                let message = format!("the act `{name}` is never used");
                Diagnostic::warning("unused-act", span, message).fix(advice, prefix)
            }
            kind => {
                let what = if kind == SymbolKind::Parameter { "parameter" } else { "variable" };
                let message = format!("the {what} `{name}` is never used");
                let warning = Diagnostic::warning("unused-variable", span, message);
                match kind {
                    SymbolKind::Counter => {
                        warning.fix("to only count, write `_`", [Edit::new(span, "_")])
                    }
                    _ => warning.fix(advice, prefix),
                }
            }
        }
    }

    /// Returns the edits that put `_` before an unused name, or none if the new name might be
    /// taken. An unused item may still refer to itself, so those uses are renamed too.
    fn underscored(&self, symbol: SymbolId, name: &str) -> Vec<Edit> {
        if self.ast.find_name(&format!("_{name}")).is_some() {
            return Vec::new();
        }
        let (declared, item) = self.symbols.site(symbol).nodes();
        let mut names = vec![self.span(declared)];
        let mut waiting = Vec::from_iter(self.symbols.is_top_level(symbol).then_some(item));
        while let Some(node) = waiting.pop() {
            match self.ast[node] {
                _ if self.symbol(node) != symbol => {
                    self.ast.for_each_child(node, |it| waiting.push(it))
                }
                Node::Member { name, .. } => names.push(self.span(name)),
                _ => names.push(self.span(node)),
            }
        }
        names.sort();
        names.into_iter().map(|name| Edit::new(name.before(), "_")).collect()
    }

    pub fn unreachable_code(&self, barrier: NodeId, first: NodeId) -> Diagnostic {
        Diagnostic::warning("unreachable-code", self.first_line(first), "this code never runs")
            .related(self.first_line(barrier), "execution never continues after this")
    }

    pub fn foregone_comparison(&self, node: NodeId, outcome: bool) -> Diagnostic {
        let (_, left, right) = self.operation(node);
        let variable = if self.value(left).is_none() { left } else { right };
        let ty = self.expected(variable);
        let (lowest, highest) = bounds(ty).into_inner();
        let message = format!("this comparison is always {outcome}");
        Diagnostic::warning("foregone-comparison", self.span(node), message)
            .label(format!("{} holds only {lowest} to {highest}", self.describe(ty)))
    }

    pub fn self_comparison(&self, node: NodeId) -> Diagnostic {
        let outcome =
            matches!(self.operation(node).0, Op::Equal | Op::LessOrEqual | Op::GreaterOrEqual);
        let message = format!("this comparison is always {outcome}");
        Diagnostic::warning("self-comparison", self.span(node), message)
            .label("both sides are the same variable")
    }

    pub fn or_pattern(&self, pattern: NodeId, value: i64) -> Diagnostic {
        let message = format!("`|` joins bits, so this pattern is the one value {value}");
        Diagnostic::warning("or-pattern", self.span(pattern), message)
            .help("put `,` between several patterns, or put this one in parentheses")
    }

    pub fn falling_range(&self, range: NodeId) -> Diagnostic {
        Diagnostic::warning("falling-range", self.span(range), "this loop never runs")
            .label("a range only counts up")
            .help("to count down, use a `var` and a `while` loop")
    }

    pub fn format_string(&self, literal: NodeId) -> Diagnostic {
        let mark = placeholder(self.ast, literal).unwrap_or_default();
        let message = format!("`{mark}` is printed literally");
        Diagnostic::warning("format-string", self.span(literal), message)
            .help("there are no format strings; each argument is written in turn, as in `println(\"x = \", x)`")
    }

    /// `name` declares the variable that `value` points into.
    pub fn returned_local(&self, value: NodeId, name: NodeId) -> Diagnostic {
        let spelling = self.text(name);
        let message =
            format!("this returns the address of `{spelling}`, which ends when the act returns");
        Diagnostic::warning("returned-local", self.span(value), message)
            .related(self.span(name), "this is a local variable")
            .help("let the caller pass a pointer to its own variable, or declare this one at the top level")
    }

    /// The loop over `range` gives the element `node` the index `outside`.
    pub fn range_past_array(&self, node: NodeId, range: NodeId, outside: i64) -> Diagnostic {
        let (Node::Index { base, index }, Node::Range { low, high, inclusive }) =
            (self.ast[node], self.ast[range])
        else {
            unreachable!("an element in a loop")
        };
        let length = self.types.length(self.expected(base)).unwrap_or_default();
        let (array, elements) = (self.text(base), counted(length, "element"));
        let message = format!("this index reaches {outside}, but `{array}` has {elements}");
        let warning = Diagnostic::warning("range-past-array", self.span(index), message)
            .related(self.span(range), "the loop goes through this range");
        let [low, high] = [low, high].map(|end| self.ast.outer_span(end));
        let between = Span { start: low.end, end: high.start, ..low };
        match inclusive && outside == length && self.sources.text(between).trim() == "..=" {
            true => warning.fix("`..` stops before its end", [Edit::new(between, "..")]),
            false => warning,
        }
    }

    /// If `node` is an argument, `write` is where the called act writes through it.
    pub fn write_to_constant(
        &self,
        node: NodeId,
        origin: Origin,
        write: Option<NodeId>,
    ) -> Diagnostic {
        let (what, place, label, advice) = match origin {
            Origin::String(literal) => (
                "a string literal".into(),
                literal,
                "the string is here",
                "to get a copy, write `var name: [_]u8 = \"…\";`",
            ),
            Origin::Constant(name) | Origin::Local(name) | Origin::Argument(name) => {
                let what = format!("the constant `{}`", self.text(name));
                (what, name, "it is declared here", "to change it, declare it with `var`")
            }
        };
        let message = match write {
            Some(_) => format!("this passes {what} to an act that writes to it"),
            None => format!("this writes to {what}"),
        };
        let mut warning = Diagnostic::warning("constant-written", self.span(node), message);
        if !self.span(node).contains(self.span(place)) {
            warning = warning.related(self.span(place), label);
        }
        write
            .into_iter()
            .fold(warning, |it, write| it.related(self.span(write), "the write is here"))
            .help(advice)
    }
}
