//! Gives each layout a number, so that the search compares and copies only those.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::layout::{Item, Layout};
use crate::codegen::instruction::Stack;
use crate::ir::{Size, Value};

index_vec::define_index_type! { pub struct LayoutId = u32; }

/// A layout is kept as the height of its working stack, and then a word for each item.
#[derive(Default)]
pub struct Numbering {
    known: IndexSet<Box<[u32]>, FxBuildHasher>,
    words: Vec<u32>,
}

impl Numbering {
    pub fn number(&mut self, layout: &Layout) -> LayoutId {
        let word = |item: &Item| item.value.raw() << 1 | u32::from(item.size == Size::Short);
        self.words.clear();
        self.words.push(layout[Stack::Working].len() as u32);
        Stack::BOTH.into_iter().for_each(|it| self.words.extend(layout[it].iter().map(word)));
        let known = self.known.get_index_of(&self.words[..]);
        LayoutId::new(known.unwrap_or_else(|| self.known.insert_full(self.words[..].into()).0))
    }

    /// Puts the layout in room that is there already.
    pub fn load(&self, id: LayoutId, layout: &mut Layout) {
        let item = |word: &u32| Item {
            value: Value::from_raw_unchecked(word >> 1),
            size: if word & 1 == 1 { Size::Short } else { Size::Byte },
        };
        let words = &self.known[id.index()];
        let (working, returning) = words[1..].split_at(words[0] as usize);
        for (stack, words) in [(Stack::Working, working), (Stack::Return, returning)] {
            layout[stack].clear();
            layout[stack].extend(words.iter().map(item));
        }
    }

    pub fn layout(&self, id: LayoutId) -> Layout {
        let mut layout = Layout::default();
        self.load(id, &mut layout);
        layout
    }
}
