//! A beam search: at each step only the few cheapest layouts are followed further.

use super::Problem;
use super::numbering::LayoutId;
use super::ways::Ways;
use crate::codegen::steps::Position;

#[derive(Clone, Copy)]
pub struct Path {
    pub layout: LayoutId,
    pub price: f32,
    /// The index of its last way in the history.
    last: Option<u32>,
}

pub struct Beam {
    /// The cheapest first.
    pub paths: Vec<Path>,
    /// The index of every way that a path has taken, with the entry before it.
    history: Vec<(Option<u32>, usize)>,
    /// The paths of the next step so far: each with a layout of its own, and the way that led there.
    next: Vec<(Path, usize)>,
}

impl Beam {
    pub fn from(layout: LayoutId) -> Beam {
        Beam {
            paths: vec![Path { layout, price: 0.0, last: None }],
            history: Vec::new(),
            next: Vec::new(),
        }
    }

    pub fn advance(
        &mut self,
        problem: &Problem,
        ways: &mut Ways,
        position: Position,
        width: usize,
    ) {
        let slack = problem.slack(position);
        let next = &mut self.next;
        for path in &self.paths {
            let most = next.first().map_or(f32::MAX, |(best, _)| best.price + slack);
            if path.price > most {
                break;
            }
            for index in ways.of_step(problem, position, path.layout) {
                let (layout, price) = (ways.all[index].to, path.price + ways.all[index].price);
                if price > most
                    || next.get(width - 1).is_some_and(|(worst, _)| worst.price <= price)
                {
                    continue;
                }
                let rank = next.iter().take_while(|(other, _)| other.price <= price).count();
                let same = next.iter().position(|(other, _)| other.layout == layout);
                if same.is_some_and(|same| same < rank) {
                    continue;
                }
                if let Some(same) = same {
                    next.remove(same);
                }
                next.insert(rank, (Path { layout, price, ..*path }, index));
                next.truncate(width);
            }
        }
        // Prices are kept relative to the best, so that a hot loop does not drown what follows it.
        let least = next[0].0.price;
        self.paths.clear();
        for (path, index) in next.drain(..).filter(|(path, _)| path.price <= least + slack) {
            let last = Some(self.history.len() as u32);
            self.history.push((path.last, index));
            self.paths.push(Path { last, price: path.price - least, ..path });
        }
    }

    pub fn sort(&mut self) {
        self.paths.sort_by(|a, b| a.price.total_cmp(&b.price));
    }

    /// The ways of the cheapest path, the last first.
    pub fn best_ways(&self) -> Vec<usize> {
        let entry = |index: u32| self.history[index as usize];
        let indexes = std::iter::successors(self.paths[0].last, |&index| entry(index).0);
        indexes.map(|index| entry(index).1).collect()
    }
}
