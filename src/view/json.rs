//! JSON that is put together from finished parts. Fields keep their order, and a tree of any depth
//! needs no recursion.

use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

pub type Json = Box<RawValue>;

pub fn of(value: &impl Serialize) -> Json {
    to_raw_value(value).expect("every key is a string")
}

/// Takes text that is known to be JSON.
pub fn from_text(text: String) -> Json {
    RawValue::from_string(text).expect("it was written as JSON")
}

pub fn map(fields: impl IntoIterator<Item = (impl Serialize, impl Serialize)>) -> Json {
    let mut writer = serde_json::Serializer::new(Vec::new());
    writer.collect_map(fields).expect("every key is a string");
    from_text(String::from_utf8(writer.into_inner()).expect("JSON is UTF-8"))
}

/// `object! { "key": value, … }`.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::view::json::map([$(($key, $crate::view::json::of(&$value))),*])
    };
}
pub(crate) use object;
