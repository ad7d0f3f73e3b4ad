//! Reads the active calls from the monitor's trail. The caller notes the arguments of a call, so an
//! inlined call is there too.

use ublc_source::wording::counted;
use ublc_source::{Diagnostic, Label, Span};
use ublc_uxn::monitor::Note;

use super::{Explainer, Loaded};
use crate::lower::sites::{ActSignature, CallSite, Site, SiteKind};

/// A report lists this many of the latest calls and of the first, so that it fits on a screen.
const LATEST_SHOWN: usize = 8;
const FIRST_SHOWN: usize = 3;

pub struct ActiveCall<'t, 'a> {
    /// `None` only for a call through a pointer, when the act has not started.
    pub act: Option<&'a ActSignature>,
    pub site: CallSite,
    caller: Loaded<'a>,
    /// The notes of its arguments. A call with no arguments has one note.
    pub notes: &'t [Note],
}

/// If a site's note is the last one before a call, returns that call.
pub fn ends_call(site: &Site) -> Option<CallSite> {
    match site.kind {
        SiteKind::Argument { call, position, .. } if position + 1 >= call.arguments => Some(call),
        _ => None,
    }
}

impl<'a> Loaded<'a> {
    pub fn act_around(self, span: Span) -> Option<&'a ActSignature> {
        let acts = &self.program.instrumentation.source_map.acts;
        acts.iter().find(|act| act.span.contains(span))
    }
}

impl<'a> Explainer<'_, 'a> {
    /// Returns the calls that have not returned, with the latest first. `innermost` is the act that
    /// is running.
    pub fn calls<'t>(
        &self,
        trail: &'t [Note],
        innermost: Option<&'a ActSignature>,
    ) -> Vec<ActiveCall<'t, 'a>> {
        let (mut calls, mut running) = (Vec::new(), innermost);
        for (index, note) in trail.iter().enumerate().rev() {
            let Some((site, caller)) = self.site(note.site) else { continue };
            let Some(site) = ends_call(site) else { continue };
            let acts = &caller.program.instrumentation.source_map.acts;
            let named = site.callee.and_then(|callee| acts.iter().find(|act| act.id == callee));
            let notes = &trail[(index + 1).saturating_sub(site.words.max(1))..=index];
            calls.push(ActiveCall { act: named.or(running), site, caller, notes });
            running = site.span.and_then(|span| caller.act_around(span));
        }
        calls
    }

    /// Formats a call with its arguments, as in `get(i: 7)`.
    pub fn spell_call(&self, call: &ActiveCall) -> String {
        let argument = |(position, (_, value)): (usize, (&Site, String))| {
            let name = call.act.and_then(|act| act.parameters.get(position));
            name.map_or(String::new(), |it| format!("{it}: ")) + &value
        };
        let arguments: Vec<String> =
            self.values(call.notes).into_iter().enumerate().map(argument).collect();
        format!("{}({})", call.act.map_or("an act", |act| &act.name), arguments.join(", "))
    }

    /// Adds the chain of calls to a report about the program `loaded`.
    pub(super) fn with_calls(
        &self,
        mut error: Diagnostic,
        loaded: Loaded<'a>,
        trail: &[Note],
    ) -> Diagnostic {
        let innermost = loaded.act_around(error.primary.span);
        let mut calls = self.calls(trail, innermost);
        // The REPL's wrapper around an entry is no act of the user's.
        calls.pop_if(|call| {
            call.site.span.is_none()
                && call.act.is_some_and(|it| matches!(&*it.name, "_" | "_entry"))
        });
        if innermost.is_some_and(|act| act.is_standard) {
            blame_caller(&mut error, loaded, &calls);
        }
        let line = |call: &ActiveCall| {
            let from = call.site.span.map(|span| self.place(span, call.caller.sources));
            let from = from.map_or(String::new(), |it| format!(", called at {it}"));
            format!("in {}{from}", self.spell_call(call))
        };
        let lines: Vec<String> = match calls.len().checked_sub(LATEST_SHOWN + FIRST_SHOWN) {
            Some(hidden @ 2..) => {
                let (latest, first) = (&calls[..LATEST_SHOWN], &calls[LATEST_SHOWN + hidden..]);
                let gap = format!("… {} …", counted(hidden, "more call"));
                latest.iter().map(line).chain([gap]).chain(first.iter().map(line)).collect()
            }
            _ => calls.iter().map(line).collect(),
        };
        if !lines.is_empty() {
            error.notes.insert(0, lines.join("\n"));
        }
        error
    }
}

/// The user cannot change a standard module, so the caret goes to the user's call of it.
fn blame_caller(error: &mut Diagnostic, loaded: Loaded, calls: &[ActiveCall]) {
    let is_users = |span: &Span| loaded.act_around(*span).is_some_and(|act| !act.is_standard);
    let own = calls.iter().take_while(|call| std::ptr::eq(call.caller.program, loaded.program));
    if let Some(span) = own.filter_map(|call| call.site.span).find(is_users) {
        let label = Label { span, text: "in this call".into() };
        let inner = std::mem::replace(&mut error.primary, label);
        error.related.push(inner);
    }
}
