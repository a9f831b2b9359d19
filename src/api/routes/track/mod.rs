//! Stock tracker apps: a thin decoder for each, in front of the one ingest path.
//!
//! An app resends a refused message for ever, and every later one waits behind it. So whatever is wrong with a
//! message, it is acknowledged and counted. Only a bad token or an outage is an error.

mod geolocation;
mod message;
mod osmand;
mod owntracks;

use std::sync::Arc;

use axum::{
    body::HttpBody,
    extract::{FromRequest, Request},
    http::{HeaderMap, header},
    response::Response,
};
use headers::{
    Authorization, HeaderMapExt,
    authorization::{Basic, Bearer},
};
use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use self::message::{Fields, Message};
use crate::{
    api::http::{
        body::{Json, LARGE, Payload, SMALL, json_response},
        caller::{Caller, missing_token},
        problem::{Problem, Result},
        quota::Quota,
    },
    app::App,
    fleet::Fleet,
    ids::RiderId,
};

/// A request from a rider's phone.
pub struct Upload {
    fleet: Arc<Fleet>,
    rider: RiderId,
    query: String,
    is_form: bool,
    body: Payload<LARGE>,
    _quotas: (Caller, Option<Quota>),
}

/// Each app can send its token in only some of these ways. Old Traccar Client on iOS has just its device id.
fn token(headers: &HeaderMap, query: &str) -> Option<String> {
    let bearer = headers.typed_get::<Authorization<Bearer>>().map(|bearer| bearer.token().to_owned());
    let basic = || headers.typed_get::<Authorization<Basic>>().map(|login| login.password().to_owned());
    let in_query = || {
        let fields = Fields::of_forms([query.as_bytes()]);
        fields.text(&["token"]).or_else(|| fields.text(&["id"]).filter(|id| id.starts_with("eyJ"))).map(String::from)
    };
    bearer.or_else(in_query).or_else(basic)
}

impl FromRequest<Arc<App>> for Upload {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let (headers, query) = (request.headers(), request.uri().query().unwrap_or_default().to_owned());
        let token = app.signer.verify(&token(headers, &query).ok_or_else(missing_token)?)?;
        app.revocations.admit(&token)?;
        let caller = Caller::admitted(token)?;
        let (fleet, rider) =
            caller.identity().rider().ok_or_else(|| Problem::forbidden("a tracker needs a rider's token"))?;
        let is_form = headers
            .get(header::CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"application/x-www-form"));
        let may_be_large = request.body().size_hint().upper().is_none_or(|bytes| bytes > SMALL as u64);
        let large_upload = may_be_large.then(|| Quota::for_large_upload(caller.identity())).transpose()?;
        let (fleet, rider) = (caller.fleet(app, fleet).await?, rider.clone());
        Ok(Self {
            fleet,
            rider,
            query,
            is_form,
            body: Payload::read(request.into_body()).await?,
            _quotas: (caller, large_upload),
        })
    }
}

#[derive(Default, Serialize, ToSchema)]
pub struct TrackReceipt {
    /// How many messages there were.
    received: usize,
    /// What became of a lone message: as for a posted position, or `heartbeat`, `rejected` or `ignored`.
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'static str>,
    /// The offer or order that the rider holds, in the answer to a lone message.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    dispatch: Option<Box<RawValue>>,
}

impl Upload {
    async fn ingest(&self, messages: Vec<Message>) -> Result<TrackReceipt> {
        let mut receipt = TrackReceipt { received: messages.len(), ..TrackReceipt::default() };
        let (mut reports, mut rejected) = (Vec::new(), Vec::new());
        for message in messages {
            match message {
                Ok(Some(sighting)) => reports.push(sighting.report(self.rider.clone())),
                Ok(None) => metrics::counter!("nearhand_fixes_total", "outcome" => "ignored").increment(1),
                Err(reason) => rejected.push((Some(self.rider.clone()), reason)),
            }
        }
        let mut outcome = if rejected.is_empty() { "ignored" } else { "rejected" };
        if let [report] = &reports[..] {
            let answer = self.fleet.ingest.report(report).await?;
            (outcome, receipt.dispatch) = (answer.outcome.name(), answer.dispatch);
        } else {
            self.fleet.ingest.report_all(&reports).await?;
        }
        self.fleet.ingest.reject(&rejected).await;
        Ok(TrackReceipt { outcome: (receipt.received == 1).then_some(outcome), ..receipt })
    }
}

