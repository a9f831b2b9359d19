//! The OpenAPI document. `make openapi` rewrites the committed copy.

mod examples;
mod types;

use serde_json::Value;

fn document() -> Value {
    serde_json::to_value(nearhand::api::document()).unwrap()
}

/// Follows a `$ref`, if this is one.
fn resolve<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    let Some(reference) = schema["$ref"].as_str() else { return schema };
    document.pointer(reference.trim_start_matches('#')).unwrap_or_else(|| panic!("{reference} is missing"))
}

/// The members of an object, or none.
fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The items of an array, or none.
fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// Each route's method, path and description.
fn operations(document: &Value) -> impl Iterator<Item = (String, &str, &Value)> {
    members(&document["paths"]).flat_map(|(path, methods)| {
        members(methods).map(move |(method, operation)| (method.to_uppercase(), path.as_str(), operation))
    })
}

#[test]
fn the_committed_document_is_the_one_that_the_code_generates() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/openapi.yaml");
    let generated = nearhand::api::document().to_yaml().unwrap();
    // Readers of YAML 1.1, such as PyYAML, take this word for `false` unless it is quoted.
    let generated = generated.replace("- off\n", "- 'off'\n");
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "openapi.yaml is out of date: run `make openapi`");
}
