//! Puts a nonterminal's alternatives wherever it is used. The parser then has no reduction to it,
//! and so can put off its choice.
//!
//! ```text
//! Decl → Public fn             Decl → pub fn | fn
//! Public → pub | ε        =>
//! ```

use rustc_hash::FxHashMap;

use super::{Growth, Obstacle};
use crate::source::Diagnostic;
use crate::workbench::draft::Draft;
use crate::workbench::grammar::{Nonterminal, Rule, Symbol};
use crate::workbench::limits::{Limits, Refusal};
use crate::workbench::terminal_set::components;

/// The bodies of each nonterminal that is inlined.
type Bodies = FxHashMap<Symbol, Vec<Vec<Symbol>>>;

pub fn inline(draft: &mut Draft, targets: &[Nonterminal], limits: &Limits) -> Result<(), Obstacle> {
    let mut growth = Growth::new(limits, "inlining");
    let mut written: Bodies = targets.iter().map(|&target| (target.into(), Vec::new())).collect();
    let mut uses = Vec::new();
    for rule in &draft.rules {
        if let Some(bodies) = written.get_mut(&rule.head.into()) {
            bodies.push(rule.body.clone());
            let used = rule.body.iter().filter_map(|symbol| symbol.nonterminal());
            uses.extend(used.map(|used| (rule.head.index(), used.index())));
        }
    }

    // What a target uses is done before the target.
    let mut done = Bodies::default();
    for component in components(draft.nonterminals.len(), &uses) {
        let target = Nonterminal::new(component.iter().copied().min().unwrap_or_default());
        let Some(bodies) = written.get(&target.into()) else { continue };
        if component.len() > 1 || bodies.iter().any(|body| body.contains(&target.into())) {
            let target = &draft.nonterminals[target];
            let message = format!("`{}` uses itself, so it cannot be inlined", target.name);
            return Err(Diagnostic::error("recursive-inline", target.span, message).into());
        }
        let expanded = bodies.iter().map(|body| spread(body, &done, &mut growth));
        let expanded = expanded.collect::<Result<Vec<_>, _>>()?;
        done.insert(target.into(), expanded.concat());
    }

    for rule in std::mem::take(&mut draft.rules) {
        if rule.head == draft.start || !done.contains_key(&rule.head.into()) {
            let bodies = spread(&rule.body, &done, &mut growth)?;
            draft.rules.extend(bodies.into_iter().map(|body| Rule { body, ..rule }));
        }
    }
    Ok(())
}

/// One body for each way to choose among the alternatives.
fn spread(
    body: &[Symbol],
    done: &Bodies,
    growth: &mut Growth,
) -> Result<Vec<Vec<Symbol>>, Refusal> {
    let mut results = vec![Vec::new()];
    for symbol in body {
        let Some(choices) = done.get(symbol) else {
            results.iter_mut().for_each(|result| result.push(*symbol));
            continue;
        };
        for mut start in std::mem::take(&mut results) {
            let Some((last, others)) = choices.split_last() else { break };
            for choice in others {
                growth.add_rule(body.len() + start.len() + choice.len())?;
                results.push([&start[..], choice].concat());
            }
            growth.add_symbols(last.len())?;
            start.extend(last);
            results.push(start);
        }
    }
    Ok(results)
}
