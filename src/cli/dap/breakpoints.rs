//! The breakpoints that the editor wants, and where they are in the program.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Client, Request};
use super::launch::find_file;
use super::memory::parse_address;
use crate::debugger::{Breakpoint, Expression, Target};
use crate::dialect::Dialect;

#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase", default)]
struct Source {
    path: Option<PathBuf>,
    source_reference: usize,
}

/// A request replaces all the breakpoints of its group.
#[derive(Clone, PartialEq)]
enum Group {
    Lines(Source),
    Names,
    Addresses,
}

/// A breakpoint of any group, as a request gives it.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Asked {
    line: usize,
    name: String,
    instruction_reference: String,
    offset: i64,
    condition: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    source: Source,
    breakpoints: Vec<Asked>,
}

struct Wish {
    group: Group,
    asked: Asked,
    /// The breakpoint and its line, or the reason why there is none.
    found: Result<(Breakpoint, Option<usize>), String>,
}

/// By the number that the editor knows each by.
#[derive(Default)]
pub struct Wishes {
    all: BTreeMap<usize, Wish>,
    count: usize,
}

impl Wishes {
    /// If a request sets breakpoints, stores them and returns their numbers.
    pub fn note(
        &mut self,
        request: &Request,
        client: &Client,
    ) -> Option<Result<Vec<usize>, String>> {
        let group: fn(Source) -> Group = match &*request.command {
            "setBreakpoints" => Group::Lines,
            "setFunctionBreakpoints" => |_| Group::Names,
            "setInstructionBreakpoints" => |_| Group::Addresses,
            _ => return None,
        };
        Some(request.arguments().map(|Arguments { source, breakpoints }| {
            let (group, first) = (group(source), self.count + 1);
            self.all.retain(|_, wish| wish.group != group);
            for mut asked in breakpoints {
                asked.line = asked.line.saturating_add(1 - client.first_line);
                self.count += 1;
                let found = Err("the program has not been launched yet".into());
                self.all.insert(self.count, Wish { group: group.clone(), asked, found });
            }
            (first..=self.count).collect()
        }))
    }

    pub fn ids(&self) -> Vec<usize> {
        self.all.keys().copied().collect()
    }

    pub fn find(&mut self, ids: &[usize], target: &Target, grammar: &Dialect) {
        for wish in self.all.iter_mut().filter(|it| ids.contains(it.0)).map(|it| it.1) {
            wish.found = find(wish, target, grammar);
        }
    }

    /// Returns the breakpoints that are in the program, each with its number.
    pub fn active(&self) -> impl Iterator<Item = (usize, Breakpoint)> {
        self.all.iter().filter_map(|(&id, wish)| Some((id, wish.found.as_ref().ok()?.0.clone())))
    }

    pub fn describe(&self, id: usize, client: &Client) -> Value {
        match &self.all[&id].found {
            Ok((_, Some(line))) => {
                json!({ "id": id, "verified": true, "line": line - 1 + client.first_line })
            }
            Ok((_, None)) => json!({ "id": id, "verified": true }),
            Err(reason) => json!({ "id": id, "verified": false, "message": reason }),
        }
    }

    pub fn answer(&self, ids: &[usize], client: &Client) -> Value {
        json!({ "breakpoints": ids.iter().map(|&id| self.describe(id, client)).collect::<Value>() })
    }
}

fn find(
    Wish { group, asked, .. }: &Wish,
    target: &Target,
    grammar: &Dialect,
) -> Result<(Breakpoint, Option<usize>), String> {
    let (addresses, line) = match group {
        Group::Lines(Source { path, source_reference }) => {
            let file = find_file(target, path.as_deref(), *source_reference);
            let file = file.ok_or("this file is not a part of the program")?;
            let found = target.lines.breakpoint(target.sources, file, asked.line);
            let (line, addresses) =
                found.ok_or("no code comes from this line or from a later one")?;
            (addresses, Some(line))
        }
        Group::Names => {
            let missing = || format!("the program has no act or label `{}`", asked.name);
            (vec![target.address_of(asked.name.trim()).ok_or_else(missing)?], None)
        }
        Group::Addresses => {
            let address = u16::try_from(parse_address(&asked.instruction_reference, asked.offset)?);
            (vec![address.map_err(|_| "this address is outside memory")?], None)
        }
    };
    let condition = asked.condition.as_ref().filter(|it| !it.trim().is_empty());
    let condition = condition.map(|text| Expression::parse(text, target, grammar)).transpose()?;
    Ok((Breakpoint { addresses, condition: condition.map(Arc::new) }, line))
}
