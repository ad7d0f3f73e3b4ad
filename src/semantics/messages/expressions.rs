//! Error messages for operators, assignable places and constants.

use super::*;
use crate::semantics::fold;

impl MessageWriter<'_> {
    pub fn out_of_range(&self, node: NodeId) -> Diagnostic {
        let (value, ty) = (self.value(node).unwrap_or(0), self.expected(node));
        let (name, (lowest, highest)) = (self.describe(ty), bounds(ty).into_inner());
        let message = format!("{value} does not fit in {name}");
        let error = Diagnostic::error("out-of-range", self.span(node), message)
            .label(format!("{name} holds {lowest} to {highest}"));
        let parent = self.parent_node(node);
        if let Some(Node::Range { low, high, inclusive: false }) = parent
            && high == node
            && value == highest + 1
            && let Some(dots) = self.between(low, high, "..")
        {
            let edit = Edit::new(dots.hull(self.ast.outer_span(node)), format!("..={highest}"));
            return error.fix("`..=` includes its end", [edit]);
        }
        let Some(wider) = [U16, I16, U32, I32].into_iter().find(|&ty| bounds(ty).contains(&value))
        else {
            return error.note("no integer is wider than 32 bits");
        };
        let holds = format!("{} can hold it", self.describe(wider));
        let error = match parent {
            Some(Node::Var { ty: Some(ty), .. } | Node::Const { ty: Some(ty), .. }) => {
                error.fix(holds, self.replace(ty, self.spell(wider)))
            }
            // The variable that holds the value of an entry in the REPL has no text to change.
            Some(Node::Var { names, .. }) if self.text(self.ast[names][0]).is_empty() => {
                return error.fix(holds, self.cast_edits(node, wider));
            }
            Some(Node::Var { names, ty: None, .. }) => {
                let end = self.span(self.ast[names][0]).after();
                error.fix(holds, [Edit::new(end, format!(": {}", self.spell(wider)))])
            }
            Some(Node::Call { callee, .. })
                if is_wide(wider)
                    && ty != U8
                    && matches!(self.kind(callee), SymbolKind::Builtin(_)) =>
            {
                return error.fix(holds, self.cast_edits(node, wider));
            }
            _ => error.note(holds),
        };
        // Suggest a cast only if it loses no bits, as when -1 is used for "all bits set".
        let count = highest - lowest + 1;
        if !(-count / 2..count).contains(&value) {
            return error;
        }
        let advice =
            format!("to keep the same bits, which mean {}, use a cast", fold::wrap(value, ty));
        error.fix(advice, self.cast_edits(node, ty))
    }

    pub fn overflow(&self, node: NodeId) -> Diagnostic {
        Diagnostic::error("overflow", self.span(node), "this constant overflows")
            .note("an expression of untyped constants is computed in 64-bit signed arithmetic")
    }

    pub fn zero_divisor(&self, divisor: NodeId) -> Diagnostic {
        Diagnostic::error("zero-divisor", self.span(divisor), "division by zero")
            .label("this is always 0")
    }

    pub fn shift_too_far(&self, count: NodeId, limit: i64) -> Diagnostic {
        let message = format!("cannot shift by {}", self.value(count).unwrap_or(0));
        Diagnostic::error("shift-too-far", self.span(count), message)
            .label(format!("the most is {limit}"))
    }

    pub fn bad_count(&self, count: NodeId) -> Diagnostic {
        let ty = self.actual(count);
        let found = if ty == NEGATIVE { "a negative number".into() } else { self.describe(ty) };
        let message = format!("a shift count is an unsigned integer, not {found}");
        let error = Diagnostic::error("shift-count", self.span(count), message);
        if is_integer(ty) { error.fix("convert it", self.cast_edits(count, U8)) } else { error }
    }

    pub fn null_without_type(&self, null: NodeId) -> Diagnostic {
        Diagnostic::error("null-without-type", self.span(null), "nothing here gives `null` a type")
            .note(
                "`null` takes the pointer or act type that is expected, as in `var p: *u8 = null;`",
            )
    }

    pub fn not_an_integer(&self, child: NodeId) -> Diagnostic {
        let parent = self.context(child);
        let subject = match self.ast[parent] {
            Node::Index { .. } => "an index".into(),
            Node::Range { .. } => "a bound of a range".into(),
            Node::ArrayType { .. } => "a length".into(),
            Node::Call { .. } => "the argument of `hex`".into(),
            Node::Unary { op, .. } => format!("the operand of `{}`", op.symbol()),
            _ => "this".into(),
        };
        let ty = self.actual(child);
        let message = format!("{subject} must be an integer, not {}", self.describe(ty));
        let error = Diagnostic::error("not-an-integer", self.span(child), message);
        if ty == BOOL
            && let Node::Unary { op: Prefix::Complement, .. } = self.ast[parent]
            && self.text(parent).starts_with('~')
        {
            let sign = Span { end: self.span(parent).start + 1, ..self.span(parent) };
            return error.fix("`!` negates a `bool`", [Edit::new(sign, "!")]);
        }
        if self.types.is_array(ty) && matches!(self.ast[parent], Node::Range { .. }) {
            return error.fix("count its elements", self.surround(child, "len(", ")"));
        }
        match [U8, U16].into_iter().find(|&to| self.types.converts(ty, to)) {
            // A prefix operator binds more tightly than `as`.
            Some(to) if matches!(self.ast[parent], Node::Unary { .. }) => {
                let cast = format!("({} as {})", self.operand_text(child, false), self.spell(to));
                error.fix("convert it", [Edit::new(self.ast.outer_span(child), cast)])
            }
            Some(to) => error.fix("convert it", self.cast_edits(child, to)),
            None => error,
        }
    }

    pub fn bad_operands(&self, node: NodeId) -> Diagnostic {
        let (op, left, right) = self.operation(node);
        let (first, second) = (self.actual(left), self.actual(right));
        let assigns = if matches!(self.ast[node], Node::Assign { .. }) { "=" } else { "" };
        let symbol = format!("{}{assigns}", op.symbol());
        let operands = match first == second {
            true => self.describe(first),
            false => format!("{} and {}", self.describe(first), self.describe(second)),
        };
        let operator = self.between(left, right, &symbol);
        let is_literal = |node: &NodeId| matches!(self.ast[*node], Node::String(_));
        let string = [left, right].into_iter().find(is_literal).filter(|_| op.is_comparison());
        let message = match string {
            Some(_) => format!("`{symbol}` cannot compare strings"),
            None => format!("`{symbol}` does not work on {operands}"),
        };
        let error = Diagnostic::error("bad-operands", operator.unwrap_or(self.span(node)), message)
            .related(self.span(left), self.describe(first))
            .related(self.span(right), self.describe(second));

        let either = |test: &dyn Fn(TypeId) -> bool| test(first) || test(second);
        let logic = [(Op::BitAnd, "&&"), (Op::BitOr, "||"), (Op::BitXor, "!=")];
        if let (BOOL, BOOL, Some(operator), "") = (first, second, operator, assigns)
            && let Some(&(_, logic)) = logic.iter().find(|pair| pair.0 == op)
        {
            error.fix(format!("for `bool`, write `{logic}`"), [Edit::new(operator, logic)])
        } else if let Some(string) = string {
            match self.ast[string] {
                Node::String(bytes) if self.ast[bytes].len() == 1 && either(&is_number) => {
                    let character = self.replace(string, self.requoted(string));
                    error.fix("a character has single quotes", character)
                }
                _ => error.note("a string is the address of its bytes; compare those in a loop"),
            }
        } else if op == Op::Add && either(&|ty| ty == STRING) && !is_number(first) {
            error.note("strings cannot be joined; `print` takes any number of arguments")
        } else if symbol == "+" && self.types.is_array(first) && is_number(second) {
            let element = format!("&{}[{}]", self.operand_text(left, true), self.outer_text(right));
            error.fix("take the address of an element", self.replace(node, element))
        } else if either(&|ty| self.types.is_aggregate(ty) || self.types.is_slice(ty)) {
            error.note("operators take single values; work on the elements or fields one at a time")
        } else if op == Op::Add && is_number(first) && self.types.is_pointer(second) {
            error.note("the pointer comes first: `p + n`")
        } else if op.is_comparison() && either(&|ty| ty == NULL) {
            error.note("`null` is compared with a pointer, or with an act by `==` and `!=`")
        } else if op.is_comparison() {
            error.note("only integers, enums and pointers are ordered")
        } else if either(&|ty| self.types.is_pointer(ty)) {
            error.note("`p + n` and `p - n` move a pointer, and `p - q` is a `u16`; for more, use `as u16`")
        } else if either(&|ty| ty == BOOL || self.types.is_enum(ty)) {
            error.help("it takes integers; convert with `as u8`")
        } else {
            error
        }
    }

    pub fn bad_cast(&self, cast: NodeId) -> Diagnostic {
        let Node::Cast { value, ty } = self.ast[cast] else {
            unreachable!("the check is on a cast")
        };
        let (from, to) = (self.actual(value), self.denoted(ty));
        let message = format!("cannot convert {} to {}", self.describe(from), self.describe(to));
        let error = Diagnostic::error("bad-cast", self.span(cast), message);
        if from == NULL {
            return error.note("`null` is a value of pointer and act types; its address is 0");
        }
        if to == BOOL && (is_number(from) || self.types.is_address(from)) {
            let tail = Span { start: self.ast.outer_span(value).end, ..self.span(cast) };
            let test = if is_number(from) { " != 0" } else { " != null" };
            return error.fix("compare it instead", [Edit::new(tail, test)]);
        }
        if self.types.is_slice(to) {
            return error.help("`a[i..j]` makes a slice from an array, a slice or a pointer");
        }
        let links = |step| self.types.converts(from, step) && self.types.converts(step, to);
        match [U8, U16].into_iter().find(|&step| links(step)) {
            Some(step) => error
                .fix(format!("go through {}", self.describe(step)), self.cast_edits(value, step)),
            None => error,
        }
    }

    pub fn index_outside(&self, base: NodeId, index: NodeId, at: i64) -> Diagnostic {
        let ty = self.actual(base);
        let message = format!("index {at} is outside {}", self.describe(ty));
        let last = self.types.length(ty).unwrap_or(1) - 1;
        let error = Diagnostic::error("index-outside", self.span(index), message)
            .label(format!("its indices run from 0 to {last}"));
        match at {
            -1 => {
                let last = format!("len({}) - 1", self.text(base));
                error.fix("count from the start", self.replace(index, last))
            }
            _ => error,
        }
    }

    pub fn slice_outside(
        &self,
        base: NodeId,
        range: NodeId,
        first: Option<i64>,
        last: Option<i64>,
    ) -> Diagnostic {
        let ty = self.actual(base);
        let error = |message| Diagnostic::error("slice-outside", self.span(range), message);
        if first.zip(last).is_some_and(|(first, last)| first > last + 1) {
            return error(format!("the range {} ends before it starts", self.quote(range)));
        }
        let error =
            error(format!("the range {} is outside {}", self.quote(range), self.describe(ty)));
        match self.types.length(ty) {
            Some(length) => error.label(format!("the largest range is `0..{length}`")),
            None => error.label("a bound cannot be negative"),
        }
    }

    pub fn no_value(&self, conditional: NodeId) -> Diagnostic {
        Diagnostic::error(
            "no-result",
            self.first_line(conditional),
            "no arm of this `if` gives a value",
        )
        .label("a value is needed here")
    }

    pub fn not_indexable(&self, base: NodeId) -> Diagnostic {
        let message = format!("cannot index {}", self.describe(self.actual(base)));
        Diagnostic::error("not-indexable", self.span(base), message)
            .label("this is not an array, a slice or a pointer")
    }

    pub fn not_a_pointer(&self, node: NodeId, operand: NodeId) -> Diagnostic {
        let ty = self.actual(operand);
        let message = format!("`*` needs a pointer, not {}", self.describe(ty));
        let error = Diagnostic::error("not-a-pointer", self.span(operand), message);
        if self.types.indexed(ty) != ERROR {
            let first = format!("{}[0]", self.operand_text(operand, true));
            return error.fix("index it", self.replace(node, first));
        }
        let before = self.sources.text(Span { start: 0, ..self.span(node).before() });
        if before.ends_with('*') { error.note("UBL has no `**` for powers") } else { error }
    }

    pub fn no_address(&self, node: NodeId, operand: NodeId) -> Diagnostic {
        let (name, kind) = (self.quote(operand), self.kind(operand));
        let message = format!("cannot take the address of {name}, which is {}", noun(kind));
        let error = Diagnostic::error("no-address", self.span(operand), message);
        match kind {
            SymbolKind::Act => error.fix(
                "an act's name is already its address",
                self.replace(node, self.text(operand)),
            ),
            SymbolKind::Port => error.note("ports lie outside memory"),
            _ => error.help("copy it into a variable, and take that one's address"),
        }
    }

    pub fn kept_temporary(&self, value: NodeId) -> Diagnostic {
        let message = "this would keep an address in the result of a call, which does not last";
        Diagnostic::error("no-address", self.span(value), message)
            .help("copy the result into a variable, and use that")
    }

    pub fn not_assignable(&self, target: NodeId) -> Diagnostic {
        let mut whole = target;
        while let Node::Index { base, .. } | Node::Member { base, .. } = self.ast[whole]
            && self.types.is_aggregate(self.actual(base))
        {
            whole = base;
        }
        let (kind, part) = (self.kind(whole), if whole == target { "" } else { "part of " });
        let message =
            format!("cannot assign to {}, which is {part}{}", self.quote(target), noun(kind));
        let error = Diagnostic::error("not-assignable", self.span(target), message);
        let error = self.declared_here(error, whole);
        match (kind, self.declaration(whole)) {
            (SymbolKind::Constant, Some(constant)) => {
                error.fix("make it a variable", [Edit::new(self.keyword(constant), "var")])
            }
            (SymbolKind::Counter, _) => {
                error.help("to change the counter yourself, use a `var` and a `while` loop")
            }
            _ => error.note("a variable, an element, a field, a port or `*p` can be assigned to"),
        }
    }

    pub fn not_constant(&self, node: NodeId) -> Diagnostic {
        let parent = self.context(node);
        let subject = match self.ast[parent] {
            Node::ArrayType { .. } => "the length of an array",
            Node::EnumMember { .. } => "the value of an enum's member",
            Node::Device { .. } => "the address of a device",
            Node::Arm { .. } | Node::Range { .. } => "a pattern",
            Node::Const { .. } => "the value of a `const`",
            Node::Var { .. } => "the initialiser of a top-level variable",
            _ => "the initialiser of a `const` or a top-level variable",
        };
        let culprit = self.first_variable_part(node);
        let label = match self.ast[culprit] {
            Node::Call { .. } => "a call is not a constant".into(),
            Node::Cast { .. } => "a cast to or from an address is not a constant".into(),
            Node::Index { .. } => {
                "only an element of a constant, at a constant index, is a constant".into()
            }
            Node::Unary { op: Prefix::AddressOf, .. } if culprit != node => {
                "an address cannot be an operand in a constant; index the array instead".into()
            }
            Node::Unary { op: Prefix::AddressOf, .. } => {
                "only a top-level place with constant indices has a constant address".into()
            }
            _ if self.kind(culprit) == SymbolKind::Constant => {
                "a constant that holds an address cannot be used in another constant".into()
            }
            _ if self.kind(culprit) != SymbolKind::Faulty => {
                format!("this is {}", noun(self.kind(culprit)))
            }
            _ => "this is not a constant".into(),
        };
        let message = format!("{subject} must be known before the program runs");
        let error = Diagnostic::error("not-constant", self.span(culprit), message).label(label);
        let is_local = self.attributes.env(node).is_some_and(|env| self.symbols.is_in_block(env));
        match self.ast[parent] {
            Node::Const { .. } if is_local => {
                error.fix("make it a variable", [Edit::new(self.keyword(parent), "var")])
            }
            Node::Var { .. } => error.help("declare it with a type, and assign it in `main`"),
            Node::Arm { .. } => error.help("to compare with a variable, use `if`"),
            Node::ArrayType { .. } => self
                .declared_here(error, culprit)
                .help("declare the length as a `const`, set to the largest length that you need"),
            _ => error,
        }
    }

    /// Returns the leftmost operand that is not a constant.
    fn first_variable_part(&self, mut node: NodeId) -> NodeId {
        loop {
            node = match self.ast[node] {
                Node::Binary { left, .. } if self.value(left).is_none() => left,
                Node::Binary { right, .. } => right,
                Node::Unary { op: Prefix::Negate | Prefix::Complement | Prefix::Not, operand } => {
                    operand
                }
                Node::Cast { value, .. }
                    if self.value(value).is_none()
                        && self.types.has_constants(self.actual(value)) =>
                {
                    value
                }
                _ => return node,
            };
        }
    }
}
