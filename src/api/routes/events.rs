//! A fleet's events, as server-sent events.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tokio::time::{Instant, timeout};
use utoipa::IntoParams;
use validator::Validate;

use crate::{
    api::http::{
        access::{Caller, Member},
        problem::{Problem, Result},
        query::{Query, comma_separated},
    },
    app::App,
    events::{Event, EventId, GAP, Listener, TYPES},
};

/// How often an idle stream checks its token, and whether the service is stopping.
const RECHECK: Duration = Duration::from_millis(400);
/// Proxies close a connection that stays silent.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EventsQuery {
    /// Comma-separated types, or families such as `dispatch` or `zone.*`. `stream.gap` is always sent.
    #[serde(default, deserialize_with = "comma_separated")]
    #[param(value_type = Option<String>)]
    types: Vec<String>,
}

/// Follow a fleet's events
///
/// A rider's token hears only of its own offers and orders. A client that falls far behind is disconnected, and
/// resumes with `Last-Event-ID` on any instance; `stream.gap` tells it if events were missed.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/events", tag = "events",
    params(EventsQuery, ("Last-Event-ID" = Option<String>, Header, description = "Resume after this event")),
    responses((status = OK, description = "The stream", body = String, content_type = "text/event-stream"))
)]
pub async fn stream_events(
    State(app): State<Arc<App>>,
    Member(caller, fleet): Member,
    Query(query): Query<EventsQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    let caller = caller.into_stream()?;
    let types = chosen_types(&query.types)?;
    let after = headers
        .get("last-event-id")
        .filter(|id| !id.is_empty())
        .map(|id| id.to_str().unwrap_or_default().parse::<EventId>());
    let listener =
        fleet.events().listen(after.transpose().map_err(|error| Problem::invalid("Last-Event-ID", error))?).await?;
    let greeting = bookmark(&listener);
    let client = Client { app, caller, types, listener, last_write: Instant::now() };
    let frames = stream::unfold(client, async |mut client| client.next_frames().await.map(|frames| (frames, client)));
    let body = Body::from_stream(stream::iter([greeting]).chain(frames).map(Ok::<_, Infallible>));
    let headers = [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, [("x-accel-buffering", "no")], body).into_response())
}

fn chosen_types(names: &[String]) -> Result<Vec<&'static str>> {
    let mut types = if names.is_empty() { TYPES.to_vec() } else { vec![GAP] };
    for name in names {
        let family = name.trim_end_matches(".*");
        let named: Vec<_> =
            TYPES.into_iter().filter(|kind| kind == name || kind.split('.').next() == Some(family)).collect();
        if named.is_empty() {
            return Err(Problem::invalid("types", format!("`{name}` is none of {}", TYPES.join(", "))));
        }
        types.extend(named);
    }
    types.sort_unstable();
    types.dedup();
    Ok(types)
}

/// A frame with an id and no data: it moves a client's `Last-Event-ID` on without being an event.
fn bookmark(listener: &Listener) -> Bytes {
    format!("id: {}\n\n", listener.cursor()).into()
}

struct Client {
    app: Arc<App>,
    caller: Caller,
    types: Vec<&'static str>,
    listener: Listener,
    last_write: Instant,
}

impl Client {
    /// `None` ends the stream.
    async fn next_frames(&mut self) -> Option<Bytes> {
        let rider = self.caller.rider();
        let own =
            |event: &Event| rider.is_none() || (event.kind.starts_with("dispatch.") && event.rider.as_ref() == rider);
        let mut frames = Vec::new();
        while frames.is_empty() {
            let next = self.listener.next(|event| {
                if event.kind == GAP || (self.types.contains(&event.kind) && own(event)) {
                    frames.extend_from_slice(&event.frame);
                }
            });
            let keeping_up = timeout(RECHECK, next).await.unwrap_or(true);
            if !keeping_up || self.app.draining.is_cancelled() || !self.caller.is_still_valid(&self.app) {
                return None;
            }
            if frames.is_empty() && self.last_write.elapsed() > KEEP_ALIVE {
                frames = bookmark(&self.listener).into();
            }
        }
        self.last_write = Instant::now();
        Some(frames.into())
    }
}
