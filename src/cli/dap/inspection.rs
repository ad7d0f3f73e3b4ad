//! Answers the editor's questions about the calls and the variables of a stopped program.

use serde::Deserialize;
use serde_json::{Value, json};
use ublc_source::wording::counted;
use ublc_uxn::StackName;
use ublc_uxn::disassembler::hex;

use super::launch::place;
use super::memory::reference;
use super::session::Session;
use crate::debugger::{Expression, Frame, Variable, Watchpoint};

/// What the numbers that the editor holds stand for, until the program next stops.
#[derive(Default)]
pub struct Handles {
    frames: Option<Vec<Frame>>,
    containers: Vec<Container>,
}

#[derive(Clone)]
enum Container {
    Locals(Frame),
    Globals(Frame),
    Stacks,
    Parts(Variable),
}

/// The arguments of all these requests, which share their names.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Arguments {
    start_frame: usize,
    levels: usize,
    frame_id: Option<usize>,
    variables_reference: Option<usize>,
    filter: Option<String>,
    start: usize,
    count: usize,
    expression: String,
    context: String,
    name: String,
    breakpoints: Vec<DataBreakpoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DataBreakpoint {
    data_id: String,
}

const COMMANDS: &str = "`:who PLACE` finds the last write to a variable, `:input TEXT` gives the program a \
    line, and `:end` ends its input";

/// In the protocol, a count of 0 means all.
fn or_all(count: usize) -> usize {
    if count == 0 { usize::MAX } else { count }
}

