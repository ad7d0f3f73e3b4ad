//! Removes and empties the fields of finished JSON. Only the levels that a path names are parsed, so
//! a deep tree needs no recursion.

use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::json::{self, Json};

/// Puts `null` in every field that is not on one of the `given` paths.
pub fn blank(value: &RawValue, given: &[&str]) -> Json {
    map_fields(value, &|key, field| {
        Some(match below(given, key) {
            _ if given.contains(&key) && !key.is_empty() => field.to_owned(),
            _ if given.iter().any(|path| path.strip_suffix("{}") == Some(key)) => {
                json::from_text("{}".into())
            }
            inner if inner.is_empty() => json::of(&()),
            inner => blank(field, &inner),
        })
    })
}

pub fn without(value: &RawValue, paths: &[&str]) -> Json {
    map_fields(value, &|key, field| match below(paths, key) {
        _ if paths.contains(&key) => None,
        inner if inner.is_empty() => Some(field.to_owned()),
        inner => Some(without(field, &inner)),
    })
}

/// Returns the rest of each path that goes through `key`.
fn below<'a>(paths: &[&'a str], key: &str) -> Vec<&'a str> {
    paths.iter().filter_map(|path| path.strip_prefix(key)?.strip_prefix('.')).collect()
}

/// Changes the fields of an object, or of each object in a list. Any other value stays as it is.
fn map_fields(value: &RawValue, change: &dyn Fn(&str, &RawValue) -> Option<Json>) -> Json {
    let of_object = |value: &RawValue| {
        let Ok(fields) = value.deserialize_map(FieldsInOrder) else { return value.to_owned() };
        json::map(fields.iter().filter_map(|(key, field)| Some((key, change(key, field)?))))
    };
    match serde_json::from_str::<Vec<&RawValue>>(value.get()) {
        Ok(elements) => json::of(&elements.into_iter().map(of_object).collect::<Vec<_>>()),
        Err(_) => of_object(value),
    }
}

struct FieldsInOrder;

impl<'a> Visitor<'a> for FieldsInOrder {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
