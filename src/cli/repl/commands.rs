//! The REPL's commands, which start with a colon.

use std::ops::ControlFlow;

use ublc_document::ViewDocument;
use ublc_document::formats::{self, Format};
use ublc_source::wording::visible;
use ublc_source::{Sources, nearest};

use super::ReplLoop;
use crate::cli::{Failure, output};
use crate::driver::{CompileInput, Language};
use crate::repl::EntryDraft;
use crate::syntax::Unit;
use crate::view::Focus;
use crate::view::ast::{AstShape, AstView};
use crate::view::attrs::{AttrsView, Selection};
use crate::view::tal::TalView;

/// The name, argument and purpose of each command. The user may type just a prefix of the name.
const COMMANDS: [(&str, &str, &str); 8] = [
    ("type", "EXPR", "its type"),
    ("ast", "EXPR", "its abstract syntax tree"),
    ("attrs", "EXPR", "its attributes, in the order of their evaluation"),
    ("tal", "EXPR", "its Uxntal, or that of the act that it names"),
    ("list", "", "what has been declared"),
    ("reset", "", "removes all declarations"),
    ("help", "", "this list"),
    ("quit", "", "exits, as Ctrl-D does"),
];

fn print(document: &ViewDocument) -> Result<(), Failure> {
    output::print(&formats::write(document, Format::Text).unwrap_or_default())
}

fn help() -> String {
    let commands = COMMANDS.map(|(name, argument, purpose)| {
        format!("  {:<12} {purpose}\n", format!(":{name} {argument}"))
    });
    format!(
        "Enter an expression, a statement or a declaration; the last `;` can be left out. A name that is\n\
         declared again replaces the old one. Ctrl-C stops an entry, and undoes what it did to variables.\n\n{}",
        commands.concat()
    )
}

impl ReplLoop<'_> {
    pub(super) fn command(&mut self, line: &str) -> Result<ControlFlow<()>, Failure> {
        let (word, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let argument = argument.trim().trim_end_matches(';');
        let Some(&(name, wanted, _)) =
            COMMANDS.iter().find(|it| !word.is_empty() && it.0.starts_with(word))
        else {
            let advice = nearest(word, COMMANDS.iter().map(|it| it.0));
            let advice =
                advice.map_or("`:help` lists them".into(), |it| format!("did you mean `:{it}`?"));
            let text = format!("there is no command `:{}`; {advice}", visible(word));
            return Err(Failure::usage(text));
        };
        if argument.is_empty() != wanted.is_empty() {
            let what = if wanted.is_empty() { "nothing more" } else { "an expression" };
            return Err(Failure::usage(format!("`:{name}` takes {what}")));
        }
        match name {
            "type" => self.show_type(argument)?,
            "ast" => self.show_ast(argument)?,
            "attrs" => self.show_attributes(argument)?,
            "tal" => self.show_uxntal(argument)?,
            "list" => output::print(
                &self.session.items().map(|item| format!("{item}\n")).collect::<String>(),
            )?,
            "reset" => self.session.reset(),
            "help" => output::print(&help())?,
            _ => return Ok(ControlFlow::Break(())),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn report(&mut self, draft: EntryDraft) -> Result<(), Failure> {
        let messages = draft.into_messages();
        self.reporter.stop_at_errors(&messages.diagnostics, &messages.sources)
    }

    /// Prepares an expression for compiling alone, without the session's declarations.
    fn alone(&self, text: &str) -> (CompileInput<'_>, Sources) {
        let mut sources = Sources::default();
        let file = sources.add("<repl>", text);
        let language =
            Language { dialect: Some(self.language.grammar()), ..self.language.changes.language() };
        (
            CompileInput { loader: &self.settings.disk, file, language, unit: Unit::Expression },
            sources,
        )
    }

    fn show_type(&mut self, text: &str) -> Result<(), Failure> {
        let draft = self.session.check_expression(text, false);
        let ty = draft.spelt_type();
        self.report(draft)?;
        ty.map_or(Ok(()), |ty| output::print(&(ty + "\n")))
    }

    fn show_ast(&mut self, text: &str) -> Result<(), Failure> {
        let (subject, sources) = self.alone(text);
        let (parsed, diagnostics) = subject.parse(&sources);
        self.reporter.stop_at_errors(&diagnostics, &sources)?;
        print(
            &AstView::new(Focus::whole(&sources), &parsed.ast, parsed.root)
                .document(AstShape::Plain),
        )
    }

    fn show_attributes(&mut self, text: &str) -> Result<(), Failure> {
        let mut draft = self.session.check_expression(text, true);
        draft.analysed.root = draft.expression.unwrap_or(draft.analysed.root);
        let focus = Focus::whole(&draft.sources);
        let view = AttrsView::new(focus, &draft.analysed, &draft.record, Selection::Informative);
        print(&view.document())?;
        self.report(draft)
    }

    fn show_uxntal(&mut self, text: &str) -> Result<(), Failure> {
        // The expression is first compiled alone. Its constants are then not folded, so there is
        // code to show.
        let (subject, mut sources) = self.alone(text);
        let (analysed, mut diagnostics) = subject.analyse(&mut sources, false);
        if let Some(program) = analysed.compile(&sources, &self.settings.options, &mut diagnostics)
        {
            return print(&TalView::new(Focus::whole(&sources), &program).document());
        }
        let (draft, program) = self.session.compile_to_show(text);
        let Some(program) = program else { return self.report(draft) };
        let EntryDraft { sources, analysed, .. } = &draft;
        let named = analysed.acts(sources).into_iter().find(|act| act.name == text);
        let whole = draft.expression.map(|it| analysed.ast.outer_span(it));
        let focus = Focus { sources, act: named.map(|act| act.span).or(whole) };
        print(&TalView::new(focus, &program).document())
    }
}
