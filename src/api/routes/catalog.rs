//! What the routes of restaurants and of zones share, and purging their cache.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use crate::{
    api::http::{
        access::Admin,
        body::Json,
        problem::{Problem, Result},
    },
    app::App,
    catalog::Kind,
};

#[derive(Serialize, ToSchema)]
pub struct Stored {
    pub stored: usize,
}

/// A body may repeat the id in the path, so that what was read can be put back.
pub fn same_id<Id: PartialEq>(in_body: Option<&Id>, in_path: &Id) -> Result<()> {
    if in_body.is_none_or(|id| id == in_path) { Ok(()) } else { Err(Problem::invalid("id", "must match the path")) }
}

/// Reads the items of a batch, and names the first that is wrong.
pub fn each_with_id<Fields: Validate, Id, Item>(
    list: &str,
    items: Vec<Fields>,
    id: impl Fn(&Fields) -> Option<Id>,
    read: impl Fn(Fields, Id) -> Result<Item>,
) -> Result<Vec<Item>> {
    let check = |fields: Fields| {
        fields.validate()?;
        let id = id(&fields).ok_or_else(|| Problem::invalid("id", "is missing"))?;
        read(fields, id)
    };
    let mut checked = Vec::with_capacity(items.len());
    for (index, fields) in items.into_iter().enumerate() {
        checked.push(check(fields).map_err(|problem| problem.inside(format!("{list}[{index}]")))?);
    }
    Ok(checked)
}

pub async fn delete(app: &App, kind: Kind, id: &str) -> Result<StatusCode> {
    let deleted = app.catalog.delete(kind, id).await?;
    if deleted { Ok(StatusCode::NO_CONTENT) } else { Err(Problem::not_found(kind.singular(), id)) }
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"namespace": "restaurants"}))]
pub struct Purge {
    namespace: Kind,
}

#[derive(Serialize, ToSchema)]
pub struct Purged {
    /// Always true.
    purged: bool,
}

/// Put every cached restaurant, or every cached zone, out of date
///
/// Bumps the namespace's version, and has every instance reload its lists from the database. No key is scanned or deleted.
#[utoipa::path(
    post, path = "/v1/admin/cache/purge", tag = "catalog", request_body = Purge,
    responses((status = OK, description = "Purged", body = Purged))
)]
pub async fn purge_cache(State(app): State<Arc<App>>, _: Admin, Json(purge): Json<Purge>) -> Result<Json<Purged>> {
    app.catalog.purge(purge.namespace).await?;
    Ok(Json(Purged { purged: true }))
}
