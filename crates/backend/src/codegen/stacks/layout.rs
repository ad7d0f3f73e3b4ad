//! Stack layouts: which values are on the two stacks, and in which order. The search copies and
//! compares very many layouts, so an item is packed into one byte, and a stack into one integer.

use std::num::NonZeroU8;

use crate::codegen::instruction::StackId;
use crate::codegen::stack_allocation::ItemName;
use crate::ir::Size;

/// A value on a stack: its name, and then a bit that is set for a short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackItem(NonZeroU8);

impl StackItem {
    pub fn new(name: ItemName, size: Size) -> StackItem {
        StackItem(NonZeroU8::new(name << 1 | u8::from(size == Size::Short)).expect("no name is 0"))
    }

    /// An item that is on the stacks only briefly: a prefetched operand, or an edge's argument from
    /// memory. Its name is higher than any that [stack
    /// allocation](crate::codegen::stack_allocation) assigns.
    pub fn temporary(index: usize, size: Size) -> StackItem {
        StackItem::new(u64::BITS as ItemName + index as ItemName, size)
    }

    fn name(self) -> ItemName {
        self.0.get() >> 1
    }

    pub fn size(self) -> Size {
        if self.0.get() & 1 == 1 { Size::Short } else { Size::Byte }
    }

    pub fn bytes(self) -> u16 {
        1 + u16::from(self.0.get() & 1)
    }
}

/// Items, as a bit for each name.
#[derive(Clone, Copy, Default)]
pub struct NameSet(pub u128);

impl NameSet {
    pub fn has(self, item: StackItem) -> bool {
        self.0 >> item.name() & 1 == 1
    }

    pub fn add(&mut self, item: StackItem) {
        self.0 |= 1 << item.name();
    }
}

/// The items on one stack, the top in the lowest byte. An index counts from the top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PackedStack(u128);

impl PackedStack {
    /// A `u128` has 16 bytes.
    pub const CAPACITY: usize = 16;

    pub fn len(self) -> usize {
        PackedStack::CAPACITY - self.0.leading_zeros() as usize / 8
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn push(&mut self, item: StackItem) {
        debug_assert!(self.len() < PackedStack::CAPACITY);
        self.0 = self.0 << 8 | u128::from(item.0.get());
    }

    pub fn pop(&mut self) -> Option<StackItem> {
        let top = NonZeroU8::new(self.0 as u8).map(StackItem);
        self.0 >>= 8;
        top
    }

    pub fn remove(&mut self, index: usize) {
        let above = self.0 & ((1 << (8 * index)) - 1);
        self.0 = (self.0 >> 8) & (u128::MAX << (8 * index)) | above;
    }

    pub fn insert(&mut self, index: usize, item: StackItem) {
        let above = self.0 & ((1 << (8 * index)) - 1);
        self.0 = (self.0 - above) << 8 | u128::from(item.0.get()) << (8 * index) | above;
    }

    /// From the top down.
    pub fn items(mut self) -> impl Iterator<Item = StackItem> {
        std::iter::from_fn(move || self.pop())
    }

    /// From the bottom up.
    pub fn bottom_up(self) -> impl Iterator<Item = StackItem> {
        PackedStack(self.0.swap_bytes().unbounded_shr(self.0.leading_zeros() & !7)).items()
    }

    pub fn bytes(self) -> u16 {
        const SHORT_BITS: u128 = u128::MAX / 0xff;
        (self.len() as u32 + (self.0 & SHORT_BITS).count_ones()) as u16
    }

    /// The uppermost item that is wanted.
    pub fn find(
        mut self,
        stack: StackId,
        is_wanted: impl Fn(StackItem) -> bool,
    ) -> Option<ItemPlace> {
        let (mut index, mut depth) = (0, 0);
        loop {
            let item = self.pop()?;
            if is_wanted(item) {
                return Some(ItemPlace { item, stack, index, depth });
            }
            (index, depth) = (index + 1, depth + item.bytes());
        }
    }
}

/// The place of an item in a layout.
#[derive(Clone, Copy, Debug)]
pub struct ItemPlace {
    pub item: StackItem,
    pub stack: StackId,
    /// The items above it, and their bytes.
    pub index: u8,
    pub depth: u16,
}

/// An act's items on each stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StackLayout([PackedStack; 2]);

impl std::ops::Index<StackId> for StackLayout {
    type Output = PackedStack;
    fn index(&self, stack: StackId) -> &PackedStack {
        &self.0[stack as usize]
    }
}

impl std::ops::IndexMut<StackId> for StackLayout {
    fn index_mut(&mut self, stack: StackId) -> &mut PackedStack {
        &mut self.0[stack as usize]
    }
}

impl StackLayout {
    /// The uppermost copy of an item, on the stack `first` if that has one.
    pub fn find(&self, item: StackItem, first: StackId) -> Option<ItemPlace> {
        let on = |stack: StackId| self[stack].find(stack, |found| found == item);
        on(first).or_else(|| on(first.other()))
    }

    pub fn holds(&self, item: StackItem) -> bool {
        self.find(item, StackId::Working).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_stack_behaves_as_a_list_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut packed, mut list) = (PackedStack::default(), Vec::new());
        for _ in 0..2000 {
            if list.is_empty() || list.len() < PackedStack::CAPACITY && random.bool() {
                let size = if random.bool() { Size::Byte } else { Size::Short };
                let (index, item) =
                    (random.usize(..=list.len()), StackItem::new(random.u8(1..128), size));
                packed.insert(index, item);
                list.insert(index, item);
            } else {
                let index = random.usize(..list.len());
                packed.remove(index);
                list.remove(index);
            }
            assert_eq!(packed.items().collect::<Vec<_>>(), list);
            assert!(packed.bottom_up().eq(list.iter().rev().copied()));
            assert_eq!(packed.len(), list.len());
            assert_eq!(packed.bytes(), list.iter().map(|it| it.bytes()).sum::<u16>());
        }
    }
}
