//! Lowers `assert`. A checked program also notes the values in the condition, for its report.

use ublc_backend::ir::{Checks, Exit, IrOp, PrintFormat, PrintStream, Service, Size};
use ublc_uxn::monitor::ProbeAction;

use super::Lowerer;
use super::sites::SiteKind;
use crate::syntax::ast::{Node, NodeId};

impl Lowerer<'_> {
    pub(super) fn assertion(&mut self, test: NodeId, message: Option<NodeId>) {
        let (span, name) = (self.b.span, self.b.construct("assert"));
        let [holds, fails] = ["holds", "fails"].map(|part| self.b.block(name, part));
        let first_note = (self.checks() != Checks::None)
            .then(|| self.mark(ProbeAction::Note, span, SiteKind::Assertion));
        self.noted_condition(test, [holds, fails], first_note.is_some());

        let message = message.and_then(|message| match self.ast[message] {
            Node::String(bytes) => self.ast[bytes].split(|&byte| byte == 0).next(),
            _ => None,
        });
        let file = self.sources.file(span.file).path.file_name().unwrap_or_default().display();
        let line = self.sources.position(span).line;
        let mut text = format!("{file}:{line}: assertion failed").into_bytes();
        text.extend(message.iter().flat_map(|&message| [b": ", message].concat()));
        text.push(b'\n');
        let text = self.text(&text, span);
        let text = self.b.act.literal(text, Size::Short);

        self.b.begin(fails);
        if first_note.is_some() {
            let print = Service::Print(PrintFormat::Text, PrintStream::Error);
            self.b.add(IrOp::Service(print), &[text], None);
            let message = message.map(|it| String::from_utf8_lossy(it).into());
            let kind = SiteKind::FailedAssertion { message };
            self.mark(ProbeAction::Fail, self.ast.outer_span(test), kind);
        } else {
            self.b.add(IrOp::Service(Service::Fail), &[text], None);
        }
        self.b.exit(Exit::Stop);

        self.b.begin(holds);
        if let Some(note) = first_note {
            self.mark(ProbeAction::Unwind(note.raw()), span, SiteKind::Other);
        }
    }
}
