//! A beam search: at each step only the few cheapest layouts are followed further.

use super::Problem;
use super::choices::{Choice, MOST_PARKED_BYTES};
use super::layout::{Layout, bytes_of};
use crate::codegen::instruction::{Cost, Stack};
use crate::codegen::steps::Position;

/// A path that has spent this much more than the best has little hope of winning it back.
const HOPELESS: Cost = Cost { instructions: 4, bytes: 5 };

pub struct Path {
    pub layout: Layout,
    pub price: f32,
    /// The index of its last choice in the history.
    last: Option<usize>,
}

pub struct Beam {
    /// The cheapest first, each with a layout of its own.
    pub paths: Vec<Path>,
    /// Every choice that a path has made, with the one before it.
    history: Vec<(Option<usize>, Choice)>,
}

impl Beam {
    pub fn from(layout: Layout) -> Beam {
        Beam { paths: vec![Path { layout, price: 0.0, last: None }], history: Vec::new() }
    }

    pub fn advance(&mut self, problem: &Problem, position: Position, width: usize) {
        let frequency = problem.shape.frequencies.block[problem.steps[position].block];
        let slack = problem.price(HOPELESS, frequency);
        let mut next: Vec<(Path, Choice)> = Vec::with_capacity(width + 1);
        let mut model = problem.model(&Layout::default());
        for path in &self.paths {
            let parked = bytes_of(&path.layout[Stack::Return]).max(MOST_PARKED_BYTES);
            for choice in problem.choices(position, &path.layout, width > 2) {
                let is_hopeless = |cost: Cost| {
                    let price = path.price + problem.price(cost, frequency);
                    next.get(width - 1).is_some_and(|(worst, _)| price >= worst.price)
                        || next.first().is_some_and(|(best, _)| price > best.price + slack)
                };
                if is_hopeless(problem.least_cost(position, choice)) {
                    continue;
                }
                (model.layout, model.cost) = (path.layout.clone(), Cost::default());
                problem.perform(&mut model, position, choice);
                debug_assert!(problem.least_cost(position, choice) <= model.cost);
                let price = path.price + problem.price(model.cost, frequency);
                let rank = next.partition_point(|(other, _)| other.price <= price);
                let is_outdone = is_hopeless(model.cost)
                    || next[..rank].iter().any(|(other, _)| other.layout == model.layout);
                // The plain choice comes first, and is always allowed.
                if is_outdone || !next.is_empty() && bytes_of(&model.layout[Stack::Return]) > parked
                {
                    continue;
                }
                next.retain(|(other, _)| other.layout != model.layout);
                next.insert(
                    rank,
                    (Path { layout: model.layout.clone(), price, last: path.last }, choice),
                );
                next.truncate(width);
            }
        }
        // Prices are kept relative to the best, so that a hot loop does not drown what follows it.
        let least = next[0].0.price;
        self.paths.clear();
        for (path, choice) in next {
            self.history.push((path.last, choice));
            self.paths.push(Path {
                last: Some(self.history.len() - 1),
                price: path.price - least,
                ..path
            });
        }
    }

    pub fn sort(&mut self) {
        self.paths.sort_by(|a, b| a.price.total_cmp(&b.price));
    }

    /// The choices of the cheapest path, the last first.
    pub fn best_choices(&self) -> Vec<Choice> {
        let indexes = std::iter::successors(self.paths[0].last, |&index| self.history[index].0);
        indexes.map(|index| self.history[index].1).collect()
    }
}
