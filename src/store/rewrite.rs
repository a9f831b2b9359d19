//! Rewrites stored JSON without losing what a later version put in it, so that upgrades can roll.

use serde_json::Value;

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
