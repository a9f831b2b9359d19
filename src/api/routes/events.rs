//! A fleet's events, as server-sent events.

use std::{borrow::Cow, convert::Infallible, fmt::Write, sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tokio::time::{Instant, timeout};
use utoipa::IntoParams;
use validator::Validate;

use crate::{
    api::http::{
        access::{Caller, Participant, StreamParticipant},
        problem::{Problem, Result},
        query::{Query, comma_separated},
    },
    app::App,
    auth::Identity,
    events::{Event, EventId, KindFilter, Listener, Scope},
    fleet::Fleet,
};

/// How often an idle stream checks its token, and whether the service is stopping.
const RECHECK: Duration = Duration::from_millis(400);
/// Proxies close a connection that stays silent.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EventsQuery {
    /// Comma-separated types, or families such as `dispatch` or `zone.*`. The `stream` family is always sent.
    #[serde(default, deserialize_with = "comma_separated")]
    #[param(value_type = Option<String>)]
    types: Vec<String>,
    /// Starts this many of the fleet's events back, counting those that the client does not hear. `Last-Event-ID`
    /// overrides it.
    #[serde(default)]
    #[validate(range(max = 1000))]
    #[param(maximum = 1000, default = 0)]
    recent: u64,
    /// A rider's token, in place of the `Authorization` header.
    #[expect(dead_code, reason = "`StreamParticipant` reads it")]
    token: Option<String>,
}

/// Follow a fleet's events
///
/// A rider's token hears only of its own offers and orders, and a restaurant's only of its own orders, with nothing of
/// their riders. A client resumes with `Last-Event-ID` on any instance; `stream.gap` tells it if events were missed.
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/events", tag = "events",
    params(EventsQuery, ("Last-Event-ID" = Option<String>, Header, description = "Resume after this event")),
    responses((
        status = OK, description = "A stream that does not end. The schema is that of each event's `data`.",
        body = crate::api::openapi::events::Event, content_type = "text/event-stream"
    ))
)]
pub async fn stream_events(
    State(app): State<Arc<App>>,
    StreamParticipant(Participant(caller, fleet)): StreamParticipant,
    Query(query): Query<EventsQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    let caller = caller.into_stream()?;
    let filter = KindFilter::parse(&query.types).map_err(|error| Problem::invalid("types", error))?;
    let is_staff = caller.require_staff().is_ok();
    let scope = if is_staff && filter.wants_rider_events() { Scope::Everything } else { Scope::Orders };
    let resume_after = last_event_id(&headers)?;
    let mut listener = fleet.events.listen(scope, resume_after).await?;
    if resume_after.is_none() {
        listener.rewind(query.recent);
    }

    let greeting = position_frame(&listener);
    let client = Client { app, fleet, caller, filter, listener, last_write: Instant::now() };
    let frames = stream::unfold(client, async |mut client| client.next_frames().await.map(|frames| (frames, client)));
    let body = Body::from_stream(stream::iter([greeting]).chain(frames).map(Ok::<_, Infallible>));
    let headers = [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, [("x-accel-buffering", "no")], body).into_response())
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<EventId>> {
    let given = headers.get("last-event-id").filter(|id| !id.is_empty());
    let parsed = given.map(|id| id.to_str().unwrap_or_default().parse());
    parsed.transpose().map_err(|error| Problem::invalid("Last-Event-ID", error))
}

/// JSON escapes line breaks, so no text in it can end the frame early.
fn write_frame(frames: &mut String, id: EventId, name: &str, json: &str) {
    _ = write!(frames, "id: {id}\nevent: {name}\ndata: {json}\n\n");
}

/// Gives a client a `Last-Event-ID` before its first event, and moves it past those that were not for it. It has data
/// because some clients hand over any frame that has none as an empty event.
fn position_frame(listener: &Listener) -> String {
    let mut frame = String::new();
    write_frame(&mut frame, listener.cursor(), "stream.position", r#"{"type":"stream.position"}"#);
    frame
}

/// `None` for an event that is not for this listener.
fn as_heard_by<'a>(listener: &Identity, event: &'a Event) -> Option<Cow<'a, str>> {
    let whole = Cow::Borrowed(&*event.json);
    match listener {
        _ if event.is_gap() => Some(whole),
        Identity::Admin { .. } | Identity::Dispatcher { .. } => Some(whole),
        Identity::Rider { id, .. } => (event.rider.as_ref() == Some(id) && event.is_about_an_order()).then_some(whole),
        Identity::Restaurant { id, .. } => {
            (event.restaurant.as_ref() == Some(id)).then(|| event.json_for_restaurant().into())
        }
        Identity::Monitor { .. } => None,
    }
}

struct Client {
    app: Arc<App>,
    fleet: Arc<Fleet>,
    caller: Caller,
    filter: KindFilter,
    listener: Listener,
    last_write: Instant,
}

impl Client {
    /// `None` ends the stream.
    async fn next_frames(&mut self) -> Option<String> {
        let mut frames = String::new();
        while frames.is_empty() {
            let next = self.listener.next(|event| {
                if self.filter.accepts(event.kind, event.family())
                    && let Some(json) = as_heard_by(self.caller.identity(), event)
                {
                    write_frame(&mut frames, event.id, &event.name, &json);
                }
            });
            drop(timeout(RECHECK, next).await);
            let is_over = self.app.draining.is_cancelled() || self.fleet.deleted.is_cancelled();
            if is_over || !self.caller.is_still_valid(&self.app) {
                return None;
            }
            if frames.is_empty() && self.last_write.elapsed() > KEEP_ALIVE {
                frames = position_frame(&self.listener);
            }
        }
        self.last_write = Instant::now();
        Some(frames)
    }
}
