//! Error messages for statements, vectors and `match`.

use super::*;
use crate::semantics::cases::DuplicateValue;

impl MessageWriter<'_> {
    /// The name of the enclosing act.
    fn act_name(&self) -> String {
        match self.item.map(|item| self.ast[item]) {
            Some(Node::Act { name, .. }) => self.quote(name),
            _ => "this act".into(),
        }
    }

    pub fn leading_conditional(&self, conditional: NodeId) -> Diagnostic {
        let message =
            "at the start of a statement, `if` takes blocks of statements and gives no value";
        Diagnostic::error("leading-conditional", self.keyword(conditional), message)
            .help("end each arm's statement with `;`, or put the whole `if` in parentheses to use its value")
    }

    pub fn not_a_sequence(&self, sequence: NodeId) -> Diagnostic {
        let ty = self.actual(sequence);
        let message =
            format!("a `for` visits a range, an array or a slice, not {}", self.describe(ty));
        let error = Diagnostic::error("not-a-sequence", self.span(sequence), message);
        match self.types.target(ty) {
            _ if is_number(ty) => error.fix(
                "to count up to it, give a range",
                [Edit::new(self.ast.outer_span(sequence).before(), "0..")],
            ),
            ERROR => error,
            target if self.types.is_array(target) => {
                error.fix("visit what it points to", self.surround(sequence, "*", ""))
            }
            _ => error.help(super::mismatches::slicing_advice(ty)),
        }
    }

    pub fn unfit_element(&self, ty: NodeId, element: TypeId) -> Diagnostic {
        let message = format!(
            "the elements are {}, not {}",
            self.describe(element),
            self.describe(self.denoted(ty))
        );
        Diagnostic::error("type-mismatch", self.span(ty), message)
            .fix("write their type", self.replace(ty, self.written(element, ty)))
    }

    pub fn return_from_never(&self, statement: NodeId) -> Diagnostic {
        let message = format!("{} is declared never to return", self.act_name());
        let error = Diagnostic::error("return-from-never", self.span(statement), message);
        self.result_type()
            .into_iter()
            .fold(error, |error, result| error.related(self.span(result), "declared here"))
    }

    pub fn not_a_call(&self, statement: NodeId, value: NodeId) -> Diagnostic {
        if matches!(self.ast[value], Node::Conditional { .. }) && !self.ast.has_parentheses(value) {
            return self.leading_conditional(value);
        }
        let error =
            Diagnostic::error("not-a-call", self.span(value), "this expression does nothing")
                .label("its value is never used")
                .note("only a call or an assignment can be used as a statement");
        let return_type = self.attributes.return_type(statement).unwrap_or(VOID);
        match self.ast[value] {
            Node::Binary { op: Op::Equal, left, right }
                if self.attributes.is_writable(left) == Some(true)
                    && let Some(operator) = self.between(left, right, "==") =>
            {
                error.fix("to assign, write one `=`", [Edit::new(operator, "=")])
            }
            _ if self.types.arity(self.actual(value)) == Some(0) => {
                error.fix("to call it, add `()`", self.surround(value, "", "()"))
            }
            _ if self.may_be_returned(self.actual(value), return_type) => {
                let start = self.ast.outer_span(value).before();
                error.fix("to make it the result, add `return`", [Edit::new(start, "return ")])
            }
            _ => error,
        }
    }

    fn may_be_returned(&self, ty: TypeId, result: TypeId) -> bool {
        ty == result
            || is_untyped(ty) && is_integer(result)
            || ty == NULL && self.types.is_address(result)
            || self.types.decays(ty, result)
    }

    pub fn outside_loop(&self, statement: NodeId) -> Diagnostic {
        let (span, word) = (self.keyword(statement), self.sources.text(self.keyword(statement)));
        let error =
            Diagnostic::error("outside-loop", span, format!("`{word}` is not inside a loop"));
        match self.ast[statement] {
            Node::Break => {
                error.note("an arm of a `match` needs no `break`, and `return` leaves an act")
            }
            _ => error,
        }
    }

    pub fn unfit_counter(&self, ty: NodeId) -> Diagnostic {
        let message =
            format!("a `for` counts in integers, not {}", self.describe(self.denoted(ty)));
        Diagnostic::error("unfit-counter", self.span(ty), message)
    }

    pub fn missing_return(&self, name: NodeId, result: NodeId, body: NodeId) -> Diagnostic {
        if self.denoted(result) == NEVER {
            let message = format!(
                "{} is declared never to return, but it can reach its end",
                self.quote(name)
            );
            return Diagnostic::error("return-from-never", self.span(name), message)
                .related(self.closing(body), "control can get here")
                .help("end it with `exit`, with a call of an act that never returns, or with `while true`");
        }
        let message = format!("{} can reach its end without a `return`", self.quote(name));
        let error = Diagnostic::error("missing-return", self.span(name), message)
            .related(self.span(result), "it must return this")
            .related(self.closing(body), "but control can get here");
        let Node::Block { body } = self.ast[body] else { return error };
        match self.ast[body].last().map(|&last| self.ast[last]) {
            Some(Node::If { .. }) => {
                error.note("to end an act, an `if` needs an `else`, and a `return` in every arm")
            }
            Some(Node::Match { .. }) => error
                .note("to end an act, a `match` must cover every case, and return in every arm"),
            Some(Node::While { .. } | Node::DoWhile { .. } | Node::For { .. }) => error.note(
                "the compiler assumes that every loop can end, except `while true` with no `break`",
            ),
            _ => error,
        }
    }

    pub fn missing_result(&self, statement: NodeId) -> Diagnostic {
        let message = format!("{} must return a value", self.act_name());
        let error = Diagnostic::error("missing-result", self.span(statement), message);
        match self.result_type() {
            Some(result) => error.related(self.span(result), "its result is declared here"),
            None => error,
        }
    }

    pub fn unexpected_result(&self, statement: NodeId, value: NodeId) -> Diagnostic {
        let (name, ty) = (self.act_name(), default_type(self.actual(value)));
        let message = format!("{name} has no result, so `return` takes no value");
        let error = Diagnostic::error("unexpected-result", self.span(value), message);
        if ty == VOID {
            error.help("make the call, and then `return;`")
        } else if name == "`main`" && self.value(value) == Some(0) {
            error.fix("when `main` returns, the status is 0", self.replace(statement, "return;"))
        } else if name == "`main`" {
            let advice = "to end with a status, call `exit`";
            let status = match self.actual(value) {
                actual if actual == U8 || is_untyped(actual) => self.text(value).into(),
                actual if is_integer(actual) => {
                    format!("{} as u8", self.operand_text(value, false))
                }
                _ => return error.help(advice),
            };
            error.fix(advice, self.replace(statement, format!("exit({status});")))
        } else if ty == ERROR {
            error
        } else {
            error
                .help(format!("to give it one, write `-> {}` after its parameters", self.spell(ty)))
        }
    }

    pub fn vector_read(&self, port: NodeId) -> Diagnostic {
        let message = format!("{} is a vector, which cannot be read", self.quote(port));
        Diagnostic::error("vector-read", self.span(port), message)
            .note("a port of type `act()` is only assigned an act's name or `null`")
    }

    pub fn unfit_vector(&self, value: NodeId) -> Diagnostic {
        let message = "a vector is assigned an act's name or `null`";
        Diagnostic::error("unfit-vector", self.span(value), message)
            .label(format!("this is {}", noun(self.kind(value))))
            .help("assign an act that calls it")
    }

    pub fn vector_with_getc(&self, assignment: NodeId, call: NodeId) -> Diagnostic {
        let message = "a program that calls `getc` cannot assign a vector";
        let is_direct = matches!(self.ast[call], Node::Call { .. });
        Diagnostic::error("vector-with-getc", self.span(assignment), message)
            .related(
                self.span(call),
                if is_direct { "`getc` is called here" } else { "this calls `getc`" },
            )
            .note("`getc` suspends the program, with its stacks, until the Console's vector fires")
            .help("read the input in the Console's vector instead")
    }

    pub fn not_matchable(&self, value: NodeId) -> Diagnostic {
        let ty = self.actual(value);
        let message = format!("`match` takes an integer or an enum, not {}", self.describe(ty));
        let error = Diagnostic::error("not-matchable", self.span(value), message);
        if ty == BOOL { error.help("use `if` and `else`") } else { error }
    }

    pub fn missing_members(&self, statement: NodeId, value: NodeId) -> Diagnostic {
        let (ty, table) = (self.actual(value), self.attributes.cases(statement));
        let members =
            table.into_iter().flat_map(|table| self.cases.missing(table, self.members_of(ty)));
        let name = |member| format!("{}.{}", self.spell(ty), self.text(self.member_name(member)));
        let names: Vec<String> = members.map(name).collect();
        let message =
            format!("this `match` has no arm for {}", list(names.iter().map(String::as_str)));
        let head = self.keyword(statement).hull(self.ast.outer_span(value));
        Diagnostic::error("missing-members", head, message)
            .help("a `match` on an enum names every member, or ends with `else => { … }`")
    }

    pub fn overlap(&self, pattern: NodeId, taken: CaseTable, first: i64, last: i64) -> Diagnostic {
        let DuplicateValue { earlier, value } =
            self.cases.clash(taken, first, last).expect("the check has found it");
        let ty = self.expected(pattern);
        let name = self.member_with_value(ty, value).map(|member| self.member_name(member));
        let value = match (name, self.ast[pattern]) {
            (Some(name), _) => self.quote(name),
            (_, Node::Character(_)) => self.quote(pattern),
            _ => value.to_string(),
        };
        Diagnostic::error("overlap", self.span(pattern), format!("two patterns hold {value}"))
            .label("matched again here")
            .related(self.span(earlier), "first matched here")
    }

    pub fn empty_range(&self, range: NodeId) -> Diagnostic {
        Diagnostic::error("empty-range", self.span(range), "this range is empty")
            .note("a range counts upwards; `a..b` stops before `b`, and `a..=b` includes it")
    }
}
