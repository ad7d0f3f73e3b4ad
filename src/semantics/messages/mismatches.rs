//! Error messages for type mismatches: an expression's type is not the one that its context
//! expects.

use super::*;

/// Says how a pointer of this type becomes a slice.
pub fn slicing_advice(pointer: TypeId) -> String {
    let text = if pointer == STRING { ", and `str.slice(p)` one of a string" } else { "" };
    format!("a pointer has no length; `p[0..n]` makes a slice of `n` elements{text}")
}

impl MessageWriter<'_> {
    pub fn size_mismatch(&self, child: NodeId) -> Diagnostic {
        let parent = self.context(child);
        let message = format!("sizes differ: {}", self.contrast(parent, child));
        let error = Diagnostic::error("size-mismatch", self.span(child), message)
            .note("UBL never widens or narrows a value silently");
        self.integer_mismatch(error, parent, child)
    }

    pub fn sign_mismatch(&self, child: NodeId) -> Diagnostic {
        let parent = self.context(child);
        let message = format!("signs differ: {}", self.contrast(parent, child));
        let error = Diagnostic::error("sign-mismatch", self.span(child), message)
            .note("the same bits mean different numbers in a signed and an unsigned type");
        self.integer_mismatch(error, parent, child)
    }

    fn integer_mismatch(&self, error: Diagnostic, parent: NodeId, child: NodeId) -> Diagnostic {
        let (actual, expected) = (self.actual(child), self.expected(child));
        let error = self.with_reason(error.label(self.with_width(actual)), parent, child);
        // Widening loses no information, so put the cast on the narrower operand.
        let (operand, from, to) = match self.other_operand(parent, child) {
            Some(other) if self.types.size_of(expected) < self.types.size_of(actual) => {
                (other, expected, actual)
            }
            _ => (child, actual, expected),
        };
        if let Some(other) = self.other_operand(parent, child)
            && matches!(self.ast[parent], Node::Binary { op, .. } if op.is_comparison())
            && [actual, expected].map(|ty| self.types.size_of(ty)) == [1, 1]
        {
            let mut edits = [other, child].map(|side| self.cast_edits(side, I16)).concat();
            edits.sort_by_key(|edit| edit.span);
            return error.fix("compare them as `i16`, which holds every value of both", edits);
        }
        let (error, name) = (self.with_origin(error, operand, to), self.describe(to));
        let widens = self.types.size_of(from) < self.types.size_of(to);
        if widens && let Some(edits) = self.widened_operands(operand, to) {
            let advice = format!(
                "widen the operands to {name}, or the result wraps at {} bits first",
                8 * self.types.size_of(from)
            );
            return error.fix(advice, edits);
        }
        let advice = match self.types.size_of(from).cmp(&self.types.size_of(to)) {
            std::cmp::Ordering::Less => format!("widen it to {name}"),
            std::cmp::Ordering::Equal => format!("read its bits as {name}"),
            std::cmp::Ordering::Greater => format!(
                "narrow it to {name}, dropping the high {}",
                if is_wide(from) { "bytes" } else { "byte" }
            ),
        };
        error.fix(advice, self.cast_edits(operand, to))
    }

    /// Returns edits that cast each operand to `to`, so that the arithmetic cannot overflow in the
    /// narrow type. Returns `None` if the fix would need too many casts to be readable.
    fn widened_operands(&self, node: NodeId, to: TypeId) -> Option<Vec<Edit>> {
        const MAX_OPERANDS: usize = 8;
        let (mut waiting, mut operands) = (vec![node], Vec::new());
        while let Some(next) = waiting.pop() {
            match self.ast[next] {
                _ if is_untyped(self.actual(next)) => {}
                Node::Binary { op: Op::Add | Op::Multiply | Op::BitOr, left, right } => {
                    waiting.extend([right, left]);
                }
                Node::Binary { op: Op::ShiftLeft, left, .. } => waiting.push(left),
                _ => operands.push(next),
            }
        }
        let edits = operands.iter().flat_map(|&operand| self.cast_edits(operand, to));
        (operands != [node] && operands.len() <= MAX_OPERANDS).then(|| edits.collect())
    }

    /// Explains where a variable's type came from, if its declaration gives no type.
    fn with_origin(&self, error: Diagnostic, name: NodeId, wanted: TypeId) -> Diagnostic {
        let (declared, source) = match self.declaration_node(name) {
            Some(Node::Var { names, ty: None, init: Some(init) }) => (self.ast[names][0], init),
            Some(Node::For { name, ty: None, range, .. }) => (name, range),
            _ => return error,
        };
        let is_default = match self.ast[source] {
            Node::Range { low, high, .. } => [low, high].map(|end| self.actual(end)),
            _ => [self.actual(source); 2],
        };
        if !is_default.into_iter().all(is_untyped) {
            return error;
        }
        let label = format!("with no type written, this is {}", self.describe(self.actual(name)));
        let advice = format!("declare it as `{}: {}`", self.text(declared), self.spell(wanted));
        error.related(self.span(declared), label).help(advice)
    }

    pub fn refused_by_changed_rules(&self, child: NodeId) -> Diagnostic {
        Diagnostic::error(
            "type-mismatch",
            self.span(child),
            "the changed rules do not allow this here",
        )
        .label(self.this_is(child))
        .note("the built-in rules allow it, but a changed equation makes its `agrees` false")
    }

    pub fn type_mismatch(&self, child: NodeId) -> Diagnostic {
        let parent = self.context(child);
        let (actual, expected) = (self.actual(child), self.expected(child));
        let is_test = match self.ast[parent] {
            Node::Binary { op, .. } => op.is_logical(),
            Node::If { .. } | Node::While { .. } | Node::DoWhile { .. } => true,
            Node::Assert { .. } | Node::Unary { op: Prefix::Not, .. } => true,
            Node::Conditional { test, .. } => test == child,
            _ => false,
        };
        if is_test {
            return self.not_a_condition(parent, child);
        }
        if let Node::Cast { .. } = self.ast[parent] {
            return self.bad_cast(parent);
        }
        let message = format!("types differ: {}", self.contrast(parent, child));
        let error = Diagnostic::error("type-mismatch", self.span(child), message);
        let error = self.with_reason(error.label(self.this_is(child)), parent, child);
        if self.types.fields(actual).is_some() && self.types.fields(expected).is_some() {
            return error
                .note("two structs are the same type only if they come from the same declaration");
        }
        self.with_conversion(error, child)
    }

    fn not_a_condition(&self, parent: NodeId, test: NodeId) -> Diagnostic {
        let ty = self.actual(test);
        let message = format!("expected a `bool`, found {}", self.describe(ty));
        let error = Diagnostic::error("not-a-condition", self.span(test), message)
            .label(self.this_is(test));
        if let Some((advice, edits)) = self.meant_comparison(parent, test) {
            return error.fix(advice, edits);
        }
        let nothing = match self.ast[test] {
            Node::Integer(value) => {
                let word = (value != 0).to_string();
                return error.fix(format!("write `{word}`"), self.replace(test, word));
            }
            _ if self.kind(test) == SymbolKind::Act => return self.with_conversion(error, test),
            _ if is_number(ty) => "0",
            _ if self.types.is_address(ty) => "null",
            _ => return error,
        };
        let (advice, end) =
            (format!("compare it with `{nothing}`"), self.ast.outer_span(test).after());
        if let Node::Unary { .. } = self.ast[parent] {
            let sign = Span { end: self.ast.outer_span(test).start, ..self.span(parent) };
            return error
                .fix(advice, [Edit::new(sign, ""), Edit::new(end, format!(" == {nothing}"))]);
        }
        error.fix(advice, [Edit::new(end, format!(" != {nothing}"))])
    }

    /// Suggests what the user meant by `x == 1 || 2` or `!x == 1`.
    fn meant_comparison(&self, parent: NodeId, test: NodeId) -> Option<(&str, Vec<Edit>)> {
        match self.ast[parent] {
            Node::Binary { left, right, .. } if right == test && self.value(test).is_some() => {
                let Node::Binary { op: op @ (Op::Equal | Op::NotEqual), left: subject, .. } =
                    self.ast[left]
                else {
                    return None;
                };
                let subject = self.outer_text(subject);
                let start = self.ast.outer_span(test).before();
                let edit = Edit::new(start, format!("{subject} {} ", op.symbol()));
                Some(("each side is a whole comparison", vec![edit]))
            }
            Node::Unary { .. } => {
                let outer = self.parent(parent)?;
                let Node::Binary { op, left, .. } = self.ast[outer] else { return None };
                let (start, end) = (self.ast.outer_span(test).before(), self.span(outer).after());
                let edits = vec![Edit::new(start, "("), Edit::new(end, ")")];
                let is_bare = self.ast.outer_span(left) == self.span(parent);
                (op.is_comparison() && is_bare)
                    .then_some(("`!` binds tighter than a comparison", edits))
            }
            _ => None,
        }
    }

    /// Returns the sibling whose type `child` must match, if both are operands of the same
    /// operator.
    fn other_operand(&self, parent: NodeId, child: NodeId) -> Option<NodeId> {
        match self.ast[parent] {
            Node::Binary { left, right, .. } => Some(if child == left { right } else { left }),
            Node::Conditional { then, otherwise, .. } => {
                let other = if child == then { otherwise } else { then };
                (self.actual(other) == self.expected(child)).then_some(other)
            }
            Node::Range { low, .. }
                if matches!(self.parent_node(parent), Some(Node::For { ty: None, .. })) =>
            {
                Some(low)
            }
            _ => None,
        }
    }

    /// Describes the two types, for the first line of the message.
    fn contrast(&self, parent: NodeId, child: NodeId) -> String {
        let operands = |op: String, left, right| {
            let (left, right) =
                (self.describe(self.actual(left)), self.describe(self.actual(right)));
            format!("`{op}` has {left} on its left and {right} on its right")
        };
        match self.ast[parent] {
            Node::Binary { op, left, right } => operands(op.symbol().into(), left, right),
            Node::Conditional { then, otherwise, .. }
                if self.other_operand(parent, child).is_some() =>
            {
                let [first, second] = [then, otherwise].map(|arm| self.describe(self.actual(arm)));
                format!("the arms of this `if` give {first} and {second}")
            }
            Node::Assign { op: Some(op), target, value } => {
                operands(format!("{}=", op.symbol()), target, value)
            }
            _ => {
                let (expected, actual) = (self.expected(child), self.actual(child));
                format!("expected {}, found {}", self.describe(expected), self.describe(actual))
            }
        }
    }

    fn with_width(&self, ty: TypeId) -> String {
        match is_integer(ty) {
            true => format!("{}, {} bits", self.describe(ty), 8 * self.types.size_of(ty)),
            false => self.describe(ty),
        }
    }

    /// Points at where the expected type comes from.
    fn with_reason(&self, error: Diagnostic, parent: NodeId, child: NodeId) -> Diagnostic {
        let ty = self.with_width(self.expected(child));
        let declared_type = |declaration: NodeId| match self.ast[declaration] {
            Node::Field { ty, .. } | Node::Parameter { ty, .. } => Some(ty),
            _ => None,
        };
        let reason = match self.ast[parent] {
            Node::Assign { target, .. } => Some((target, ty)),
            Node::Var { ty: Some(declared), .. } | Node::Const { ty: Some(declared), .. } => {
                Some((declared, format!("declared as {ty}")))
            }
            Node::Elements { .. } => match self.parent_node(parent) {
                Some(
                    Node::Var { ty: Some(declared), .. } | Node::Const { ty: Some(declared), .. },
                ) => Some((declared, format!("each element is {ty}"))),
                _ => None,
            },
            Node::Arm { .. } | Node::Range { .. }
                if self.other_operand(parent, child).is_none() =>
            {
                self.type_source(parent).map(|node| (node, ty))
            }
            Node::FieldInit { .. } => (self.declaration(parent).and_then(declared_type))
                .map(|declared| (declared, format!("the field is {ty}"))),
            Node::Return { .. } => {
                self.result_type().map(|result| (result, format!("the result is {ty}")))
            }
            Node::Call { callee, arguments } => match self.declaration_node(callee) {
                Some(Node::Act { parameters, .. }) => {
                    (self.ast[arguments].binary_search(&child).ok())
                        .and_then(|position| declared_type(*self.ast[parameters].get(position)?))
                        .map(|declared| (declared, format!("the parameter is {ty}")))
                }
                _ => Some((callee, format!("this takes {ty}"))),
            },
            _ => self.other_operand(parent, child).map(|other| (other, ty)),
        };
        match reason {
            Some((node, text)) => error.related(self.span(node), text),
            None => error,
        }
    }

    /// Returns the node that decides the type of a range or an arm: the declared type in a `for`,
    /// or the value of a `match`.
    fn type_source(&self, node: NodeId) -> Option<NodeId> {
        let parent = self.parent(node)?;
        match self.ast[parent] {
            Node::For { ty, .. } => ty,
            Node::Match { value, .. } => Some(value),
            _ => self.type_source(parent),
        }
    }

    /// Shows how to get the expected type from the actual one, if there is a likely way.
    fn with_conversion(&self, error: Diagnostic, child: NodeId) -> Diagnostic {
        let (actual, expected) = (self.actual(child), self.expected(child));
        let is_place = self.attributes.is_place(child) == Some(true);
        match self.ast[child] {
            Node::Null if self.types.is_slice(expected) => {
                error.note("a slice has no `null`; one that is declared with no value is empty")
            }
            _ if self.types.is_slice(expected)
                && self.types.target(actual) == self.types.indexed(expected) =>
            {
                error.help(slicing_advice(actual))
            }
            _ if self.types.is_slice(actual)
                && self.types.target(expected) == self.types.indexed(actual) =>
            {
                match self.types.indexed(actual) {
                    // A cast would compile, and the string would then run on past the slice's end.
                    U8 => error.note("a slice does not end in a zero, so it is no string").help(
                        "take a `[]u8` there; `as *u8` gives the address if no zero is needed",
                    ),
                    _ => error
                        .fix("to drop its length, convert it", self.cast_edits(child, expected)),
                }
            }
            Node::Integer(0) if self.types.is_address(expected) => {
                error.fix("the empty address is `null`", self.replace(child, "null"))
            }
            Node::Integer(value @ (0 | 1)) if expected == BOOL => {
                let word = (value == 1).to_string();
                error.fix(format!("write `{word}`"), self.replace(child, word))
            }
            Node::Character(_) if matches!(expected, STRING | BYTES) => {
                error.fix("a string has double quotes", self.replace(child, self.requoted(child)))
            }
            Node::String(bytes) if is_integer(expected) && self.ast[bytes].len() == 1 => error
                .fix("a character has single quotes", self.replace(child, self.requoted(child))),
            Node::String(_) if self.types.is_array(expected) => {
                error.note("a string fills an array only as its initialiser")
            }
            Node::Unary { op: Prefix::AddressOf, operand }
                if self.types.decays(self.actual(operand), expected) =>
            {
                let advice = "an array becomes a pointer or a slice without `&`";
                error.fix(advice, self.replace(child, self.text(operand)))
            }
            _ if is_place && self.types.target(expected) == actual => {
                error.fix("take its address", self.surround(child, "&", ""))
            }
            _ if self.types.target(actual) == expected && actual != STRING => {
                error.fix("read what it points to", self.surround(child, "*", ""))
            }
            _ if self.types.result(actual) == expected && self.types.arity(actual) == Some(0) => {
                error.fix("call it", self.surround(child, "", "()"))
            }
            _ if is_untyped(actual) && self.types.is_enum(expected) => {
                let name = self.written(expected, child);
                match self.value(child).and_then(|at| self.member_with_value(expected, at)) {
                    Some(member) => {
                        let member = format!("{name}.{}", self.text(self.member_name(member)));
                        error.fix("name the member", self.replace(child, member))
                    }
                    None => error.help(format!("name a member, or convert with `as {name}`")),
                }
            }
            _ if !self.is_text(child) && self.types.converts(default_type(actual), expected) => {
                error.fix("if this is intended, convert it", self.cast_edits(child, expected))
            }
            _ => error,
        }
    }

    /// Whether a string is used where an integer is expected. A cast is almost never the right fix.
    fn is_text(&self, node: NodeId) -> bool {
        self.actual(node) == STRING && is_integer(self.expected(node))
    }
}
