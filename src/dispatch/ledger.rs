//! The transactions that write dispatches. A dispatch, its rider's profile and its event commit together.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use serde_json::json;

use super::{Action, Denial, Dispatch, State, queries::decode};
use crate::{
    events::{Draft, EventKind},
    fleet::{Fleet, Profile, Status},
    ids::{OrderId, RiderId},
    store::{Result, Sql, Transaction, json},
};

/// The dispatch as an action left it, or why the action was refused.
pub type Verdict = std::result::Result<Dispatch, Denial>;

macro_rules! insert_rows {
    ($on_conflict:literal) => {
        concat!(
            "INSERT INTO dispatches (fleet, order_id, state, holder, created_ms, wake_ms, free_ms, closed_ms, body)
            SELECT $2, value ->> 0, value ->> 1, value ->> 2, CAST(value ->> 3 AS BIGINT), CAST(value ->> 4 AS BIGINT),
                CAST(value ->> 5 AS BIGINT), CAST(value ->> 6 AS BIGINT), value ->> 7
            FROM {rows} WHERE true ON CONFLICT (fleet, order_id) ",
            $on_conflict
        )
    };
}

#[derive(Clone)]
pub struct Ledger {
    pub sql: Sql,
    pub fleet: Arc<Fleet>,
}

impl Ledger {
    /// Stores those that are new. Returns the stored dispatch for each, and whether it is the one that was given.
    pub async fn place(self, new: Vec<Dispatch>) -> Result<Vec<(Dispatch, bool)>> {
        let mut stored: BTreeMap<_, _> =
            new.iter().rev().map(|first| (first.order_id.clone(), first.clone())).collect();
        let mut transaction = self.sql.begin().await?;
        let insert = sqlx::query_scalar(self.sql.dialect(insert_rows!("DO NOTHING RETURNING order_id")));
        let insert = insert.bind(self.rows(stored.values())).bind(self.fleet.id().as_str());
        let mut created: HashSet<String> = insert.fetch_all(&mut *transaction).await?.into_iter().collect();
        let (fresh, repeated): (Vec<_>, Vec<_>) =
            stored.values().partition(|one| created.contains(one.order_id.as_str()));
        let changes: Vec<_> = fresh.into_iter().map(|dispatch| (None, dispatch.clone())).collect();
        let earlier = self.lock(&mut transaction, repeated.iter().map(|dispatch| &dispatch.order_id).collect()).await?;
        stored.extend(earlier);
        self.commit(transaction, Vec::new(), &changes).await?;
        let answer = |given: &Dispatch| (stored[&given.order_id].clone(), created.remove(given.order_id.as_str()));
        Ok(new.iter().map(answer).collect())
    }

    /// Applies actions in order. Dispatches are locked before riders, each in the order of their ids.
    pub async fn change(self, actions: Vec<(OrderId, Action)>) -> Result<Vec<Verdict>> {
        let mut transaction = self.sql.begin().await?;
        let mut dispatches = self.lock(&mut transaction, actions.iter().map(|(id, _)| id).collect()).await?;
        let claimed = actions.iter().filter_map(|(_, action)| match action {
            Action::Offer { rider, .. } => Some(rider),
            _ => None,
        });
        let riders = dispatches.values().filter_map(Dispatch::holder).chain(claimed).collect();
        let mut profiles = self.fleet.profiles.lock(&mut transaction, riders).await?;

        let (now, settings) = (self.fleet.now(), self.fleet.settings());
        let (mut changes, mut touched) = (Vec::new(), BTreeSet::new());
        let mut apply = |(id, action): &(OrderId, Action)| -> Verdict {
            let dispatch = dispatches.get_mut(id).ok_or(Denial::NoSuchOrder)?;
            let next = dispatch.after(action, now, &settings)?;
            if let Action::Offer { rider, seen_ms, .. } = action {
                // Saved even if it is refused, which mends the copy that suggested this rider.
                touched.insert(rider.clone());
                if !profiles.get(rider).is_some_and(|profile| can_take(profile, dispatch, *seen_ms)) {
                    return Err(Denial::NotTheirs);
                }
            }
            if next != *dispatch {
                if let Some(profile) = next.holder().or(dispatch.holder()).and_then(|rider| profiles.get_mut(rider)) {
                    profile.dispatch = next.holder().and_then(|rider| next.as_seen_by(rider)).map(|seen| json(&seen));
                    profile.deleted_at_ms = None;
                    touched.insert(profile.id.clone());
                }
                changes.push((Some(std::mem::replace(dispatch, next.clone())), next.clone()));
            }
            Ok(next)
        };
        let verdicts = actions.iter().map(&mut apply).collect();

        let changed: BTreeSet<_> = changes.iter().map(|(_, after)| &after.order_id).collect();
        if !changed.is_empty() {
            let update = insert_rows!(
                "DO UPDATE SET state = excluded.state, holder = excluded.holder, wake_ms = excluded.wake_ms,
                    free_ms = excluded.free_ms, closed_ms = excluded.closed_ms, body = excluded.body"
            );
            let rows = self.rows(changed.into_iter().map(|id| &dispatches[id]));
            sqlx::query(self.sql.dialect(update))
                .bind(rows)
                .bind(self.fleet.id().as_str())
                .execute(&mut *transaction)
                .await?;
        }
        let profiles = touched.iter().filter_map(|rider| profiles.remove(rider)).collect();
        self.commit(transaction, profiles, &changes).await?;
        Ok(verdicts)
    }

