//! The OpenAPI document, and the page that browses it. What routes have in common is added here, and not to each.

#[cfg(test)]
pub(super) mod conformance;
mod errors;
pub(super) mod events;
mod generators;
mod page;
mod parameters;
pub(super) mod trackers;
pub(super) mod viewport;

use utoipa::{
    OpenApi,
    openapi::{
        self,
        security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
    },
};

pub(super) use self::page::pages;
use super::http::problem::Problem;

#[derive(OpenApi)]
#[openapi(
    info(title = "Nearhand"),
    components(schemas(Problem)),
    security(("token" = [])),
    tags(
        (name = "riders", description = "Positions, profiles and riders' tokens"),
        (name = "search", description = "Who is where"),
        (name = "dispatch", description = "An order, from placement to delivery"),
        (name = "events", description = "What happens, as it happens"),
        (name = "record", description = "What has happened"),
        (name = "roads", description = "Routes, streets and addresses"),
        (name = "fleets", description = "Cities or tenants, and their settings"),
        (name = "catalog", description = "Restaurants and zones, which all fleets share"),
        (name = "trackers", description = "Positions from stock tracker apps. These need a rider's token."),
        (name = "operations", description = "Running the service"),
    )
)]
struct Frame;

const TOKEN_HINT: &str = "What `nearhand token --role admin` prints, or the token that `nearhand demo` prints.";

pub fn document() -> openapi::OpenApi {
    let mut document = Frame::openapi().merge_from(super::route_list(1).into_openapi());
    document.info.description = Some(include_str!("introduction.md").into());

    let components = document.components.get_or_insert_default();
    let bearer = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).bearer_format("JWT").description(Some(TOKEN_HINT));
    components.add_security_scheme("token", SecurityScheme::Http(bearer.build()));
    generators::simplify_flattened_fields(&mut components.schemas);

    for (path, item) in &mut document.paths.paths {
        let operations = [&mut item.get, &mut item.put, &mut item.post, &mut item.patch, &mut item.delete];
        for operation in operations.into_iter().flatten() {
            parameters::add_those_in_path(operation, path);
            generators::simplify_optional_body(operation);
            errors::add(operation, path);
        }
    }
    document
}
