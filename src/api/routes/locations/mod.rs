//! Positions, one at a time or in batches.

mod location;

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    response::Response,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use validator::Validate;

use self::location::Location;
use crate::{
    api::http::{
        access::{FleetStaff, RiderOrStaff},
        body::{Json, Payload, from_json},
        problem::{Problem, Result},
        query::NoQuery,
        upload::{MAX_BATCH, POSITION_BATCHES, Upload},
    },
    app::App,
    bounded::at_most,
    dispatch::{Etas, Patience, StopView, TripView, Whereabouts},
    fleet::{Fleet, Outcome, Receipt, Report},
    ids::RiderId,
};

fn read_report(json: &[u8], in_path: Option<&RiderId>) -> Result<Report> {
    from_json::<Location>(json)?.into_report(in_path)
}

#[derive(Serialize, ToSchema)]
pub struct LocationReceipt {
    /// `applied`; `superseded` by a newer fix; `too_old` to show that the rider is live; or `too_coarse` to move it.
    outcome: &'static str,
    /// Where the rider has yet to go, in riding order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    stops: Vec<StopView>,
    /// Its offer if it has one, and else the order of its next stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<crate::dispatch::DispatchView>)]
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
    State(app): State<Arc<App>>,
    RiderOrStaff(caller, fleet, id): RiderOrStaff,
    Payload(body): Payload,
) -> Result<Json<LocationReceipt>> {
    caller.require_still_valid(&app)?;
    let report = match read_report(&body, Some(&id)) {
        Ok(report) => report,
        Err(problem) => {
            fleet.ingest.reject(1, vec![(id, problem.detail.clone())]).await;
            return Err(problem);
        }
    };
    let receipt = fleet.ingest.report(&report).await?;
    if let Some(reason) = receipt.outcome.rejection() {
        return Err(Problem::invalid("lat", reason).coded("outside_service_area"));
    }
    let TripView { dispatch, stops } = trip_in(&receipt, &report, &fleet, &app).await;
    Ok(Json(LocationReceipt { outcome: receipt.outcome.name(), stops, dispatch }))
}

/// What the rider holds, timed from its fix if that moved it.
pub(super) async fn trip_in(receipt: &Receipt, report: &Report, fleet: &Fleet, app: &App) -> TripView {
    let Some(copy) = &receipt.dispatch else { return TripView::default() };
    let position = report.position.filter(|_| receipt.outcome == Outcome::Applied);
    let at = position.map(|position| Whereabouts { position, readings: report.readings });
    // Boxed, so that a free rider's ping pays nothing for it.
    Box::pin(Etas { fleet, travel: &app.travel }.show_trip(&report.rider, copy.get(), at, Patience::Brief)).await
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"locations": [{"rider_id": "42", "lat": 37.5665, "lon": 126.978}]}))]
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
/// A bad item is rejected, and stops no other. Of one rider's fixes, those before its newest 128 are `superseded`.
#[utoipa::path(
    post, path = "/v1/fleets/{fleet}/locations", tag = "riders", request_body = Batch,
    responses((status = OK, description = "What became of each fix", body = BatchReceipt))
)]
pub async fn post_locations(FleetStaff(_caller, fleet): FleetStaff, _: NoQuery, request: Request) -> Result<Response> {
    let (items, reservation) = Upload::read(request.into_body(), &POSITION_BATCHES).await?.parse(Items::read);
    let Items { reports, mut results, rejected_riders } = items?;
    let outcomes = fleet.ingest.report_all(&reports).await?;
    fleet.ingest.reject(results.len() - reports.len(), rejected_riders).await;

    let awaiting_outcome = results.iter_mut().filter(|result| result.reason.is_none());
    for (result, outcome) in awaiting_outcome.zip(outcomes) {
        *result = BatchResult { outcome: outcome.name(), reason: outcome.rejection().map(String::from) };
    }
    Ok(reservation.answer(&BatchReceipt { results }))
}

#[derive(Default)]
struct Items {
    reports: Vec<Report>,
    /// One for each item. Those with no reason are the reports', and have yet to get their outcomes.
    results: Vec<BatchResult>,
    rejected_riders: Vec<(RiderId, String)>,
}

impl Items {
    fn read(body: &[u8]) -> Result<Self> {
        let mut items = Self::default();
        for item in from_json::<Batch>(body)?.locations {
            let mut result = BatchResult { outcome: "rejected", reason: None };
            match read_report(item.get().as_bytes(), None) {
                Ok(report) => items.reports.push(report),
                Err(problem) => {
                    items.rejected_riders.extend(rider_named_in(item).map(|rider| (rider, problem.detail.clone())));
                    result.reason = Some(problem.detail);
                }
            }
            items.results.push(result);
        }
        Ok(items)
    }
}

fn rider_named_in(item: &RawValue) -> Option<RiderId> {
    #[derive(Deserialize)]
    struct Named {
        rider_id: RiderId,
    }
    serde_json::from_str::<Named>(item.get()).ok().map(|named| named.rider_id)
}
