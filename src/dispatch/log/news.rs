//! What an order event means to its rider, when it was not the rider's own doing.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::{LogEvent, OrderLog};
use crate::{
    dispatch::{PassReason, State},
    events::EventKind,
    ids::{OrderId, RiderId},
    store::{Result, json},
};

/// An edit to these alone concerns only the matcher.
const FIELDS_FOR_MATCHING: [&str; 5] = ["radius_m", "vehicle", "tags", "priority", "size"];
const EVENTS_AT_ONCE: usize = 500;

/// `missed` and `withdrawn` are of an offer. `ready` is of the food. `offline`: `release_after_s` ran out. `completed` and
/// `failed`: by staff.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NewsKind {
    Offered,
    Missed,
    Withdrawn,
    Given,
    Changed,
    Ready,
    TurnedBack,
    Cancelled,
    Reassigned,
    Offline,
    Completed,
    Failed,
}

/// Something that staff or the service did to an order that the rider had.
#[derive(Debug, Serialize, ToSchema)]
pub struct News {
    kind: NewsKind,
    order_id: OrderId,
    at: Timestamp,
}

pub struct NewsPage {
    /// Oldest first.
    pub news: Vec<News>,
    /// Where to read on from.
    pub reached_id: i64,
}

impl NewsKind {
    pub fn of(event: &LogEvent) -> Option<Self> {
        if event.actor.role == "rider" {
            return None;
        }
        if let Some(reason) = event.pass_reason {
            return Some(Self::of_pass(reason));
        }
        if let Some(state) = event.state() {
            return Self::of_state(state);
        }
        if event.kind == Some(EventKind::OrderUpdated) { Self::of_edit(event) } else { None }
    }

    fn of_edit(event: &LogEvent) -> Option<Self> {
        let ready_at = event.details.edited.as_ref().and_then(|edited| edited.new_ready_at());
        let is_ready = ready_at.is_some_and(|ready_at| ready_at.as_millisecond() <= event.at.as_millisecond());
        if edits_only(event, &FIELDS_FOR_MATCHING) {
            None
        } else if event.details.offer_id.is_some() {
            Some(Self::Offered)
        } else if is_ready && edits_only(event, &["ready_at"]) {
            Some(Self::Ready)
        } else {
            Some(Self::Changed)
        }
    }

    fn of_pass(reason: PassReason) -> Self {
        match reason {
            PassReason::Lapsed => Self::Missed,
            PassReason::Declined | PassReason::Withdrawn => Self::Withdrawn,
            PassReason::Released | PassReason::Reassigned => Self::Reassigned,
            PassReason::Offline => Self::Offline,
        }
    }

    fn of_state(state: State) -> Option<Self> {
        match state {
            State::Searching | State::Expired => None,
            State::Offered => Some(Self::Offered),
            State::Assigned => Some(Self::Given),
            State::PickedUp => Some(Self::Changed),
            State::Returning => Some(Self::TurnedBack),
            State::Cancelled => Some(Self::Cancelled),
            State::Completed => Some(Self::Completed),
            State::Failed => Some(Self::Failed),
        }
    }
}

fn edits_only(event: &LogEvent, names: &[&str]) -> bool {
    let edited = serde_json::to_value(&event.details.edited).unwrap_or_default();
    edited.as_object().is_some_and(|fields| fields.keys().all(|field| names.contains(&field.as_str())))
}

impl OrderLog {
    /// A rider's news after an id. With no id there is none, and it starts from the present.
    pub async fn news_for(&self, rider: &RiderId, after_id: Option<i64>) -> Result<NewsPage> {
        // Read before the events, so that none can lie between those and the head.
        let head = self.head().await?;
        let Some(after_id) = after_id else { return Ok(NewsPage { news: Vec::new(), reached_id: head }) };
        let select = sqlx::query_as(select_events!("fleet = $1 AND rider_id = $2 AND id > $3 ORDER BY id LIMIT $4"));
        let select = select.bind(&self.fleet).bind(rider).bind(after_id).bind(EVENTS_AT_ONCE as i64);
        let events = LogEvent::read_all(select.fetch_all(self.sql.pool()).await?)?;
        let last_id = events.last().map_or(0, |last| last.id);
        let reached_id = if events.len() < EVENTS_AT_ONCE { last_id.max(head) } else { last_id };
        let news_of =
            |event: LogEvent| Some(News { kind: NewsKind::of(&event)?, order_id: event.order_id, at: event.at });
        Ok(NewsPage { news: events.into_iter().filter_map(news_of).collect(), reached_id })
    }

    /// The id of the newest event.
    pub async fn head(&self) -> Result<i64> {
        Ok(self.marks().await?.head)
    }

    /// Whether a rider has ever agreed to take an order, or been given it.
    pub async fn was_assigned(&self, order: &OrderId, rider: &RiderId) -> Result<bool> {
        let types = [State::Assigned, State::PickedUp].map(|state| EventKind::OrderState(state).to_string());
        let select = "SELECT id FROM order_events
            WHERE fleet = $2 AND order_id = $3 AND rider_id || '' = $4 AND type {in list} LIMIT 1";
        let select = sqlx::query(self.sql.dialect(select)).bind(json(&types)).bind(&self.fleet).bind(order).bind(rider);
        Ok(select.fetch_optional(self.sql.pool()).await?.is_some())
    }
}
