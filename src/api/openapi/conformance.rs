//! Holds an answer that is written field by field to its schema.

use axum::{body::to_bytes, response::Response};
use serde_json::{Map, Value};

/// Which of the fields in a schema an answer has.
#[derive(Clone, Copy, PartialEq)]
pub enum Fields {
    All,
    Required,
}

pub async fn assert_fits(answer: Response, schema: &str, fields: Fields) {
    let answer: Value = serde_json::from_slice(&to_bytes(answer.into_body(), usize::MAX).await.unwrap()).unwrap();
    let document = serde_json::to_value(crate::api::document()).unwrap();
    let check = Check { document: &document, fields };
    assert_eq!(check.fits(&answer, &document["components"]["schemas"][schema]), Ok(()), "{answer}");
}

struct Check<'a> {
    document: &'a Value,
    fields: Fields,
}

/// What the parts of an `allOf` say together.
#[derive(Default)]
struct ObjectSchema {
    properties: Map<String, Value>,
    required: Vec<Value>,
}

fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

impl Check<'_> {
    fn fits(&self, value: &Value, schema: &Value) -> Result<(), String> {
        let schema = self.resolve(schema);
        if let Some(choices) = schema["oneOf"].as_array() {
            let faults: Vec<_> = choices.iter().filter_map(|choice| self.fits(value, choice).err()).collect();
            return if faults.len() < choices.len() { Ok(()) } else { Err(faults.join(", and ")) };
        }
        let is_of_type =
            |name: &str| schema["type"] == name || items(&schema["type"]).iter().any(|listed| listed == name);
        let is_allowed = match value {
            Value::Object(object) if is_of_type("object") || schema["allOf"].is_array() => {
                return self.object_fits(object, schema);
            }
            Value::Array(list) if is_of_type("array") => {
                return list.iter().try_for_each(|item| self.fits(item, &schema["items"]));
            }
            Value::Object(_) | Value::Array(_) => false,
            Value::String(_) => {
                is_of_type("string") && schema["enum"].as_array().is_none_or(|names| names.contains(value))
            }
            Value::Number(number) => is_of_type("number") || (is_of_type("integer") && !number.is_f64()),
            Value::Bool(_) => is_of_type("boolean"),
            Value::Null => is_of_type("null"),
        };
        if is_allowed { Ok(()) } else { Err(format!("{value} is not {schema}")) }
    }

    fn object_fits(&self, object: &Map<String, Value>, schema: &Value) -> Result<(), String> {
        let mut whole = ObjectSchema::default();
        self.gather(schema, &mut whole);
        let is_expected =
            |name: &&String| self.fields == Fields::All || whole.required.iter().any(|required| required == *name);
        if let Some(name) = whole.properties.keys().filter(is_expected).find(|name| !object.contains_key(*name)) {
            return Err(format!("`{name}` is missing"));
        }
        object.iter().try_for_each(|(name, value)| {
            self.fits(value, whole.properties.get(name).ok_or_else(|| format!("`{name}` is not in the schema"))?)
        })
    }

    fn gather(&self, schema: &Value, whole: &mut ObjectSchema) {
        let schema = self.resolve(schema);
        whole.properties.extend(schema["properties"].as_object().cloned().unwrap_or_default());
        whole.required.extend_from_slice(items(&schema["required"]));
        for part in items(&schema["allOf"]) {
            self.gather(part, whole);
        }
    }

    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        let Some(reference) = schema["$ref"].as_str() else { return schema };
        self.document.pointer(reference.trim_start_matches('#')).unwrap()
    }
}

#[test]
fn a_field_that_is_missing_unknown_or_of_another_type_is_found() {
    use serde_json::json;

    let schema = json!({"allOf": [{"properties": {"age": {"type": "integer"}, "mock": {"type": "boolean"}}, "required": ["age"]}]});
    let fits = |answer: Value, fields| Check { document: &Value::Null, fields }.fits(&answer, &schema).is_ok();
    assert!(fits(json!({"age": 1}), Fields::Required) && !fits(json!({"age": 1}), Fields::All));
    for wrong in [json!({"mock": true}), json!({"age": 1.5}), json!({"age": null}), json!({"age": 1, "more": 1})] {
        assert!(!fits(wrong, Fields::Required));
    }
}
