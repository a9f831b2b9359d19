//! Stock tracker apps: a thin decoder for each, in front of the one ingest path.
//!
//! An app resends a refused message for ever, and every later one waits behind it. So whatever is wrong with a
//! message, it is acknowledged and counted. Only a bad token or an outage is an error.

mod fields;
mod json;
mod message;
mod osmand;
mod owntracks;
mod protocol;
mod request;

use std::sync::Arc;

use axum::{extract::State, response::Response};
use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use self::{protocol::Protocol, request::TrackerRequest};
use super::locations::trip_in;
use crate::{
    api::{
        http::{
            body::{Json, json_response},
            problem::Result,
        },
        openapi::trackers::{GeolocationMessage, OsmandQuery, OwnTracksMessage},
    },
    app::App,
    dispatch::StopView,
};

#[derive(Default, Serialize, ToSchema)]
pub struct TrackReceipt {
    /// How many messages there were.
    received: usize,
    /// What became of a lone message: as for a posted position, or `heartbeat`, `rejected` or `ignored`.
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'static str>,
    /// Where the rider has yet to go, in the answer to a lone message.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    stops: Vec<StopView>,
    /// Its offer, or else the order of its next stop, in the answer to a lone message.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<crate::dispatch::DispatchView>)]
    dispatch: Option<Box<RawValue>>,
}

async fn ingest(app: &App, protocol: Protocol, request: TrackerRequest) -> Result<TrackReceipt> {
    let TrackerRequest { fleet, rider, query, body, quotas: _quotas } = request;
    let (messages, _reservation) = body.parse(|body| protocol.decode(rider.clone(), &query, body));
    let mut receipt = TrackReceipt { received: messages.received, ..TrackReceipt::default() };
    let mut outcome = "ignored";

    if let [report] = &messages.reports[..] {
        let answer = fleet.ingest.report(report).await?;
        outcome = answer.outcome.name();
        let trip = trip_in(&answer, report, &fleet, app).await;
        (receipt.stops, receipt.dispatch) = (trip.stops, trip.dispatch);
    } else {
        fleet.ingest.report_all(&messages.reports).await?;
    }
    if let Some(unusable) = messages.last_unusable {
        outcome = "rejected";
        fleet.ingest.reject(messages.unusable, vec![(rider, unusable.explain(protocol.expected_shape()))]).await;
    }
    if messages.ignored > 0 {
        metrics::counter!("nearhand_fixes_total", "outcome" => "ignored").increment(messages.ignored as u64);
    }
    receipt.outcome = (receipt.received == 1).then_some(outcome);
    Ok(receipt)
}

/// Take a message from Traccar Client, or anything else that speaks the `OsmAnd` protocol
///
/// Fields come in the query or a form, or as Traccar Client 9's JSON. The token may also be the Basic password.
#[utoipa::path(
    post, path = "/v1/track/osmand", tag = "trackers", params(OsmandQuery),
    responses((status = OK, description = "Received, whether or not it was usable", body = TrackReceipt))
)]
pub async fn post_osmand(State(app): State<Arc<App>>, request: TrackerRequest) -> Result<Json<TrackReceipt>> {
    ingest(&app, Protocol::Osmand, request).await.map(Json)
}

/// Take a message from the `OsmAnd` app
#[utoipa::path(
    get, path = "/v1/track/osmand", tag = "trackers", params(OsmandQuery),
    responses((status = OK, description = "Received, whether or not it was usable", body = TrackReceipt))
)]
pub async fn get_osmand(State(app): State<Arc<App>>, request: TrackerRequest) -> Result<Json<TrackReceipt>> {
    post_osmand(State(app), request).await
}

/// Take a message from `OwnTracks`
///
/// The token may also be the Basic password.
#[utoipa::path(
    post, path = "/v1/track/owntracks", tag = "trackers", request_body = OwnTracksMessage,
    params(("token" = Option<String>, Query, description = "A rider's token")),
    responses((status = OK, description = "Received; always an empty array", body = Vec<String>))
)]
pub async fn post_owntracks(State(app): State<Arc<App>>, request: TrackerRequest) -> Result<Response> {
    ingest(&app, Protocol::Owntracks, request).await?;
    Ok(json_response("[]"))
}

/// Take one location or a backlog from Transistor Software's background-geolocation
#[utoipa::path(
    post, path = "/v1/track/background-geolocation", tag = "trackers", request_body = GeolocationMessage,
    params(("token" = Option<String>, Query, description = "A rider's token")),
    responses((status = OK, description = "Received, whether or not it was usable", body = TrackReceipt))
)]
pub async fn post_geolocation(State(app): State<Arc<App>>, request: TrackerRequest) -> Result<Json<TrackReceipt>> {
    ingest(&app, Protocol::Geolocation, request).await.map(Json)
}
