//! How far behind each destination is. It is read from SQL, so every instance gives the same answer.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Destination, Webhooks, registry};
use crate::{
    dispatch::OrderLog,
    events::EventKind,
    ids::FleetId,
    store::{Error, Result, json},
};

/// Counting takes time, and past this the number tells nobody more.
const MOST_COUNTED: i64 = 500_000;

#[derive(Serialize, ToSchema)]
pub struct DestinationStatus {
    /// As logs name it.
    id: String,
    /// Without its credentials and query.
    url: String,
    /// Null if it is sent every fleet's events.
    fleet: Option<FleetId>,
    /// When it answered 410, if it has not been resumed since. It is sent nothing meanwhile.
    paused_at: Option<Timestamp>,
    /// Order events that it has yet to accept. Counting stops at 500,000 for each fleet.
    backlog: u64,
    oldest_waiting: Option<WaitingEvent>,
    /// It stays after the destination has recovered.
    last_error: Option<LastError>,
}

#[derive(Serialize, ToSchema)]
pub struct WaitingEvent {
    fleet: FleetId,
    id: String,
    #[serde(rename = "type")]
    name: String,
    order_id: String,
    at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct LastError {
    message: String,
    at: Timestamp,
}

impl Webhooks {
    pub async fn statuses(&self) -> Result<Vec<DestinationStatus>> {
        let mut statuses = Vec::new();
        for client in &self.clients {
            statuses.push(self.status(&client.destination).await?);
        }
        Ok(statuses)
    }

    pub async fn measure_backlog(&self) -> Result<()> {
        let statuses = self.statuses().await?;
        let backlog: u64 = statuses.iter().map(|status| status.backlog).sum();
        let oldest = statuses.iter().filter_map(|status| Some(status.oldest_waiting.as_ref()?.at)).min();
        let age_s = oldest.map_or(0.0, |at| self.deployment.clock().now().duration_since(at).as_secs_f64().max(0.0));
        metrics::gauge!("nearhand_webhook_backlog").set(backlog as f64);
        metrics::gauge!("nearhand_webhook_backlog_age_seconds").set(age_s);
        Ok(())
    }

    async fn status(&self, destination: &Destination) -> Result<DestinationStatus> {
        let (mut backlog, mut oldest_of_each) = (0, Vec::new());
        for (fleet, log_id) in self.fleets_behind(destination).await? {
            let (count, oldest) = self.backlog(destination, fleet, log_id).await?;
            backlog += count;
            oldest_of_each.extend(oldest);
        }
        Ok(DestinationStatus {
            id: destination.id().to_owned(),
            url: destination.public_url().to_owned(),
            fleet: destination.fleet.clone(),
            paused_at: registry::paused_at(self.deployment.sql(), destination).await?,
            backlog,
            oldest_waiting: oldest_of_each.into_iter().min_by_key(|event| event.at),
            last_error: self.last_error(destination).await?,
        })
    }

    /// Each with its cursor.
    async fn fleets_behind(&self, destination: &Destination) -> Result<Vec<(FleetId, i64)>> {
        let select = "SELECT id, COALESCE(log_id, 0) FROM fleets LEFT JOIN webhook_cursors ON fleet = id AND destination = $1
            WHERE removal IS NULL AND $2 IN ('', id) AND (log_head > COALESCE(log_id, 0)
                OR EXISTS (SELECT 1 FROM webhook_retries AS retry WHERE retry.fleet = fleets.id AND retry.destination = $1))";
        let select = sqlx::query_as(select).bind(destination.id()).bind(destination.scope());
        let rows: Vec<(String, i64)> = select.fetch_all(self.deployment.sql().pool()).await?;
        rows.into_iter().map(|(fleet, log_id)| Ok((fleet.parse().map_err(Error::malformed)?, log_id))).collect()
    }

    /// Counts the events that wait at or behind a retry, and those past the cursor.
    async fn backlog(
        &self,
        destination: &Destination,
        fleet: FleetId,
        log_id: i64,
    ) -> Result<(u64, Option<WaitingEvent>)> {
        // `CROSS JOIN` keeps SQLite to this order of tables.
        let select = "SELECT COUNT(*), MIN(id) FROM (
                SELECT id FROM (
                    SELECT later.id FROM webhook_retries AS retry CROSS JOIN order_events AS head CROSS JOIN order_events AS later
                    WHERE retry.fleet = $2 AND retry.destination = $3 AND head.fleet = $2 AND head.id = retry.event_id
                        AND later.fleet = $2 AND later.order_id = head.order_id AND later.id BETWEEN head.id AND $4
                        AND later.type {in list}
                    ORDER BY retry.event_id LIMIT $5
                ) AS passed
                UNION ALL
                SELECT id FROM (
                    SELECT id FROM order_events WHERE fleet = $2 AND id > $4 AND type {in list} ORDER BY id LIMIT $5
                ) AS unread
            ) AS waiting";
        let sql = self.deployment.sql();
        let wanted = EventKind::all().filter(|kind| self.types.accepts(Some(*kind), kind.family()));
        let wanted: Vec<_> = wanted.map(|kind| kind.to_string()).collect();
        let select = sqlx::query_as(sql.dialect(select)).bind(json(&wanted)).bind(fleet.as_str());
        let select = select.bind(destination.id()).bind(log_id).bind(MOST_COUNTED);
        let (count, oldest_id): (i64, Option<i64>) = select.fetch_one(sql.pool()).await?;

        let oldest = OrderLog::new(sql.clone(), fleet.clone()).with_ids(oldest_id.as_slice()).await?.pop();
        let oldest = oldest.map(|event| WaitingEvent {
            fleet,
            id: event.id.to_string(),
            order_id: event.order_id.to_string(),
            name: event.name,
            at: event.at,
        });
        Ok((count.min(MOST_COUNTED) as u64, oldest))
    }

    async fn last_error(&self, destination: &Destination) -> Result<Option<LastError>> {
        let select = "SELECT last_error, last_error_ms FROM webhook_cursors
            WHERE destination = $1 AND $2 IN ('', fleet) AND last_error IS NOT NULL ORDER BY last_error_ms DESC LIMIT 1";
        let select = sqlx::query_as(select).bind(destination.id()).bind(destination.scope());
        let row: Option<(String, i64)> = select.fetch_optional(self.deployment.sql().pool()).await?;
        Ok(row
            .map(|(message, at_ms)| LastError { message, at: Timestamp::from_millisecond(at_ms).unwrap_or_default() }))
    }
}