/// Take a message from Traccar Client, or anything else that speaks the `OsmAnd` protocol
///
/// Fields come in the query or a form, or as Traccar Client 9's JSON. The token may also be the Basic password.
#[utoipa::path(
    post, path = "/v1/track/osmand", tag = "trackers",
    params(
        ("token" = Option<String>, Query, description = "A rider's token"),
        ("speed_unit" = Option<String>, Query, description = "`knots` unless given, or `mps`, `kmh` or `mph`")
    ),
    responses((status = OK, description = "Received, whether or not it was usable", body = TrackReceipt))
)]
pub async fn post_osmand(upload: Upload) -> Result<Json<TrackReceipt>> {
    let messages = upload.body.parse(|body| match body.trim_ascii_start().first() {
        Some(b'{' | b'[') => geolocation::decode(body),
        _ => {
            vec![osmand::decode(&Fields::of_forms([upload.query.as_bytes(), if upload.is_form { body } else { b"" }]))]
        }
    });
    upload.ingest(messages).await.map(Json)
}

/// Take a message from the `OsmAnd` app
#[utoipa::path(
    get, path = "/v1/track/osmand", tag = "trackers",
    params(
        ("token" = Option<String>, Query, description = "A rider's token"),
        ("speed_unit" = Option<String>, Query, description = "`knots` unless given; the app needs `mps`")
    ),
    responses((status = OK, description = "Received, whether or not it was usable", body = TrackReceipt))
)]
pub async fn get_osmand(upload: Upload) -> Result<Json<TrackReceipt>> {
    post_osmand(upload).await
}

/// Take a message from `OwnTracks`
///
/// The token may also be the Basic password.
#[utoipa::path(
    post, path = "/v1/track/owntracks", tag = "trackers", request_body = Option<Object>,
    params(("token" = Option<String>, Query, description = "A rider's token")),
    responses((status = OK, description = "Received; always an empty array", body = Vec<Object>))
)]
pub async fn post_owntracks(upload: Upload) -> Result<Response> {
    upload.ingest(upload.body.parse(owntracks::decode)).await?;
    Ok(json_response("[]"))
}

/// Take one location or a backlog from Transistor Software's background-geolocation
#[utoipa::path(
    post, path = "/v1/track/background-geolocation", tag = "trackers", request_body = Option<Object>,
    params(("token" = Option<String>, Query, description = "A rider's token")),
    responses((status = OK, description = "Received, whether or not it was usable", body = TrackReceipt))
)]
pub async fn post_geolocation(upload: Upload) -> Result<Json<TrackReceipt>> {
    upload.ingest(upload.body.parse(geolocation::decode)).await.map(Json)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        spatial::Position,
        test_support::{damaged, seeded},
    };

    const SAMPLES: &[&str] = &[
        "id=1&lat=1.5&lon=2&timestamp=1798761600&speed=10&bearing=90&accuracy=5&speed_unit=kmh",
        "location=1.5,2&timestamp=2027-01-01 10:00:00&hdop=3&valid=true",
        r#"{"_type":"location","lat":1.5,"lon":2,"tst":1798761600,"created_at":1798761900,"vel":36,"cog":1,"acc":9}"#,
        r#"{"location":[{"timestamp":"2027-01-01T10:00:00Z","coords":{"latitude":1,"longitude":2,"speed":3,"heading":-1}}]}"#,
    ];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_message_gives_sane_values_or_a_reason(text in damaged(SAMPLES)) {
            let body = text.as_bytes();
            let messages = [vec![osmand::decode(&Fields::of_forms([body]))], owntracks::decode(body), geolocation::decode(body)];
            for sighting in messages.into_iter().flatten().flatten().flatten() {
                prop_assert!(sighting.position.is_none_or(|at| Position::reported(at.lat(), at.lon()).is_ok()));
                let readings = [sighting.readings.accuracy_m, sighting.readings.speed_mps, sighting.readings.heading_deg];
                prop_assert!(readings.iter().flatten().all(|reading| (0.0..=1e8).contains(reading)));
            }
        }
    }
}
