//! The values of attributes. Types are checked before the evaluation, so a value needs no tag and takes
//! four bytes. What does not fit in them is in the [`Heap`]. Equal integers and equal texts have equal
//! bits.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

impl Value {
    /// `false`, the `none` of `Int` and of `Node`, the empty text, and the empty list.
    pub const ZERO: Value = Value(0);

    #[inline]
    pub fn is_true(self) -> bool {
        self != Value::ZERO
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Value {
        Value(truth.into())
    }
}

/// An integer that is nearer than this to zero is stored in the value itself.
const SMALL: i64 = 1 << 29;

/// The limit on the bytes of all the texts and lists that equations make. A text that doubles at each
/// node reaches it within a second.
pub const MOST_BYTES: usize = 256 << 20;

#[derive(Debug)]
pub struct Heap {
    large_integers: IndexSet<i64, FxBuildHasher>,
    texts: IndexSet<Box<str>, FxBuildHasher>,
    /// Each list is its length, followed by its elements.
    lists: Vec<Value>,
    /// The bytes that equations have asked for.
    spent: usize,
}

impl Default for Heap {
    fn default() -> Heap {
        let texts = IndexSet::from_iter(["".into()]);
        Heap { large_integers: IndexSet::default(), texts, lists: vec![Value::ZERO], spent: 0 }
    }
}

impl Heap {
    #[inline]
    pub fn add_integer(&mut self, integer: Option<i64>) -> Value {
        match integer {
            None => Value::ZERO,
            Some(small) if -SMALL < small && small < SMALL => Value((small + SMALL) as u32),
            Some(large) => {
                Value(2 * SMALL as u32 + self.large_integers.insert_full(large).0 as u32)
            }
        }
    }

    #[inline]
    pub fn integer(&self, value: Value) -> Option<i64> {
        match i64::from(value.0) {
            0 => None,
            small if small < 2 * SMALL => Some(small - SMALL),
            large => Some(self.large_integers[(large - 2 * SMALL) as usize]),
        }
    }

    /// New texts are numbered from 1, in the order in which they are added.
    pub fn add_text(&mut self, text: &str) -> Value {
        let known = self.texts.get_index_of(text);
        Value(known.unwrap_or_else(|| self.texts.insert_full(text.into()).0) as u32)
    }

    #[inline]
    pub fn text(&self, value: Value) -> &str {
        &self.texts[value.index()]
    }

    pub fn add_list(&mut self, elements: impl IntoIterator<Item = Value>) -> Value {
        let start = self.lists.len();
        self.lists.push(Value::ZERO);
        self.lists.extend(elements);
        self.lists[start] = Value((self.lists.len() - start - 1) as u32);
        Value(start as u32)
    }

    #[inline]
    pub fn list(&self, value: Value) -> &[Value] {
        &self.lists[value.index() + 1..][..self.lists[value.index()].index()]
    }

    /// Adds a list for an equation. Past the limit, it gives the empty list.
    pub(crate) fn make_list(&mut self, elements: &[Value]) -> Value {
        match self.spend(size_of_val(elements)) {
            true => self.add_list(elements.iter().copied()),
            false => Value::ZERO,
        }
    }

    /// Counts bytes that an equation wants, and returns whether they are within the limit.
    pub(crate) fn spend(&mut self, bytes: usize) -> bool {
        self.spent = self.spent.saturating_add(bytes);
        !self.is_full()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.spent > MOST_BYTES
    }
}
