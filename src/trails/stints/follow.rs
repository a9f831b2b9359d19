//! Begins and ends stints as the order log says. It runs behind the log, so that no order waits for it.

use std::collections::HashMap;

use super::{NOT_ENDED, Stint, StintTable};
use crate::{
    events::State,
    store::{Result, Sql, Transaction, from_row, json},
    trails::STEP_TIMEOUT,
};

const EVENTS_AT_ONCE: usize = 1_000;

struct Event {
    id: i64,
    order_id: String,
    kind: String,
    at_ms: i64,
    rider_id: Option<String>,
    pass_reason: Option<String>,
}

from_row!(Event { id, order_id, kind, at_ms, rider_id, pass_reason });

impl Event {
    fn state(&self) -> Option<State> {
        State::entered_by(&self.kind)
    }

    /// How it ends its rider's time with the order, if it does.
    fn outcome(&self) -> Option<&str> {
        self.pass_reason.as_deref().or(self.state().filter(|state| !state.is_open()).map(State::name))
    }

    fn begin_stint(&self) -> Stint {
        let (order_id, rider_id) = (Some(self.order_id.clone()), self.rider_id.clone());
        Stint { id: self.id, order_id, rider_id, from_ms: self.at_ms, until_ms: NOT_ENDED, ..Stint::default() }
    }
}

impl StintTable {
    /// Returns once the stints reflect every event that was committed before the call.
    pub async fn follow_log(&self) -> Result<()> {
        while !Sql::within(STEP_TIMEOUT, self.follow_some()).await? {}
        Ok(())
    }

    /// Returns whether it reached the end of the log.
    async fn follow_some(&self) -> Result<bool> {
        let select = sqlx::query_scalar("SELECT log_id FROM trail_progress WHERE fleet = $1").bind(self.fleet.as_str());
        let followed_id: i64 = select.fetch_optional(self.sql.pool()).await?.unwrap_or(0);
        let select = "SELECT id, order_id, type AS kind, COALESCE(steady_ms, at_ms) AS at_ms, rider_id, pass_reason
            FROM order_events WHERE fleet = $1 AND id > $2 ORDER BY id LIMIT $3";
        let select = sqlx::query_as(select).bind(self.fleet.as_str()).bind(followed_id).bind(EVENTS_AT_ONCE as i64);
        let events: Vec<Event> = select.fetch_all(self.sql.pool()).await?;
        let Some(last_id) = events.last().map(|last| last.id) else { return Ok(true) };
        let orders: Vec<_> = events.iter().map(|event| event.order_id.as_str()).collect();
        let changed = changed_by(&events, self.of_orders(&orders).await?);

        let mut transaction = self.sql.begin().await?;
        let followed_meanwhile = self.lock(&mut transaction).await?;
        if followed_meanwhile != followed_id {
            return Ok(followed_meanwhile >= last_id && events.len() < EVENTS_AT_ONCE);
        }
        self.save(&mut transaction, &changed).await?;
        let advance = sqlx::query("UPDATE trail_progress SET log_id = $2 WHERE fleet = $1");
        advance.bind(self.fleet.as_str()).bind(last_id).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(events.len() < EVENTS_AT_ONCE)
    }

    async fn save(&self, transaction: &mut Transaction, stints: &[Stint]) -> Result<()> {
        let upsert = "INSERT INTO stints (fleet, id, order_id, rider_id, from_ms, until_ms, outcome, unmeasured)
            SELECT $2, CAST(value ->> 'id' AS BIGINT), value ->> 'order_id', value ->> 'rider_id',
                CAST(value ->> 'from_ms' AS BIGINT), CAST(value ->> 'until_ms' AS BIGINT), value ->> 'outcome',
                CAST(value ->> 'unmeasured' AS BIGINT)
            FROM {rows} WHERE true ON CONFLICT (fleet, id) DO UPDATE
            SET until_ms = excluded.until_ms, outcome = excluded.outcome, unmeasured = excluded.unmeasured";
        let upsert = sqlx::query(self.sql.dialect(upsert)).bind(json(stints)).bind(self.fleet.as_str());
        upsert.execute(&mut **transaction).await?;
        Ok(())
    }
}

/// The stints to write, given those that the events' orders had before.
fn changed_by(events: &[Event], before: Vec<Stint>) -> Vec<Stint> {
    let open = before.into_iter().filter(|stint| !stint.has_ended());
    let mut open: HashMap<String, Stint> = open.filter_map(|stint| Some((stint.order_id.clone()?, stint))).collect();
    let mut changed = Vec::new();
    for event in events {
        let Some(outcome) = event.outcome() else {
            if matches!(event.state(), Some(State::Assigned | State::PickedUp)) {
                open.entry(event.order_id.clone()).or_insert_with(|| event.begin_stint());
            }
            continue;
        };
        let ended = match open.remove(&event.order_id) {
            Some(stint) => Stint { unmeasured: 1, ..stint },
            // The report counts these, though they took no time and have no trail.
            None if matches!(outcome, "declined" | "lapsed") => Stint { order_id: None, ..event.begin_stint() },
            None => continue,
        };
        changed.push(Stint { until_ms: event.at_ms.max(ended.from_ms), outcome: Some(outcome.into()), ..ended });
    }
    changed.extend(open.into_values());
    changed
}
