//! Begins and ends stints as the order log says. It runs behind the log, so that no order waits for it.

use std::collections::HashMap;

use super::{NOT_ENDED, Stint, StintTable};
use crate::{
    dispatch::{BareEvents, LogEvent, NextEvents, OrderLog, PassReason, State},
    store::{Result, Sql, Transaction, json},
    trails::STEP_TIMEOUT,
};

const EVENTS_AT_ONCE: usize = 1_000;

/// How an event ends its rider's time with the order, if it does.
fn outcome_of(event: &LogEvent) -> Option<&'static str> {
    event.pass_reason.map(PassReason::name).or(event.state().filter(|state| !state.is_open()).map(State::name))
}

fn begun_by(event: &LogEvent) -> Stint {
    Stint {
        id: event.id,
        order_id: Some(event.order_id.to_string()),
        rider_id: event.rider_id.as_ref().map(ToString::to_string),
        from_ms: event.steady_ms,
        until_ms: NOT_ENDED,
        ..Stint::default()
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
        let log = OrderLog::new(self.sql.clone(), self.fleet.clone());
        let NextEvents { events, reached_id, is_caught_up, .. } =
            log.follow(followed_id, EVENTS_AT_ONCE, BareEvents::Skip).await?;
        if events.is_empty() {
            return Ok(true);
        }
        let orders: Vec<_> = events.iter().map(|event| event.order_id.as_str()).collect();
        let changed = changed_by(&events, self.of_orders(&orders).await?);

        let mut transaction = self.sql.begin().await?;
        let followed_meanwhile = self.lock(&mut transaction).await?;
        if followed_meanwhile != followed_id {
            return Ok(followed_meanwhile >= reached_id && is_caught_up);
        }
        self.save(&mut transaction, &changed).await?;
        let advance = sqlx::query("UPDATE trail_progress SET log_id = $2 WHERE fleet = $1");
        advance.bind(self.fleet.as_str()).bind(reached_id).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(is_caught_up)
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
fn changed_by(events: &[LogEvent], before: Vec<Stint>) -> Vec<Stint> {
    let open = before.into_iter().filter(|stint| !stint.has_ended());
    let mut open: HashMap<String, Stint> = open.filter_map(|stint| Some((stint.order_id.clone()?, stint))).collect();
    let mut changed = Vec::new();
    for event in events {
        let Some(outcome) = outcome_of(event) else {
            if matches!(event.state(), Some(State::Assigned | State::PickedUp)) {
                open.entry(event.order_id.to_string()).or_insert_with(|| begun_by(event));
            }
            continue;
        };
        let ended = match open.remove(event.order_id.as_str()) {
            Some(stint) => Stint { unmeasured: 1, ..stint },
            // The report counts these, though they took no time and have no trail.
            None if matches!(outcome, "declined" | "lapsed") => Stint { order_id: None, ..begun_by(event) },
            None => continue,
        };
        changed.push(Stint { until_ms: event.steady_ms.max(ended.from_ms), outcome: Some(outcome.into()), ..ended });
    }
    changed.extend(open.into_values());
    changed
}
