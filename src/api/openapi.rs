//! The OpenAPI document, and the page that browses it.

use axum::Router;
use utoipa::{
    OpenApi,
    openapi::{
        self, ContentBuilder, Ref, Required, ResponseBuilder,
        path::{Operation, ParameterBuilder, ParameterIn},
        security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
    },
};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::http::problem::Problem;

#[derive(OpenApi)]
#[openapi(
    info(title = "Nearhand", description = "Real-time geospatial dispatch: exact nearest riders, one rider per order."),
    components(schemas(Problem)),
    security(("token" = []))
)]
struct Frame;

pub fn document() -> openapi::OpenApi {
    let mut document = Frame::openapi().merge_from(super::route_list(1).into_openapi());
    let bearer = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).bearer_format("JWT").build();
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(bearer));
    // A fleet is its settings and its id, which a closed schema of the settings would forbid.
    if let Some(openapi::RefOr::T(openapi::Schema::Object(settings))) = components.schemas.get_mut("Settings") {
        settings.additional_properties = None;
    }
    for (path, item) in &mut document.paths.paths {
        for operation in
            [&mut item.get, &mut item.put, &mut item.post, &mut item.patch, &mut item.delete].into_iter().flatten()
        {
            complete(operation, path);
        }
    }
    document
}

/// Adds what is the same on every route: the path's parameters, and problem details.
fn complete(operation: &mut Operation, path: &str) {
    let names = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let in_path = names.map(|name| {
        let pattern = if name == "fleet" { "^[a-z0-9_-]{1,64}$" } else { r"^[^,\x00-\x1f\x7f-\x9f]{1,128}$" };
        let schema = openapi::ObjectBuilder::new().schema_type(openapi::Type::String).pattern(Some(pattern));
        let example = if name == "fleet" { "default" } else { "42" };
        let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path).required(Required::True);
        parameter.schema(Some(schema)).example(Some(example.into())).build().into()
    });
    let parameters: Vec<_> = in_path.chain(operation.parameters.take().into_iter().flatten()).collect();
    operation.parameters = Some(parameters).filter(|parameters| !parameters.is_empty());

    for (statuses, meaning) in [("4XX", "Refused; `code` says why"), ("503", "Try again after `Retry-After`")] {
        let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
        let response = ResponseBuilder::new().description(meaning).content("application/problem+json", problem);
        operation.responses.responses.insert(statuses.into(), response.into());
    }
}

pub(super) fn pages<S: Clone + Send + Sync + 'static>() -> Router<S> {
    // The default validator would send the document's address to a third party.
    SwaggerUi::new("/docs").url("/openapi.json", document()).config(Config::default().validator_url("none")).into()
}
