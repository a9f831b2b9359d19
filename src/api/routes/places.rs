//! Finding an address, a street or a named place in the extracts.

use std::sync::Arc;

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use crate::{
    api::http::{
        access::Caller,
        body::Json,
        problem::{Problem, Result},
        query::{Query, optional_point},
    },
    app::App,
    places::{Kind, Place},
    store::off_thread,
};

const USUAL_LIMIT: usize = 5;

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PlacesQuery {
    /// An address, a street or a name, as a person types it. Without it, the answer is what is at `lat` and `lon`.
    #[validate(length(max = 200, message = "must be at most 200 characters long"))]
    #[param(max_length = 200, example = "12 High Street")]
    q: Option<String>,
    /// With `lon`: among equal matches, the nearer comes first.
    #[param(example = 37.5665)]
    lat: Option<f64>,
    #[param(example = 126.978)]
    lon: Option<f64>,
    #[validate(range(min = 1, max = 50))]
    #[param(minimum = 1, maximum = 50, default = 5)]
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct PlaceList {
    /// The best first.
    places: Vec<PlaceView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = FoundPlace)]
struct PlaceView {
    #[schema(example = "12 High Street, Leeds")]
    label: String,
    /// `street` if the query has no house number, or one that the map lacks.
    kind: Kind,
    lat: f64,
    lon: f64,
}

impl From<Place> for PlaceView {
    fn from(Place { label, kind, position }: Place) -> Self {
        Self { label, kind, lat: position.lat(), lon: position.lon() }
    }
}

/// Find an address, a street or a named place
///
/// They come from the extracts of `--roads`. The search forgives case, accents, word order, spaces, an unfinished word,
/// a typo and the usual abbreviations.
#[utoipa::path(
    get, path = "/v1/places", tag = "roads", params(PlacesQuery),
    responses((status = OK, description = "What was found, which may be nothing", body = PlaceList))
)]
pub async fn find_places(
    State(app): State<Arc<App>>,
    caller: Caller,
    Query(query): Query<PlacesQuery>,
) -> Result<Json<PlaceList>> {
    caller.require_restaurant_or_staff()?;
    let near = optional_point(query.lat, query.lon)?;
    let limit = query.limit.unwrap_or(USUAL_LIMIT);
    let no_extract = || Problem::invalid("q", "needs an extract, which `serve --roads` gives").coded("no_roads");
    let places = app.places.clone().ok_or_else(no_extract);
    let found = match (query.q.filter(|text| !text.trim().is_empty()), near) {
        (Some(text), near) => {
            let places = places?;
            off_thread(move || places.search(&text, near, limit)).await
        }
        (None, Some(position)) => places?.at(position, limit),
        (None, None) => return Err(Problem::invalid("q", "must be given, unless lat and lon are")),
    };
    Ok(Json(PlaceList { places: found.into_iter().map(PlaceView::from).collect() }))
}
