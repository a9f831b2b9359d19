//! Routes between two points, and streets and water to draw.

use std::sync::Arc;

use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::search::shown_m;
use crate::{
    api::http::{
        access::{Caller, Staff},
        body::Json,
        problem::{Problem, Result},
        query::{Query, parsed},
    },
    app::App,
    ids::Tag,
    places,
    roads::{RoadClass, Roads},
    spatial::{BoundingBox, Position},
    travel::{Fallback, Profile, Start},
};

/// About a megabyte of JSON.
const MAX_STREET_POINTS: usize = 60_000;
const AROUND_A_DOOR_M: f64 = 1000.0;
const MAX_WATER_POINTS: usize = 30_000;

pub fn no_roads(field: &str) -> Problem {
    Problem::invalid(field, "needs roads, which `serve --roads` or `--osrm` gives").coded("no_roads")
}

/// To the tenth of a second.
pub fn shown_s(seconds: f64) -> f64 {
    (seconds * 10.0).round() / 10.0
}

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RouteQuery {
    #[param(example = 37.5665)]
    from_lat: f64,
    #[param(example = 126.978)]
    from_lon: f64,
    #[param(example = 37.57)]
    to_lat: f64,
    #[param(example = 126.99)]
    to_lon: f64,
    /// `bicycle` unless given.
    #[param(inline)]
    profile: Option<Profile>,
    /// A rider's vehicle. If it stands for a profile, as `bike` does, that is used instead.
    vehicle: Option<Tag>,
}

/// GeoJSON.
#[derive(Serialize, ToSchema)]
struct LineString {
    #[serde(rename = "type")]
    #[schema(example = "LineString")]
    kind: &'static str,
    /// Pairs of longitude and latitude.
    coordinates: Vec<[f64; 2]>,
}

impl LineString {
    fn through(points: &[Position]) -> Self {
        Self { kind: "LineString", coordinates: coordinates(points) }
    }
}

fn coordinates(points: &[Position]) -> Vec<[f64; 2]> {
    points.iter().map(|point| [point.lon(), point.lat()]).collect()
}

#[derive(Serialize, ToSchema)]
#[schema(as = Route)]
pub struct RouteView {
    /// At the map's own speeds, with no fleet's pace.
    duration_s: f64,
    distance_m: f64,
    geometry: LineString,
    /// There if it is a straight line, and says why.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Fallback>,
}

/// Find the quickest route between two points
#[utoipa::path(
    get, path = "/v1/route", tag = "roads", params(RouteQuery),
    responses((status = OK, description = "The route", body = RouteView))
)]
pub async fn find_route(
    State(app): State<Arc<App>>,
    _: Staff,
    Query(query): Query<RouteQuery>,
) -> Result<Json<RouteView>> {
    let point = |end: &str, lat, lon| {
        Position::new(lat, lon).map_err(|error| Problem::invalid(format!("{end}_{}", error.field()), error))
    };
    let (from, to) = (point("from", query.from_lat, query.from_lon)?, point("to", query.to_lat, query.to_lon)?);
    let of_vehicle = query.vehicle.and_then(|vehicle| Profile::of_vehicle(vehicle.as_str()));
    let profile = of_vehicle.or(query.profile).unwrap_or_default();
    let (route, reason) = app.travel.route(Start::at_rest(from, profile), to).await;
    Ok(Json(RouteView {
        duration_s: shown_s(route.seconds),
        distance_m: shown_m(route.metres),
        geometry: LineString::through(&route.points),
        reason,
    }))
}

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct StreetsQuery {
    /// `west,south,east,north`.
    #[serde(deserialize_with = "parsed")]
    #[param(value_type = String, example = "126.97,37.56,126.99,37.57")]
    bbox: BoundingBox,
}

#[derive(Default, Serialize, ToSchema)]
struct StreetList {
    /// The most important first.
    streets: Vec<Street>,
    /// Whether the lesser classes were left out, to keep within 60,000 points.
    truncated: bool,
    /// The largest first, and in no more detail than a screen that shows the box could draw.
    water: Vec<Water>,
    /// The credit that must be shown wherever they are drawn, if any.
    attribution: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
struct Street {
    class: RoadClass,
    name: Option<String>,
    geometry: LineString,
}

#[derive(Serialize, ToSchema)]
struct Water {
    geometry: WaterGeometry,
}

/// GeoJSON.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum WaterGeometry {
    /// A lake or a wide river.
    Area(Polygon),
    /// A stream, a coast, or a shore of which the extract has only a part.
    Line(LineString),
}

#[derive(Serialize, ToSchema)]
#[schema(as = WaterPolygon)]
struct Polygon {
    #[serde(rename = "type")]
    #[schema(example = "Polygon")]
    kind: &'static str,
    /// The shore, and then its islands.
    coordinates: Vec<Vec<[f64; 2]>>,
}

impl From<places::Water> for Water {
    fn from(water: places::Water) -> Self {
        let geometry = match water {
            places::Water::Line(line) => WaterGeometry::Line(LineString::through(&line)),
            places::Water::Area(rings) => {
                let coordinates = rings.iter().map(|ring| coordinates(ring)).collect();
                WaterGeometry::Area(Polygon { kind: "Polygon", coordinates })
            }
        };
        Self { geometry }
    }
}

/// List the streets and the water in a rectangle
///
/// They come from `--roads`, and there are none without it. A restaurant may ask for up to a kilometre each way, to
/// show a door.
#[utoipa::path(
    get, path = "/v1/streets", tag = "roads", params(StreetsQuery),
    responses((status = OK, description = "The streets", body = StreetList))
)]
pub async fn list_streets(
    State(app): State<Arc<App>>,
    caller: Caller,
    Query(query): Query<StreetsQuery>,
) -> Result<Response> {
    caller.require_restaurant_or_staff()?;
    let (width_m, height_m) = query.bbox.covering_size_m();
    if width_m.max(height_m) > AROUND_A_DOOR_M {
        caller.require_staff()?;
    }
    let places = app.places.clone();
    // Writing the JSON is most of the work, so that is done off the async threads too.
    let answer = move |roads: &Roads| {
        let (streets, truncated) = roads.streets(query.bbox, MAX_STREET_POINTS);
        let streets = streets.iter().map(|street| Street {
            class: street.class,
            name: street.name.as_deref().map(String::from),
            geometry: LineString::through(&street.points),
        });
        let water = places.iter().flat_map(|places| places.water(query.bbox, MAX_WATER_POINTS)).map(Water::from);
        let attribution = roads.attribution();
        Json(StreetList { streets: streets.collect(), truncated, water: water.collect(), attribution }).into_response()
    };
    Ok(app.travel.with_roads(answer).await.unwrap_or_else(|| Json(StreetList::default()).into_response()))
}
