//! The page's face of the debugger. The page keeps only the number of a step, so each answer runs
//! the program to that step again.

use std::sync::Arc;

use ublc_document::json::{self, Json};
use ublc_source::Sources;
use ublc_uxn::varvara::{Picture, script};

use super::builds::CachedBuild;
use super::machine::PageRun;
use crate::debugger::{
    Breakpoint, Debugger, Expression, Frame, Inspector, Motion, Scripted, Stop, Variable,
    Watchpoint,
};
use crate::dialect::Dialect;
use crate::explore::answers::{Arrival, Inspection, ScreenPicture, VariableRow};
use crate::explore::question::{DebugMoment, DebugRequest, MotionName};
use crate::explore::{AnswerResult, Declined};

/// These bound an answer's size. An expression can name a later element.
const MAX_CALLS: usize = 100;
const MAX_ELEMENTS: usize = 256;
const MAX_ROWS: usize = 2000;

struct Session<'a> {
    build: &'a CachedBuild,
    grammar: &'a Dialect,
    run: PageRun<'a>,
}

impl CachedBuild {
    pub(super) fn debug(
        &self,
        (input, events): (&str, &str),
        request: &DebugRequest,
        grammar: &Dialect,
    ) -> AnswerResult {
        if let DebugRequest::Rom = request {
            return self.rom();
        }
        let mut sources = Sources::default();
        let file = sources.add("Events", events);
        let events = script::read(&sources, file).map_err(|errors| {
            let line = sources.position(errors[0].primary.span).line;
            Declined::new(format!("In line {line} of the events: {}.", errors[0].message))
        })?;
        self.with_run(Scripted::new(input.as_bytes(), events, true), |run| {
            Session { build: self, grammar, run }.answer(request)
        })?
    }
}

