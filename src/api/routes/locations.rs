//! Positions, one at a time or in batches.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use validator::Validate;

use crate::{
    api::http::{
        access::{FleetStaff, RiderOrStaff},
        body::{Json, LARGE, MAX_BATCH, Payload, from_json},
        problem::{Problem, Result},
    },
    bounded::at_most,
    fleet::{Outcome, Readings, Report},
    ids::RiderId,
    spatial::Position,
};

/// One fix. `latitude`, `longitude` and `lng` are accepted too.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Location {
    /// Needed in a batch.
    rider_id: Option<RiderId>,
    #[serde(alias = "latitude")]
    #[schema(minimum = -85.051_128_78, maximum = 85.051_128_78, example = 37.5665)]
    lat: f64,
    #[serde(alias = "longitude", alias = "lng")]
    #[schema(minimum = -180, maximum = 180, example = 126.978)]
    lon: f64,
    /// When the fix was taken, by the phone's clock. A missing or future time counts as the moment of arrival.
    recorded_at: Option<Timestamp>,
    /// When the request was sent, by the same clock. It corrects that clock's error.
    sent_at: Option<Timestamp>,
    #[validate(range(min = 0.0, max = 1e8))]
    #[schema(minimum = 0, maximum = 100_000_000)]
    accuracy_m: Option<f64>,
    #[validate(range(min = 0.0, max = 1e4))]
    #[schema(minimum = 0, maximum = 10_000)]
    speed_mps: Option<f64>,
    #[validate(range(min = 0.0, max = 360.0))]
    #[schema(minimum = 0, maximum = 360)]
    heading_deg: Option<f64>,
}

impl Location {
    /// `in_path` is the rider that the route names, if it does.
    fn read(json: &[u8], in_path: Option<&RiderId>) -> Result<Report> {
        let Self { rider_id, lat, lon, recorded_at, sent_at, accuracy_m, speed_mps, heading_deg } = from_json(json)?;
        let rider = match (rider_id, in_path) {
            (Some(named), Some(own)) if named != *own => Err(Problem::invalid("rider_id", "must match the path")),
            (named, own) => named.or_else(|| own.cloned()).ok_or_else(|| Problem::invalid("rider_id", "is missing")),
        }?;
        let [accuracy_m, speed_mps, heading_deg] =
            [accuracy_m, speed_mps, heading_deg].map(|value| value.map(|value| value as f32));
        let readings = Readings { accuracy_m, speed_mps, heading_deg, mock: false };
        Ok(Report { rider, position: Some(Position::reported(lat, lon)?), recorded_at, sent_at, readings })
    }
}

#[derive(Serialize, ToSchema)]
pub struct LocationReceipt {
    /// `applied`; `superseded` by a newer fix; `too_old` to show that the rider is live; or `too_coarse` to move it.
    outcome: &'static str,
    /// The offer or order that the rider holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    dispatch: Option<Box<RawValue>>,
}

/// Post a rider's position
///
/// The answer is sent once Redis has the fix. The newest fix wins, and a tie goes to the later arrival.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/riders/{id}/location", tag = "riders", request_body = Location,
    responses((status = OK, description = "What became of the fix", body = LocationReceipt))
)]
pub async fn post_location(
    RiderOrStaff(_caller, fleet, id): RiderOrStaff,
    body: Payload,
) -> Result<Json<LocationReceipt>> {
    let report = match Location::read(&body.bytes, Some(&id)) {
        Ok(report) => report,
        Err(problem) => {
            fleet.ingest.reject(&[(Some(id), problem.detail.clone())]).await;
            return Err(problem);
        }
    };
    let receipt = fleet.ingest.report(&report).await?;
    match rejection(receipt.outcome) {
        Some(reason) => Err(Problem::invalid("lat", reason).coded("outside_service_area")),
        None => Ok(Json(LocationReceipt { outcome: receipt.outcome.name(), dispatch: receipt.dispatch })),
    }
}

fn rejection(outcome: Outcome) -> Option<&'static str> {
    outcome.complaint().filter(|_| matches!(outcome, Outcome::OutsideServiceArea { .. }))
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch<'a> {
    #[serde(borrow, deserialize_with = "at_most::<MAX_BATCH, _, _>")]
    #[schema(value_type = Vec<Location>, max_items = 10_000)]
    locations: Vec<&'a RawValue>,
}

#[derive(Serialize, ToSchema)]
pub struct BatchReceipt {
    /// One for each location, in order.
    results: Vec<BatchResult>,
}

#[derive(Serialize, ToSchema)]
struct BatchResult {
    /// As for a single position, or `rejected`.
    outcome: &'static str,
    /// Why it was rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

/// Post many positions
///
/// A bad item is rejected, and stops no other.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/locations", tag = "riders", request_body = Batch,
    responses((status = OK, description = "What became of each fix", body = BatchReceipt))
)]
pub async fn post_locations(FleetStaff(_, fleet): FleetStaff, body: Payload<LARGE>) -> Result<Json<BatchReceipt>> {
    let (mut reports, mut results, mut rejected) = (Vec::new(), Vec::new(), Vec::new());
    body.parse(|bytes| -> Result<()> {
        for item in from_json::<Batch>(bytes)?.locations {
            let reason = Location::read(item.get().as_bytes(), None).map(|report| reports.push(report)).err();
            rejected.extend(reason.as_ref().map(|problem| (rider_named_in(item), problem.detail.clone())));
            results.push(BatchResult { outcome: "rejected", reason: reason.map(|problem| problem.detail) });
        }
        Ok(())
    })?;
    let outcomes = fleet.ingest.report_all(&reports).await?;
    fleet.ingest.reject(&rejected).await;
    for (result, outcome) in results.iter_mut().filter(|result| result.reason.is_none()).zip(outcomes) {
        *result = BatchResult { outcome: outcome.name(), reason: rejection(outcome).map(String::from) };
    }
    Ok(Json(BatchReceipt { results }))
}

fn rider_named_in(item: &RawValue) -> Option<RiderId> {
    #[derive(Deserialize)]
    struct Named {
        rider_id: RiderId,
    }
    serde_json::from_str::<Named>(item.get()).ok().map(|named| named.rider_id)
}
