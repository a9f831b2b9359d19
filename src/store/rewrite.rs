//! Rewrites stored JSON without losing what a later version put in it, so that upgrades can roll.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

/// The text to store in place of `stored`, now that what was read from it has become `new`.
pub fn rewrite<T: Serialize + DeserializeOwned>(stored: &str, new: &T) -> String {
    match serde_json::from_str::<T>(stored) {
        // Nearly always, this version wrote it and has understood all of it.
        Ok(read) if super::json(&read) != stored => {
            let stored = serde_json::from_str(stored).unwrap_or_default();
            apply_changes(stored, &json!(read), json!(new)).to_string()
        }
        _ => super::json(new),
    }
}

/// `stored`, changed wherever `new` differs from `read`, which is what this version made of it.
pub fn apply_changes(stored: Value, read: &Value, new: Value) -> Value {
    match (stored, read, new) {
        (stored, read, new) if *read == new => stored,
        (Value::Object(mut stored), Value::Object(read), Value::Object(new)) => {
            stored.retain(|name, _| new.contains_key(name) || !read.contains_key(name));
            for (name, new) in new {
                let value = match (stored.remove(&name), read.get(&name)) {
                    (Some(stored), Some(read)) => apply_changes(stored, read, new),
                    _ => new,
                };
                stored.insert(name, value);
            }
            stored.into()
        }
        // An item that is still in the list is kept as it was stored, wherever it has moved to.
        (Value::Array(stored), Value::Array(read), Value::Array(new)) if stored.len() == read.len() => {
            let as_stored =
                |item: Value| read.iter().position(|read| *read == item).map_or(item, |at| stored[at].clone());
            new.into_iter().map(as_stored).collect()
        }
        (_, _, new) => new,
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Known {
        count: u32,
        #[serde(default)]
        items: Vec<Known>,
    }

    #[test]
    fn unknown_fields_survive_at_any_depth() {
        let stored = json!({"count": 1, "new": true, "items": [{"count": 2}, {"count": 3, "also_new": [1]}]});
        let mut known: Known = serde_json::from_value(stored.clone()).unwrap();
        known.count = 5;
        known.items.remove(0);
        known.items.push(Known { count: 4, items: Vec::new() });
        assert_eq!(
            rewrite(&stored.to_string(), &known).parse::<Value>().unwrap(),
            json!({"count": 5, "new": true, "items": [{"count": 3, "also_new": [1]}, {"count": 4, "items": []}]})
        );
    }
}
