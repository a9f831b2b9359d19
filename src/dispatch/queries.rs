//! Reading dispatches, and forgetting old ones.

use jiff::Timestamp;

use super::{Dispatch, Dispatcher, Dispatchers, State};
use crate::{
    fleet::Fleets,
    ids::{FleetId, OrderId},
    store::{Error, Result},
};

/// A place in a list of dispatches: when one was created, in milliseconds, and its id.
pub type ListKey = (i64, String);

const DELETED_AT_ONCE: u64 = 1_000;

pub(super) fn decode(bodies: &[String]) -> Result<Vec<Dispatch>> {
    bodies.iter().map(|body| serde_json::from_str(body).map_err(Error::malformed)).collect()
}

impl Dispatch {
    pub fn list_key(&self) -> ListKey {
        (self.created_at.as_millisecond(), self.order_id.to_string())
    }
}

impl Dispatcher {
    fn fleet_id(&self) -> &str {
        self.ledger.fleet.id().as_str()
    }

    pub async fn get(&self, id: &OrderId) -> Result<Option<Dispatch>> {
        let select = sqlx::query_scalar("SELECT body FROM dispatches WHERE fleet = $1 AND order_id = $2");
        Ok(decode(&select.bind(self.fleet_id()).bind(id.as_str()).fetch_all(self.ledger.sql.pool()).await?)?.pop())
    }

    /// Oldest first. It is one statement, so a dispatch that changes state meanwhile is listed once.
    pub async fn list(&self, states: &[State], (created_ms, id): &ListKey, limit: usize) -> Result<Vec<Dispatch>> {
        // A branch per state, so that each reads one page of the index and no more.
        let branches = states.iter().map(|state| {
            format!(
                "SELECT * FROM (SELECT created_ms, order_id, body FROM dispatches WHERE fleet = $1 AND state = '{0}'
                AND (created_ms, order_id) > ($2, $3) ORDER BY created_ms, order_id LIMIT $4) AS {0}",
                state.name()
            )
        });
        let all = branches.collect::<Vec<_>>().join(" UNION ALL ");
        let select = format!("SELECT body FROM ({all}) AS listed ORDER BY created_ms, order_id LIMIT $4");
        let select = sqlx::query_scalar(sqlx::AssertSqlSafe(select)).bind(self.fleet_id()).bind(created_ms).bind(id);
        decode(&select.bind(limit as i64).fetch_all(self.ledger.sql.pool()).await?)
    }

    pub async fn count(&self, state: State) -> Result<i64> {
        let select = sqlx::query_scalar("SELECT COUNT(*) FROM dispatches WHERE fleet = $1 AND state = $2");
        Ok(select.bind(self.fleet_id()).bind(state.name()).fetch_one(self.ledger.sql.pool()).await?)
    }

    /// Has the matcher look at the orders that are for later, whose time to wake was worked out from other settings.
    pub async fn rouse(&self) -> Result<()> {
        let update =
            sqlx::query("UPDATE dispatches SET wake_ms = 0 WHERE fleet = $1 AND state = 'searching' AND wake_ms > $2");
        self.ledger
            .sql
            .write(update.bind(self.fleet_id()).bind(self.ledger.fleet.now().as_millisecond()))
            .await
            .map(drop)
    }

    /// Those that need a rider or have run out of time, oldest first.
    pub(super) async fn awake(
        &self,
        now: Timestamp,
        (created_ms, id): &ListKey,
        limit: usize,
    ) -> Result<Vec<Dispatch>> {
        let select =
            "SELECT body FROM dispatches WHERE fleet = $1 AND wake_ms <= $2 AND (created_ms, order_id) > ($3, $4)
            ORDER BY created_ms, order_id LIMIT $5";
        let select =
            sqlx::query_scalar(select).bind(self.fleet_id()).bind(now.as_millisecond()).bind(created_ms).bind(id);
        decode(&select.bind(limit as i64).fetch_all(self.ledger.sql.pool()).await?)
    }

    /// Those whose rider is expected to be free, and available, between two times. Soonest first, with its traits.
    pub(super) async fn finishing(&self, [from, to]: [Timestamp; 2], limit: usize) -> Result<Vec<(Dispatch, String)>> {
        let select = "SELECT body, traits FROM dispatches
            CROSS JOIN riders WHERE riders.fleet = $1 AND riders.id = holder AND status = 'available'
            AND dispatches.fleet = $1 AND free_ms BETWEEN $2 AND $3 ORDER BY free_ms LIMIT $4";
        let select = sqlx::query_as(select).bind(self.fleet_id()).bind(from.as_millisecond()).bind(to.as_millisecond());
        let rows: Vec<(String, String)> = select.bind(limit as i64).fetch_all(self.ledger.sql.pool()).await?;
        let (bodies, traits): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        Ok(decode(&bodies)?.into_iter().zip(traits).collect())
    }
}

impl Dispatchers {
    /// The fleets whose matcher has work to do.
    pub async fn due(&self, fleets: &Fleets) -> Result<Vec<FleetId>> {
        // Each shard has a clock of its own. A matcher that is started early by another's finds nothing to do.
        let latest = fleets.all().iter().map(|fleet| fleet.now()).max().unwrap_or_default();
        let select = sqlx::query_as("SELECT fleet, COUNT(*) FROM dispatches WHERE wake_ms <= $1 GROUP BY fleet");
        let rows: Vec<(String, i64)> = select.bind(latest.as_millisecond()).fetch_all(self.sql.pool()).await?;
        metrics::gauge!("nearhand_dispatches_waiting").set(rows.iter().map(|(_, count)| count).sum::<i64>() as f64);
        rows.iter().map(|(fleet, _)| fleet.parse().map_err(Error::malformed)).collect()
    }

    pub async fn delete_old(&self) -> Result<()> {
        let before_ms = Timestamp::now().as_millisecond().saturating_sub(self.keep_closed_for.as_millis() as i64);
        let delete = "DELETE FROM dispatches
            WHERE (fleet, order_id) IN (SELECT fleet, order_id FROM dispatches WHERE closed_ms < $1 LIMIT $2)";
        while self.sql.write(sqlx::query(delete).bind(before_ms).bind(DELETED_AT_ONCE as i64)).await? == DELETED_AT_ONCE
        {
        }
        Ok(())
    }
}
