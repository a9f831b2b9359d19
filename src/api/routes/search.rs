//! Nearest riders, and riders in a viewport.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{HeaderValue, header},
    response::{IntoResponse, Response},
};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use crate::{
    api::http::{
        access::{Caller, FleetStaff},
        body::Json,
        problem::{Problem, Result},
        query::{Query, a_number, comma_separated, parsed},
    },
    app::App,
    fleet::{Filter, Fleet, Found, MAX_RADIUS_M, Region, Rider, Search, Status, Traits},
    ids::{FleetId, RiderId, Tag, ZoneId},
    spatial::{Area, BoundingBox, Position},
};

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum StatusFilter {
    Available,
    Unavailable,
    Busy,
    Any,
}

impl StatusFilter {
    fn status(self) -> Option<Status> {
        match self {
            Self::Available => Some(Status::Available),
            Self::Unavailable => Some(Status::Unavailable),
            Self::Busy => Some(Status::Busy),
            Self::Any => None,
        }
    }
}

/// `None` for an inactive zone, which covers no point.
fn area_of(app: &App, id: &ZoneId) -> Result<Option<Arc<Area>>> {
    let zones = app.zones.read();
    let zone = zones.get(id).ok_or_else(|| Problem::not_found("zone", id))?;
    Ok(zone.active.then(|| Arc::clone(&zone.area)))
}

/// Declares a query with the filters that both searches share. `serde(flatten)` would let unknown parameters through.
macro_rules! with_filters {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Deserialize, Validate, IntoParams)]
        #[serde(deny_unknown_fields)]
        #[into_params(parameter_in = Query)]
        pub struct $name {
            $($own)*
            vehicle: Option<Tag>,
            /// Comma-separated. A rider must have them all.
            #[serde(default, deserialize_with = "comma_separated")]
            #[validate(length(max = 32))]
            #[param(value_type = Option<String>)]
            tags: Vec<Tag>,
            /// Comma-separated ids of riders to pass over.
            #[serde(default, deserialize_with = "comma_separated")]
            #[param(value_type = Option<String>)]
            exclude: Vec<RiderId>,
            /// Only riders whose position is in this zone. An inactive zone holds none.
            zone: Option<ZoneId>,
            /// Comma-separated fleets to search as well, up to 16.
            #[serde(default, deserialize_with = "comma_separated")]
            #[validate(length(max = 16))]
            #[param(value_type = Option<String>)]
            also: Vec<FleetId>,
        }

        impl $name {
            /// `None` if no rider can match.
            fn filter(&mut self, app: &App, usual: StatusFilter) -> Result<Option<Filter>> {
                let zone = match self.zone.as_ref().map(|id| area_of(app, id)).transpose()? {
                    Some(None) => return Ok(None),
                    zone => zone.flatten(),
                };
                Ok(Some(Filter {
                    status: self.status.unwrap_or(usual).status(),
                    vehicle: self.vehicle.take(),
                    tags: std::mem::take(&mut self.tags),
                    exclude: self.exclude.drain(..).collect(),
                    zone,
                }))
            }
        }
    };
}

with_filters!(NearestQuery {
    #[serde(alias = "latitude")]
    #[param(minimum = -85.051_128_78, maximum = 85.051_128_78, example = 37.5665)]
    lat: f64,
    #[serde(alias = "longitude", alias = "lng")]
    #[param(minimum = -180, maximum = 180, example = 126.978)]
    lon: f64,
    #[validate(range(min = 1, max = 100))]
    #[param(minimum = 1, maximum = 100, default = 5)]
    limit: Option<usize>,
    #[validate(range(min = 0.0, max = MAX_RADIUS_M), custom(function = a_number))]
    #[param(minimum = 0, maximum = 200_000, default = 3000)]
    radius_m: Option<f64>,
    /// `available` unless given.
    #[param(inline)]
    status: Option<StatusFilter>,
});

with_filters!(ViewportQuery {
    /// `west,south,east,north`. It crosses 180° when west is above east.
    #[serde(deserialize_with = "parsed")]
    #[param(value_type = String, example = "126.9,37.5,127.1,37.6")]
    bbox: BoundingBox,
    #[validate(range(min = 1, max = 10_000))]
    #[param(minimum = 1, maximum = 10_000, default = 500)]
    limit: Option<usize>,
    /// `any` unless given.
    #[param(inline)]
    status: Option<StatusFilter>,
    #[param(inline)]
    format: Option<ViewportFormat>,
});

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ViewportFormat {
    Json,
    Geojson,
}

/// A rider's last fix.
#[derive(Serialize, ToSchema)]
#[schema(as = Fix)]
pub struct FixView {
    lat: f64,
    lon: f64,
    /// The age of the fix.
    age_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    accuracy_m: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    speed_mps: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading_deg: Option<f32>,
    /// There, and true, if the phone says that an app made the position up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    mock: bool,
}

impl FixView {
    pub fn of(Rider { position, age_ms, readings, .. }: &Rider) -> Self {
        let crate::fleet::Readings { accuracy_m, speed_mps, heading_deg, mock } = *readings;
        Self { lat: position.lat(), lon: position.lon(), age_ms: *age_ms, accuracy_m, speed_mps, heading_deg, mock }
    }
}

