//! Every field has a type that a client generator can use.

use nearhand::events::EventKind;
use serde_json::{Value, json};

use super::{document, items, members, operations, resolve};

/// An order's `details` are the caller's own, and GeoJSON's `properties` are free by its standard.
const FREE_FORM: [&str; 2] = ["details", "properties"];

/// Adds the place of each part of `schema` that says nothing of what it holds.
fn find_untyped(document: &Value, schema: &Value, place: &str, found: &mut Vec<String>) {
    if schema.get("$ref").is_some() {
        // It is checked under its own name, so it need only exist.
        resolve(document, schema);
        return;
    }
    let alternatives = ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|keyword| items(&schema[keyword]));
    let contents = [&schema["items"], &schema["additionalProperties"]].into_iter().filter(|inner| inner.is_object());
    let mut parts: Vec<_> = alternatives.chain(contents).map(|part| ("", part)).collect();
    parts.extend(members(&schema["properties"]).map(|(name, field)| (name.as_str(), field)));

    let is_of_type = |name: &str| schema["type"] == name || items(&schema["type"]).any(|listed| listed == name);
    let needs_parts = schema["type"].is_null() || is_of_type("object") || is_of_type("array");
    if needs_parts && parts.is_empty() {
        found.push(place.into());
    }
    for (name, part) in parts.into_iter().filter(|(name, _)| !FREE_FORM.contains(name)) {
        find_untyped(document, part, format!("{place} {name}").trim_end(), found);
    }
}

#[test]
fn every_field_of_every_route_has_a_type() {
    let (document, mut found) = (document(), Vec::new());
    for (name, schema) in members(&document["components"]["schemas"]) {
        find_untyped(&document, schema, name, &mut found);
    }
    for (method, path, operation) in operations(&document) {
        let bodies = members(&operation["responses"]).map(|(_, response)| response).chain([&operation["requestBody"]]);
        let contents = bodies.flat_map(|body| members(&body["content"])).map(|(_, content)| content);
        for holder in contents.chain(items(&operation["parameters"])) {
            find_untyped(&document, &holder["schema"], &format!("{method} {path}"), &mut found);
        }
    }
    assert!(found.is_empty(), "these have no type: {found:#?}");
}

#[test]
fn an_untyped_object_is_found_however_it_is_written() {
    let schema = json!({"type": "object", "properties": {
        "any": {},
        "details": {"type": "object"},
        "list": {"type": "array", "items": {"type": "object"}},
        "map": {"type": "object", "additionalProperties": {}},
        "nullable": {"type": ["object", "null"]},
        "text": {"type": "string"},
    }});
    let mut found = Vec::new();
    find_untyped(&Value::Null, &schema, "T", &mut found);
    assert_eq!(found, ["T any", "T list", "T map", "T nullable"]);
}

/// Generated Python crashes on such a body when it is left out, and cannot describe such an object at all.
#[test]
fn no_body_and_no_part_of_an_object_may_be_null() {
    let document = document();
    let is_nullable = |schema: &Value| items(&schema["oneOf"]).any(|choice| choice["type"] == "null");
    for (method, path, operation) in operations(&document) {
        assert!(!is_nullable(&operation["requestBody"]["content"]["application/json"]["schema"]), "{method} {path}");
    }
    for (name, schema) in members(&document["components"]["schemas"]) {
        assert!(!items(&schema["allOf"]).any(is_nullable), "{name}");
    }
}

#[test]
fn every_kind_of_event_has_a_schema() {
    let document = document();
    let events = items(&document["components"]["schemas"]["Event"]["oneOf"]).map(|event| resolve(&document, event));
    let parts = events.flat_map(|event| items(&event["allOf"]).chain([event]));
    let described: Vec<_> = parts.flat_map(|part| items(&part["properties"]["type"]["enum"])).collect();
    for kind in EventKind::all() {
        assert!(described.contains(&&json!(kind.to_string())), "{kind}");
    }
}
