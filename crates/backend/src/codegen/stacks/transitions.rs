//! Transitions: the layouts that a scheduling unit can produce from a given layout, each with its
//! price. The trials of a loop meet the same layouts many times, so the transitions are memoised.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::PriceList;
use super::choices::{MOST_PARKED_BYTES, UnitAttempt, UnitChoice};
use super::layout::StackLayout;
use super::model::StackModel;
use super::units::SchedulingUnits;
use crate::codegen::instruction::StackId;

/// The cache is cleared between traces when it holds more transitions than this. The bound is
/// arbitrary, and trades memory against repeated work.
const MOST_TRANSITIONS: usize = 500;
/// An estimate, which affects only compile time.
const TRANSITIONS_PER_UNIT: usize = 20;

#[derive(Clone, Copy)]
pub struct Transition {
    pub choice: UnitChoice,
    pub price: f32,
    pub to: StackLayout,
}

pub struct Transitions {
    pub all: Vec<Transition>,
    known: FxHashMap<(usize, StackLayout), Range<usize>>,
}

/// How a block's units are searched.
#[derive(Clone, Copy)]
pub struct SearchSettings<'a> {
    pub units: &'a SchedulingUnits,
    pub prices: PriceList,
    /// The beam's width. With a width of 1, only the plain choice is tried.
    pub width: usize,
    /// Whether a unit may be searched again, so that its transitions are worth caching.
    pub remembers: bool,
}

impl Transitions {
    /// An empty cache with room for an act of this many units, since growing it is slow.
    pub fn for_units(units: usize) -> Transitions {
        let room = (TRANSITIONS_PER_UNIT * units).min(4 * MOST_TRANSITIONS);
        Transitions { all: Vec::with_capacity(room), known: FxHashMap::default() }
    }

    /// The transitions of a unit from a layout, as indices into `all`. There is at least one.
    pub fn of(&mut self, search: &SearchSettings, index: usize, from: StackLayout) -> Range<usize> {
        let all = &mut self.all;
        let mut find = || {
            let (attempt, start, mut least) =
                (UnitAttempt::new(search.units, index, &from), all.len(), f32::MAX);
            attempt.choices(&from, search.width > 1, |choice| {
                let mut model = StackModel::counting(from);
                attempt.perform(&mut model, choice);
                let extra = if choice.stack == StackId::Return {
                    search.prices.on_return_stack
                } else {
                    0.0
                };
                let (price, to) = (search.prices.of(model.sink) + extra, model.layout);
                let has_room = || {
                    let (before, after) = (from[StackId::Return], to[StackId::Return]);
                    before == after || after.bytes() <= before.bytes().max(MOST_PARKED_BYTES)
                };
                if all.len() == start || price <= least + search.prices.slack && has_room() {
                    least = least.min(price);
                    all.push(Transition { choice, price, to });
                }
            });
            start..all.len()
        };
        if search.remembers {
            self.known.entry((index, from)).or_insert_with(find).clone()
        } else {
            find()
        }
    }

    pub fn forget_if_full(&mut self) {
        if self.all.len() > MOST_TRANSITIONS {
            self.all.clear();
            self.known.clear();
        }
    }
}
