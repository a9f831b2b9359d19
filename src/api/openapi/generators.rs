//! Rewrites what utoipa makes of an `Option` where that is untrue, and where client generators fail on it.

use std::collections::BTreeMap;

use utoipa::openapi::{Ref, RefOr, Schema, path::Operation};

type Schemas = BTreeMap<String, RefOr<Schema>>;

/// An optional body may be left out, but may not be `null`.
pub fn simplify_optional_body(operation: &mut Operation) {
    let Some(RefOr::T(body)) = &mut operation.request_body else { return };
    for content in body.content.values_mut() {
        if let RefOr::T(content) = content
            && let Some(name) = content.schema.as_ref().and_then(name_inside_option)
        {
            content.schema = Some(Ref::from_schema_name(name).into());
        }
    }
}

/// A flattened `Option` means that its fields may be missing, and not that the whole object may be `null`.
pub fn simplify_flattened_fields(schemas: &mut Schemas) {
    // A fleet is its settings and its id, which a closed schema of the settings would forbid.
    if let Some(RefOr::T(Schema::Object(settings))) = schemas.get_mut("Settings") {
        settings.additional_properties = None;
    }
    let originals = schemas.clone();
    for schema in schemas.values_mut() {
        let RefOr::T(Schema::AllOf(parts)) = schema else { continue };
        for part in &mut parts.items {
            if let Some(RefOr::T(Schema::Object(fields))) =
                name_inside_option(part).and_then(|name| originals.get(name))
            {
                let mut optional_fields = fields.clone();
                optional_fields.required.clear();
                optional_fields.description = None;
                *part = optional_fields.into();
            }
        }
    }
}

/// `T`, if this is the schema of an `Option<T>`.
fn name_inside_option(schema: &RefOr<Schema>) -> Option<&str> {
    let RefOr::T(Schema::OneOf(choice)) = schema else { return None };
    match &choice.items[..] {
        [RefOr::Ref(inner), RefOr::T(_)] | [RefOr::T(_), RefOr::Ref(inner)] => inner.ref_location.rsplit('/').next(),
        _ => None,
    }
}