impl Session<'_> {
    fn frames(&mut self) -> &[Frame] {
        if self.debugger.is_moving() {
            self.handles.frames = None;
        }
        self.handles.frames.get_or_insert_with(|| self.debugger.inspector().frames())
    }

    /// Frames are numbered from 1. With no number, this is the latest one.
    fn frame(&mut self, id: Option<usize>) -> Frame {
        self.frames().get(id.unwrap_or(1).saturating_sub(1)).cloned().unwrap_or_default()
    }

    fn handle_of(&mut self, container: Container) -> usize {
        self.handles.containers.push(container);
        self.handles.containers.len()
    }

    pub fn stack_trace(
        &mut self,
        Arguments { start_frame, levels, .. }: Arguments,
    ) -> Result<Value, String> {
        let mut frames = self.frames().to_vec();
        // Between two vectors nothing runs, but an editor needs a frame to show the variables.
        if frames.is_empty() {
            frames.push(Frame::named("waiting for an event"));
        }
        let describe = |(frame, id): (&Frame, usize)| {
            let place = frame.span.map(|span| place(self.debugger.target, span, self.client));
            let mut described = place.unwrap_or(json!({ "line": 0, "column": 0 }));
            (described["id"], described["name"]) = (id.into(), frame.name.as_str().into());
            if let Some(address) = frame.address {
                described["instructionPointerReference"] = reference(address.into()).into();
            }
            described
        };
        let shown = frames.iter().zip(1..).skip(start_frame).take(or_all(levels)).map(describe);
        Ok(json!({ "stackFrames": shown.collect::<Value>(), "totalFrames": frames.len() }))
    }

    pub fn scopes(&mut self, Arguments { frame_id, .. }: Arguments) -> Result<Value, String> {
        let (frame, is_ubl) = (self.frame(frame_id), self.debugger.target.program().is_some());
        let scopes = [
            is_ubl.then(|| ("Locals", Container::Locals(frame.clone()))),
            Some((if is_ubl { "Globals" } else { "Labels" }, Container::Globals(frame))),
            Some(("Stacks", Container::Stacks)),
        ];
        let describe = |(name, container)| json!({ "name": name, "variablesReference": self.handle_of(container), "expensive": false });
        Ok(json!({ "scopes": scopes.into_iter().flatten().map(describe).collect::<Value>() }))
    }

    fn container(&self, handle: Option<usize>) -> Result<Container, String> {
        let found = handle.and_then(|handle| self.handles.containers.get(handle.checked_sub(1)?));
        found.cloned().ok_or("the program has moved since this value was shown".into())
    }

    fn contents(&self, container: &Container, start: usize, count: usize) -> Vec<Variable> {
        let inspector = self.debugger.inspector();
        match container {
            Container::Locals(frame) => inspector.locals(frame),
            Container::Globals(frame) => inspector.globals(frame),
            Container::Stacks => Vec::new(),
            Container::Parts(whole) => {
                inspector.parts(whole, start..start.saturating_add(or_all(count)))
            }
        }
    }

    pub fn variables(&mut self, arguments: Arguments) -> Result<Value, String> {
        let (container, inspector) =
            (self.container(arguments.variables_reference)?, self.debugger.inspector());
        let is_indexed =
            matches!(&container, Container::Parts(it) if inspector.length(&it.value).is_some());
        let variables: Value = match container {
            _ if arguments.filter.is_some_and(|filter| (filter == "indexed") != is_indexed) => {
                json!([])
            }
            Container::Stacks => {
                let stack = |(name, stack)| {
                    let value = hex(&inspector.machine.stack(stack).contents());
                    let value = if value.is_empty() { "empty".into() } else { value };
                    json!({ "name": name, "value": value, "variablesReference": 0 })
                };
                [("working", StackName::Working), ("return", StackName::Return)].map(stack).into()
            }
            _ => {
                let variables = self.contents(&container, arguments.start, arguments.count);
                variables.into_iter().map(|variable| self.describe(variable, "value")).collect()
            }
        };
        Ok(json!({ "variables": variables }))
    }

    /// The protocol gives a variable and a result the same fields, except for the `key` of the text.
    fn describe(&mut self, variable: Variable, key: &str) -> Value {
        let (inspector, value) = (self.debugger.inspector(), &variable.value);
        let mut described =
            json!({ key: inspector.spell(value), "type": inspector.spell_type(&value.ty) });
        if key == "value" {
            described["name"] = variable.name.as_str().into();
            described["evaluateName"] = variable.expression.as_str().into();
        }
        if let Some(address) = value.address() {
            described["memoryReference"] = reference(address.into()).into();
        }
        if let Some(length) = inspector.length(value) {
            described["indexedVariables"] = length.into();
        }
        let handle =
            inspector.has_parts(&variable).then(|| self.handle_of(Container::Parts(variable)));
        described["variablesReference"] = handle.unwrap_or(0).into();
        described
    }

    fn value_of(&mut self, text: &str, frame_id: Option<usize>) -> Result<Variable, String> {
        let (expression, frame) =
            (Expression::parse(text, self.debugger.target, &self.grammar)?, self.frame(frame_id));
        Ok(Variable::named(text, self.debugger.inspector().evaluate(&expression, &frame)?))
    }

    fn watchpoint(&self, variable: &Variable) -> Result<Watchpoint, String> {
        let watchpoint = self.debugger.inspector().watchpoint(&variable.value);
        watchpoint.ok_or_else(|| format!("`{}` is not a place in memory", variable.expression))
    }

    pub fn evaluate(
        &mut self,
        Arguments { expression, context, frame_id, .. }: Arguments,
    ) -> Result<Value, String> {
        let (is_typed, input) = (context == "repl", &mut self.outside.scripted);
        let (command, rest) = match expression.split_once(' ').unwrap_or((&expression, "")) {
            _ if is_typed && self.debugger.is_moving() && !expression.starts_with(':') => {
                (":input", &*expression)
            }
            split => split,
        };
        let result = match command {
            ":input" | ":end" if !input.is_input_open => {
                return Err("the program's input has ended".into());
            }
            ":input" => {
                input.input.extend(rest.bytes().chain([b'\n']));
                String::new()
            }
            ":end" => {
                input.is_input_open = false;
                String::new()
            }
            ":who" if self.debugger.is_moving() => return Err("pause the program first".into()),
            ":who" => self.who_wrote(rest.trim(), frame_id)?,
            _ if command.starts_with(':') => return Err(COMMANDS.into()),
            _ => {
                return self
                    .value_of(&expression, frame_id)
                    .map(|value| self.describe(value, "result"));
            }
        };
        Ok(json!({ "result": result, "variablesReference": 0 }))
    }

    /// Describes the last write to a place. The program stays where it is.
    fn who_wrote(&mut self, text: &str, frame_id: Option<usize>) -> Result<String, String> {
        let variable = self.value_of(text, frame_id)?;
        let (watched, debugger) = (self.watchpoint(&variable)?, &mut self.debugger);
        let (now, writer) = (debugger.timeline.now(), debugger.writer());
        debugger.show_writer(None);
        let mut answer = format!("nothing has written to `{text}` since the program started");
        if debugger.go_to_last_write(watched, &mut self.outside) {
            let (then, sources, frames) =
                (debugger.timeline.now(), debugger.target.sources, debugger.inspector().frames());
            debugger.go_to(then - 1, &mut self.outside);
            let (old, ago) = (
                debugger.inspector().spell(&variable.value),
                counted(now - then + 1, "instruction"),
            );
            answer = format!("`{text}` was {old} until a write {ago} ago");
            for Frame { name, span, .. } in frames.into_iter().take(10) {
                let at = span.map(|it| {
                    format!(
                        ", at {}:{}",
                        sources.file(it.file).path.display(),
                        sources.position(it).line
                    )
                });
                answer += &format!("\n  in {name}{}", at.unwrap_or_default());
            }
        }
        debugger.go_to(now, &mut self.outside);
        debugger.show_writer(writer);
        Ok(answer)
    }

    pub fn data_breakpoint_info(&mut self, arguments: Arguments) -> Result<Value, String> {
        let variable = match arguments.variables_reference.filter(|&handle| handle > 0) {
            None => self.value_of(&arguments.name, arguments.frame_id),
            handle => {
                let mut variables = self.contents(&self.container(handle)?, 0, 0).into_iter();
                variables
                    .find(|it| it.name == arguments.name)
                    .ok_or("this is not a variable".into())
            }
        };
        Ok(match variable.and_then(|it| Ok((self.watchpoint(&it)?, it.expression))) {
            Ok((watchpoint, expression)) => {
                let id = self.watchable.len().to_string();
                self.watchable.push((expression.clone(), watchpoint));
                json!({ "dataId": id, "description": expression, "accessTypes": ["write"] })
            }
            Err(reason) => json!({ "dataId": null, "description": reason }),
        })
    }

    pub fn set_data_breakpoints(
        &mut self,
        Arguments { breakpoints, .. }: Arguments,
    ) -> Result<Value, String> {
        let find =
            |it: &DataBreakpoint| self.watchable.get(it.data_id.parse::<usize>().ok()?).cloned();
        let found: Vec<_> = breakpoints.iter().map(find).collect();
        let answers: Value = found.iter().map(|it| json!({ "verified": it.is_some() })).collect();
        (self.watched, self.debugger.watchpoints) = found.into_iter().flatten().unzip();
        Ok(json!({ "breakpoints": answers }))
    }
}