#[derive(Serialize, ToSchema)]
struct FoundRider<'a> {
    id: &'a RiderId,
    fleet: &'a FleetId,
    #[serde(flatten)]
    fix: FixView,
    /// From the point, or from the centre of the box.
    distance_m: f64,
    status: Status,
    vehicle: Option<&'a str>,
    #[serde(serialize_with = "tags_of")]
    #[schema(value_type = Vec<String>)]
    tags: &'a Traits,
}

/// To the centimetre.
pub fn shown_m(distance_m: f64) -> f64 {
    (distance_m * 100.0).round() / 100.0
}

fn tags_of<S: Serializer>(traits: &Traits, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(traits.tags())
}

/// Searches of one or more fleets.
#[derive(Default)]
struct Results(Vec<(Arc<Fleet>, Vec<Found>)>);

impl Results {
    async fn of(app: &App, FleetStaff(caller, fleet): FleetStaff, also: &[FleetId], search: &Search) -> Result<Self> {
        if also.is_empty() {
            let found = fleet.search.find(search).await?;
            return Ok(Self(vec![(fleet, found)]));
        }
        let ids: std::collections::BTreeSet<_> = also.iter().chain([fleet.id()]).collect();
        Box::pin(try_join_all(ids.into_iter().map(|id| Self::of_one(app, &caller, id, search)))).await.map(Self)
    }

    async fn of_one(app: &App, caller: &Caller, id: &FleetId, search: &Search) -> Result<(Arc<Fleet>, Vec<Found>)> {
        let fleet = caller.fleet(app, id).await?;
        let found = fleet.search.find(search).await?;
        Ok((fleet, found))
    }

    /// The nearest `limit` of them all, and whether there were more.
    fn nearest(&self, limit: usize) -> (Vec<FoundRider<'_>>, bool) {
        let mut all: Vec<_> =
            self.0.iter().flat_map(|(fleet, found)| found.iter().map(|found| (fleet.id(), found))).collect();
        all.sort_by(|(_, a), (_, b)| a.nearest_first(b));
        let views = all.iter().take(limit).map(|(fleet, Found { rider, distance_m })| FoundRider {
            id: &rider.id,
            fleet,
            fix: FixView::of(rider),
            distance_m: shown_m(*distance_m),
            status: rider.status,
            vehicle: rider.traits.vehicle(),
            tags: &rider.traits,
        });
        (views.collect(), all.len() > limit)
    }
}

#[derive(Serialize, ToSchema)]
struct Nearest<'a> {
    /// Nearest first.
    riders: Vec<FoundRider<'a>>,
}

/// Find the nearest riders
///
/// The answer is exact: filters apply before the limit, and a silent rider is never listed.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/nearest", tag = "search", params(NearestQuery),
    responses((status = OK, description = "The riders", body = Nearest))
)]
pub async fn find_nearest(
    State(app): State<Arc<App>>,
    staff: FleetStaff,
    Query(mut query): Query<NearestQuery>,
) -> Result<Response> {
    let region =
        Region::Circle { centre: Position::new(query.lat, query.lon)?, radius_m: query.radius_m.unwrap_or(3000.0) };
    let limit = query.limit.unwrap_or(5);
    let results = match query.filter(&app, StatusFilter::Available)? {
        Some(filter) => Results::of(&app, staff, &query.also, &Search { region, limit, filter }).await?,
        None => Results::default(),
    };
    Ok(Json(Nearest { riders: results.nearest(limit).0 }).into_response())
}

#[derive(Serialize, ToSchema)]
struct Viewport<'a> {
    /// Nearest to the centre first.
    riders: Vec<FoundRider<'a>>,
    /// Whether the box holds more than `limit`.
    truncated: bool,
}

/// Find the riders in a rectangle of longitude and latitude
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/viewport", tag = "search", params(ViewportQuery),
    responses((
        status = OK, description = "The riders; with `format=geojson`, a FeatureCollection of them",
        content((Viewport = "application/json"), (Object = "application/geo+json"))
    ))
)]
pub async fn find_in_viewport(
    State(app): State<Arc<App>>,
    staff: FleetStaff,
    Query(mut query): Query<ViewportQuery>,
) -> Result<Response> {
    let limit = query.limit.unwrap_or(500);
    let region = Region::Rectangle(query.bbox);
    let results = match query.filter(&app, StatusFilter::Any)? {
        // One more than is listed shows whether there were more.
        Some(filter) => Results::of(&app, staff, &query.also, &Search { region, limit: limit + 1, filter }).await?,
        None => Results::default(),
    };
    let (riders, truncated) = results.nearest(limit);
    if query.format != Some(ViewportFormat::Geojson) {
        return Ok(Json(Viewport { riders, truncated }).into_response());
    }
    let features = riders.into_iter().map(|rider| Feature {
        id: rider.id,
        geometry: geojson::GeometryValue::new_point([rider.fix.lon, rider.fix.lat]),
        properties: rider,
    });
    let mut response = Json(FeatureCollection { features: features.collect(), truncated }).into_response();
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/geo+json"));
    Ok(response)
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct FeatureCollection<'a> {
    features: Vec<Feature<'a>>,
    truncated: bool,
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Feature<'a> {
    id: &'a RiderId,
    geometry: geojson::GeometryValue,
    properties: FoundRider<'a>,
}
