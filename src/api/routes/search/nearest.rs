//! The riders nearest a point, by straight line or by road.

use std::sync::Arc;

use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::{
    FoundRider, Results,
    filters::{StatusFilter, area_of, with_filters},
    fleets_of, shown_m,
};
use crate::{
    api::{
        http::{
            access::FleetStaff,
            json_object::JsonObject,
            problem::{Problem, Result},
            query::{Query, a_number, comma_separated},
        },
        routes::roads::{no_roads, shown_s},
    },
    app::App,
    fleet::{Filter, Fleet, MAX_RADIUS_M, Region, Search},
    ids::{FleetId, RiderId, Tag, ZoneId},
    spatial::Position,
    travel::{Fallback, Quickest, Timed},
};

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
    /// `road` orders by the time to ride to the point, and `radius_m` still bounds the straight line.
    #[param(inline)]
    by: Option<Measure>,
});

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Measure {
    Line,
    Road,
}

#[derive(ToSchema)]
struct Nearest<'a> {
    /// Nearest first, or quickest first.
    riders: Vec<NearRider<'a>>,
    /// There with `by=road`.
    #[serde(skip_serializing_if = "Option::is_none")]
    ordered_by: Option<Measure>,
    /// Why `by=road` was answered by straight line.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Fallback>,
    /// There, and true, if a rider beyond the 10,000 nearest could have been quicker.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    truncated: bool,
}

impl IntoResponse for Nearest<'_> {
    fn into_response(self) -> Response {
        let mut answer = JsonObject::with_capacity((self.riders.len() + 1) * FoundRider::JSON_BYTES);
        answer.list("riders", &self.riders, NearRider::write);
        answer.optional("ordered_by", self.ordered_by);
        answer.optional("reason", self.reason);
        answer.optional("truncated", self.truncated.then_some(true));
        answer.into_response()
    }
}

#[derive(ToSchema)]
struct NearRider<'a> {
    #[serde(flatten)]
    rider: FoundRider<'a>,
    /// The time to ride to the point. There when the order is by road, as are the next two.
    #[serde(skip_serializing_if = "Option::is_none")]
    eta_s: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    road_m: Option<f64>,
    /// `line` for a rider who is off the map.
    #[serde(skip_serializing_if = "Option::is_none")]
    timed_by: Option<Measure>,
}

impl<'a> NearRider<'a> {
    fn untimed(rider: FoundRider<'a>) -> Self {
        Self { rider, eta_s: None, road_m: None, timed_by: None }
    }

    fn timed(fleet: &'a FleetId, Timed { found, estimate }: &'a Timed) -> Self {
        Self {
            rider: FoundRider::of(fleet, found),
            eta_s: Some(shown_s(estimate.seconds)),
            road_m: Some(shown_m(estimate.metres)),
            timed_by: Some(if estimate.fallback.is_some() { Measure::Line } else { Measure::Road }),
        }
    }

    fn write(&self, to: &mut JsonObject) {
        self.rider.write(to);
        to.optional("eta_s", self.eta_s);
        to.optional("road_m", self.road_m);
        to.optional("timed_by", self.timed_by);
    }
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
    let (centre, radius_m) = (Position::new(query.lat, query.lon)?, query.radius_m.unwrap_or(3000.0));
    let limit = query.limit.unwrap_or(5);
    let is_by_road = query.by == Some(Measure::Road);
    if is_by_road && !app.travel.has_roads() {
        return Err(no_roads("by"));
    }
    let (fleets, filter) = match query.filter(&app, StatusFilter::Available)? {
        Some(filter) => (fleets_of(&app, staff, &query.also).await?, filter),
        None => (Vec::new(), Filter::default()),
    };

    let mut reason = None;
    if is_by_road {
        // Boxed, or every search by line would carry room for it.
        match Box::pin(answer_by_road(&app, &fleets, (centre, radius_m), limit, &filter)).await? {
            Ok(response) => return Ok(response),
            Err(fallback) => reason = Some(fallback),
        }
    }
    let results = Results::of(fleets, &Search { region: Region::Circle { centre, radius_m }, limit, filter }).await?;
    let riders = results.nearest(limit).0.into_iter().map(NearRider::untimed).collect();
    let ordered_by = is_by_road.then_some(Measure::Line);
    Ok(Nearest { riders, ordered_by, reason, truncated: false }.into_response())
}

/// The inner error is why the roads cannot answer.
async fn answer_by_road(
    app: &App,
    fleets: &[Arc<Fleet>],
    circle: (Position, f64),
    limit: usize,
    filter: &Filter,
) -> Result<Result<Response, Fallback>> {
    // This route shares its room with pings, of which slower searches may take only a little.
    let overloaded = || Problem::unavailable("overloaded", "too many searches by road are under way already");
    let _place = app.travel.admit_search().ok_or_else(overloaded)?;
    let answers = try_join_all(fleets.iter().map(|fleet| app.travel.quickest(fleet, circle, limit, filter))).await?;

    let (mut all, mut truncated) = (Vec::new(), false);
    for (fleet, answer) in fleets.iter().zip(&answers) {
        match answer {
            Quickest::ByRoad { riders, is_truncated } => {
                all.extend(riders.iter().map(|timed| (fleet.id(), timed)));
                truncated |= is_truncated;
            }
            Quickest::Unavailable(fallback) => return Ok(Err(*fallback)),
        }
    }
    all.sort_by(|(_, a), (_, b)| a.estimate.seconds.total_cmp(&b.estimate.seconds));
    let riders = all.into_iter().take(limit).map(|(fleet, timed)| NearRider::timed(fleet, timed)).collect();
    Ok(Ok(Nearest { riders, ordered_by: Some(Measure::Road), reason: None, truncated }.into_response()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::openapi::conformance::{Fields, assert_fits};

    #[tokio::test]
    async fn what_is_written_is_what_the_schema_says() {
        let rider = FoundRider::example(Fields::All);
        let riders = vec![NearRider { rider, eta_s: Some(1.5), road_m: Some(2.5), timed_by: Some(Measure::Road) }];
        let fullest =
            Nearest { riders, ordered_by: Some(Measure::Line), reason: Some(Fallback::OffMap), truncated: true };
        assert_fits(fullest.into_response(), "Nearest", Fields::All).await;

        let riders = vec![NearRider::untimed(FoundRider::example(Fields::Required))];
        let barest = Nearest { riders, ordered_by: None, reason: None, truncated: false };
        assert_fits(barest.into_response(), "Nearest", Fields::Required).await;
    }
}
