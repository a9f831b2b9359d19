//! Begins and ends stints as the order log says.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{NOT_ENDED, Stint, StintTable};
use crate::{
    dispatch::{LogEvent, PassReason, State},
    events::EventKind,
    store::{Result, Transaction, json},
};

/// A rider who has an order back this soon after a wrong tap is taken never to have stopped carrying it.
const UNBROKEN_WITHIN_MS: i64 = 15 * 60_000;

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
    /// The stints to write for some events. `on_time` has the outcomes' field of that name, by their events' ids.
    pub(in crate::records) async fn changed_by(
        &self,
        events: &[LogEvent],
        on_time: &HashMap<i64, Option<i32>>,
    ) -> Result<Vec<Stint>> {
        let orders: BTreeSet<_> = events.iter().map(|event| event.order_id.as_str()).collect();
        let before = self.of_orders(&Vec::from_iter(orders)).await?;
        let mut latest: HashMap<_, _> =
            before.into_iter().filter_map(|stint| Some((stint.order_id.clone()?, stint))).collect();
        let mut changed = BTreeMap::new();
        for event in events {
            for mut stint in after(event, latest.get(event.order_id.as_str())) {
                stint.on_time = on_time.get(&event.id).copied().flatten();
                latest.extend(stint.order_id.clone().map(|order| (order, stint.clone())));
                changed.insert(stint.id, stint);
            }
        }
        Ok(changed.into_values().collect())
    }

    pub(in crate::records) async fn save(&self, transaction: &mut Transaction, stints: &[Stint]) -> Result<()> {
        if stints.is_empty() {
            return Ok(());
        }
        // An order's id can leave a stint, and never comes back to it.
        let upsert = "INSERT INTO stints
                (fleet, id, order_id, rider_id, from_ms, until_ms, outcome, cash_collected, unmeasured, on_time)
            SELECT $2, CAST(value ->> 'id' AS BIGINT), value ->> 'order_id', value ->> 'rider_id',
                CAST(value ->> 'from_ms' AS BIGINT), CAST(value ->> 'until_ms' AS BIGINT), value ->> 'outcome',
                CAST(value ->> 'cash_collected' AS BIGINT), CAST(value ->> 'unmeasured' AS BIGINT),
                CAST(value ->> 'on_time' AS INTEGER)
            FROM {rows} WHERE true ON CONFLICT (fleet, id) DO UPDATE
            SET until_ms = excluded.until_ms, outcome = excluded.outcome, cash_collected = excluded.cash_collected,
                unmeasured = excluded.unmeasured, on_time = excluded.on_time,
                order_id = CASE WHEN excluded.order_id IS NOT NULL THEN stints.order_id END";
        let upsert = sqlx::query(self.sql.dialect(upsert)).bind(json(stints)).bind(self.fleet.as_str());
        upsert.execute(&mut **transaction).await?;
        self.mark_days_changed(transaction, stints).await
    }
}

/// The stints that one event begins or changes, given its order's latest.
fn after(event: &LogEvent, latest: Option<&Stint>) -> Vec<Stint> {
    if event.kind == Some(EventKind::OrderReopened) {
        return latest
            .filter(|stint| stint.closed_its_order())
            .map_or_else(Vec::new, |stint| after_reopening(event, stint));
    }
    let open = latest.filter(|stint| !stint.has_ended());
    let Some(outcome) = outcome_of(event) else {
        let begins = open.is_none() && event.state().is_some_and(State::is_under_way);
        return Vec::from_iter(begins.then(|| begun_by(event)));
    };
    let ended = match open {
        Some(stint) => Stint { unmeasured: 1, ..stint.clone() },
        // The report counts these, though they took no time and have no trail.
        None if matches!(outcome, "declined" | "lapsed") => Stint { order_id: None, ..begun_by(event) },
        None => return Vec::new(),
    };
    let (until_ms, cash_collected) = (event.steady_ms.max(ended.from_ms), event.details.cash_collected.unwrap_or(0));
    vec![Stint { until_ms, outcome: Some(outcome.into()), cash_collected, ..ended }]
}

/// The rider keeps its distance and time, and loses the outcome and the cash.
///
/// A stint that carries on is a new one from the same start, since an end that has been measured never moves. What the
/// two share is credited once, as on a shared trip, and only the new one is the order's.
fn after_reopening(event: &LogEvent, closing: &Stint) -> Vec<Stint> {
    let undone = Stint { outcome: Some("reopened".into()), cash_collected: 0, unmeasured: 1, ..closing.clone() };
    let resumed = Stint { from_ms: closing.from_ms, ..begun_by(event) };
    let is_same_rider = resumed.rider_id.is_some() && resumed.rider_id == closing.rider_id;
    if is_same_rider && event.steady_ms - closing.until_ms <= UNBROKEN_WITHIN_MS {
        vec![Stint { order_id: None, ..undone }, resumed]
    } else {
        vec![undone]
    }
}
