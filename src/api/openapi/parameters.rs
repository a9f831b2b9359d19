//! The parameters in a route's path.

use utoipa::openapi::{
    ObjectBuilder, Required, Type,
    path::{Operation, Parameter, ParameterBuilder, ParameterIn},
};

pub fn add_those_in_path(operation: &mut Operation, path: &str) {
    let names = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let declared = operation.parameters.take().into_iter().flatten();
    let parameters: Vec<_> = names.map(|name| in_path(name).into()).chain(declared).collect();
    operation.parameters = Some(parameters).filter(|parameters| !parameters.is_empty());
}

fn in_path(name: &str) -> Parameter {
    let (pattern, example) = match name {
        "fleet" => (Some("^[a-z0-9_-]{1,64}$"), "default"),
        "name" => (None, "night-shift"),
        _ => (Some(r"^[^,\x00-\x1f\x7f-\x9f]{1,128}$"), "42"),
    };
    ParameterBuilder::new()
        .name(name)
        .parameter_in(ParameterIn::Path)
        .required(Required::True)
        .schema(Some(ObjectBuilder::new().schema_type(Type::String).pattern(pattern)))
        .example(Some(example.into()))
        .build()
}