    async fn lock(&self, transaction: &mut Transaction, ids: Vec<&OrderId>) -> Result<BTreeMap<OrderId, Dispatch>> {
        if ids.is_empty() {
            return Ok(BTreeMap::new());
        }
        let select =
            "SELECT body FROM dispatches WHERE fleet = $2 AND order_id {in list} ORDER BY order_id {for update}";
        let select = sqlx::query_scalar(self.sql.dialect(select)).bind(json(&ids)).bind(self.fleet.id().as_str());
        let dispatches = decode(&select.fetch_all(&mut **transaction).await?)?;
        Ok(dispatches.into_iter().map(|dispatch| (dispatch.order_id.clone(), dispatch)).collect())
    }

    fn rows<'a>(&self, dispatches: impl Iterator<Item = &'a Dispatch>) -> String {
        let settings = self.fleet.settings();
        let rows = dispatches.map(|dispatch| {
            let closed_at = Some(dispatch.updated_at).filter(|_| !dispatch.state.is_open());
            let [created, wake, free, closed] =
                [Some(dispatch.created_at), dispatch.wake_at(&settings), dispatch.rider_free_at(&settings), closed_at]
                    .map(|time| time.map(jiff::Timestamp::as_millisecond));
            (&dispatch.order_id, dispatch.state, dispatch.holder(), created, wake, free, closed, json(dispatch))
        });
        json(&rows.collect::<Vec<_>>())
    }

    /// `changes` are each dispatch before and after. Returns once Redis has them, and any that a retry repeats.
    async fn commit(
        &self,
        mut transaction: Transaction,
        mut profiles: Vec<Profile>,
        changes: &[(Option<Dispatch>, Dispatch)],
    ) -> Result<()> {
        let steps = changes
            .iter()
            .filter(|(before, after)| before.as_ref().is_none_or(|before| before.version < after.version));
        let events = steps.clone().map(|(before, after)| event(before.as_ref().and_then(Dispatch::holder), after));
        let events: Vec<_> = events.collect();
        self.fleet.profiles.save(&mut transaction, &mut profiles, self.fleet.now().as_millisecond()).await?;
        self.fleet.relay.queue(&mut transaction, &profiles, &events).await?;
        transaction.commit().await?;
        for (before, after) in steps {
            metrics::counter!("nearhand_dispatch_changes_total", "state" => after.state.name()).increment(1);
            if let Some(before) =
                before.as_ref().filter(|before| before.state == State::Searching && after.holder().is_some())
            {
                let since = before.order.ready_at.map_or(before.updated_at, |ready_at| ready_at.max(before.updated_at));
                metrics::histogram!("nearhand_dispatch_wait_seconds")
                    .record(after.updated_at.duration_since(since).as_secs_f64().max(0.0));
            }
        }
        self.fleet.relay.flush().await
    }
}

fn can_take(profile: &Profile, Dispatch { order, .. }: &Dispatch, seen_ms: i64) -> bool {
    profile.status() == Status::Available
        && profile.exists(seen_ms)
        && profile.traits.satisfy(order.vehicle.as_ref(), &order.tags)
}

fn event(held_by: Option<&RiderId>, dispatch: &Dispatch) -> Draft {
    let Dispatch { order_id, version, rider_id, order, .. } = dispatch;
    let mut data = json!({ "order_id": order_id, "version": version });
    if let Some(rider_id) = rider_id {
        data["rider_id"] = json!(rider_id);
    } else if let Some(pass) = held_by.and_then(|rider| dispatch.pass_by(rider)) {
        data["previous_rider_id"] = json!(pass.rider_id);
        data["reason"] = json!(pass.reason);
    }
    // Enough for a phone to show a new offer without asking for more.
    if held_by.is_none() && rider_id.is_some() {
        data["offer_expires_at"] = json!(dispatch.offer_expires_at);
        data["pickup"] = json!(order.pickup);
        data["dropoff"] = json!(order.dropoff);
    }
    Draft {
        kind: EventKind::OrderState(dispatch.state).to_string(),
        at_ms: dispatch.updated_at.as_millisecond(),
        data: json(&data),
    }
}