impl Session<'_> {
    fn answer(mut self, request: &DebugRequest) -> AnswerResult {
        Ok(match *request {
            DebugRequest::Rom => unreachable!("it needs no run"),
            DebugRequest::Run { window } => self.build.window(self.run, window),
            DebugRequest::Inspect { at, frame, ref watches, ref open } => {
                let frame = self.go_to(at, frame);
                self.inspect(&frame, watches, open)
            }
            DebugRequest::Travel {
                at,
                frame,
                motion,
                is_backward,
                ref breakpoints,
                ref watchpoints,
            } => {
                let frame = self.go_to(at, frame);
                let reason = self.travel(&frame, (motion, is_backward), breakpoints, watchpoints);
                self.arrival(reason)
            }
            DebugRequest::Writer { at, frame, ref expression } => {
                let frame = self.go_to(at, frame);
                let reason = self.watchpoint(expression, &frame).map(|watched| {
                    match self.run.debugger.go_to_last_write(watched, &mut self.run.surroundings) {
                        true => format!("This is the last write to `{expression}`."),
                        false => format!("Nothing wrote to `{expression}` before this step."),
                    }
                });
                self.arrival(reason)
            }
        })
    }

    /// Returns the frame with this index at that moment.
    fn go_to(&mut self, at: DebugMoment, frame: usize) -> Frame {
        self.run.debugger.go_to(at.step, &mut self.run.surroundings);
        self.run.debugger.show_writer(at.writer);
        self.run.debugger.inspector().frames().into_iter().nth(frame).unwrap_or_default()
    }

    fn arrival(&self, reason: Result<String, String>) -> Json {
        let Debugger { timeline, .. } = &self.run.debugger;
        let at = DebugMoment { step: timeline.now(), writer: self.run.debugger.writer() };
        json::of(&Arrival {
            at,
            reason: reason.unwrap_or_else(|it| format!("Nothing has moved: {it}.")),
        })
    }

    fn evaluate(&self, text: &str, frame: &Frame) -> Result<Variable, String> {
        let expression = Expression::parse(text, self.run.debugger.target, self.grammar)?;
        Ok(Variable::named(text, self.run.debugger.inspector().evaluate(&expression, frame)?))
    }

    fn watchpoint(&self, text: &str, frame: &Frame) -> Result<Watchpoint, String> {
        let watched = self.run.debugger.inspector().watchpoint(&self.evaluate(text, frame)?.value);
        watched.ok_or_else(|| format!("`{text}` is not a place in memory"))
    }

    fn travel(
        &mut self,
        frame: &Frame,
        (motion, is_backward): (MotionName, bool),
        breakpoints: &[(usize, String)],
        watchpoints: &[String],
    ) -> Result<String, String> {
        let CachedBuild { sources, analysed, .. } = self.build;
        let (target, file, mut lines) =
            (self.run.debugger.target, analysed.ast.span(analysed.root).file, Vec::new());
        for (line, condition) in breakpoints {
            let Some((line, addresses)) = target.lines.breakpoint(sources, file, *line) else {
                continue;
            };
            let condition = Some(condition).filter(|it| !it.trim().is_empty());
            let condition =
                condition.map(|it| Expression::parse(it, target, self.grammar)).transpose();
            let condition =
                condition.map_err(|it| format!("in the condition at line {line}, {it}"))?;
            self.run
                .debugger
                .breakpoints
                .push(Breakpoint { addresses, condition: condition.map(Arc::new) });
            lines.push(line);
        }
        // A variable that is not in scope cannot be watched from here.
        let watched =
            watchpoints.iter().filter_map(|it| Some((it, self.watchpoint(it, frame).ok()?)));
        let names: Vec<&String>;
        (names, self.run.debugger.watchpoints) = watched.unzip();

        let motion = match motion {
            MotionName::Continue => Motion::Continue,
            MotionName::Over => Motion::Over,
            MotionName::Into => Motion::Into,
            MotionName::Out => Motion::Out,
        };
        Ok(match self.run.debugger.travel(motion, is_backward, &mut self.run.surroundings) {
            Some(Stop::Breakpoint(index)) => {
                format!("Stopped at the breakpoint in line {}.", lines[index])
            }
            Some(Stop::BadCondition(reason)) => {
                format!("This breakpoint's condition has no value: {reason}.")
            }
            Some(Stop::Write { watchpoint, .. }) => {
                format!("`{}` has just been written.", names[watchpoint])
            }
            Some(Stop::Start) => "This is the start of the run.".into(),
            Some(Stop::Step | Stop::Fault | Stop::End) | None => String::new(),
        })
    }

    fn inspect(&self, frame: &Frame, watches: &[String], open: &[String]) -> Json {
        let (inspector, CachedBuild { sources, places, .. }) =
            (&self.run.debugger.inspector(), self.build);
        let call = |Frame { name, span, .. }: &Frame| {
            let position = span.map(|span| match (places.of(span), sources.position(span).line) {
                (Some(_), line) => format!("line {line}"),
                (None, line) => format!("{}:{line}", sources.file(span.file).path.display()),
            });
            (name.clone(), position.unwrap_or_default(), places.of(*span))
        };
        let rows = |variables: Vec<Variable>| {
            let mut rows = Vec::new();
            variables.into_iter().for_each(|it| add_rows(inspector, it, 0, open, &mut rows));
            rows
        };
        let watch = |text: &String| match self.evaluate(text, frame) {
            Ok(variable) => rows(vec![variable]),
            Err(value) => {
                let (name, expression, ty) = (text.clone(), text.clone(), String::new());
                vec![VariableRow {
                    depth: 0,
                    name,
                    expression,
                    value,
                    ty,
                    has_parts: false,
                    is_in_memory: false,
                }]
            }
        };
        let frames = inspector.frames();
        json::of(&Inspection {
            calls: frames.iter().take(MAX_CALLS).map(call).collect(),
            more_calls: frames.len().saturating_sub(MAX_CALLS),
            locals: rows(inspector.locals(frame)),
            globals: rows(inspector.globals(frame)),
            watches: watches.iter().flat_map(watch).collect(),
            picture: self.run.debugger.timeline.picture().map(encode),
        })
    }
}

fn add_rows(
    inspector: &Inspector,
    variable: Variable,
    depth: usize,
    open: &[String],
    rows: &mut Vec<VariableRow>,
) {
    if rows.len() == MAX_ROWS {
        return;
    }
    rows.push(VariableRow {
        depth,
        name: variable.name.clone(),
        expression: variable.expression.clone(),
        value: inspector.spell(&variable.value),
        ty: inspector.spell_type(&variable.value.ty),
        has_parts: inspector.has_parts(&variable),
        is_in_memory: variable.value.address().is_some(),
    });
    if open.contains(&variable.expression) {
        for part in inspector.parts(&variable, 0..MAX_ELEMENTS) {
            add_rows(inspector, part, depth + 1, open, rows);
        }
    }
}

fn encode(Picture { width, height, pixels, .. }: Picture) -> ScreenPicture {
    let runs = pixels.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0]));
    ScreenPicture { width, height, runs: runs.collect() }
}
