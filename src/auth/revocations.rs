//! Revoked rider tokens. SQL holds them and each instance follows it, so they need no Redis and no round trip.

use std::{
    collections::HashMap,
    sync::{PoisonError, RwLock},
};

use jiff::Timestamp;
use tokio::sync::Mutex;

use super::{InvalidToken, Token};
use crate::{
    ids::{FleetId, RiderId},
    store::{Error, Result, Sql},
};

pub struct Revocations {
    sql: Sql,
    /// For each rider, the time up to which its tokens are refused.
    until_ms: RwLock<HashMap<FleetId, HashMap<RiderId, i64>>>,
    /// The highest version loaded. Locked during a refresh.
    version: Mutex<i64>,
}

impl Revocations {
    pub fn new(sql: Sql) -> Self {
        Self { sql, until_ms: RwLock::default(), version: Mutex::new(0) }
    }

    /// Whether a verified token holds at this moment.
    pub fn admit(&self, token: &Token) -> Result<(), InvalidToken> {
        token.check_time(Timestamp::now().as_millisecond())?;
        match token.identity.rider().and_then(|(fleet, rider)| self.until_ms(fleet, rider)) {
            Some(until_ms) if token.issued_ms <= until_ms => Err(InvalidToken::Revoked),
            _ => Ok(()),
        }
    }

    /// The time to put in a new token: now, but after any revocation, even one by a host with a faster clock.
    pub async fn issue_time(&self, fleet: &FleetId, rider: &RiderId) -> Result<Timestamp> {
        self.refresh().await?;
        let after_ms = self.until_ms(fleet, rider).map_or(0, |until_ms| until_ms + 1);
        Ok(Timestamp::now().max(Timestamp::from_millisecond(after_ms).map_err(Error::malformed)?))
    }

    /// Revokes every token issued to a rider so far.
    pub async fn revoke(&self, fleet: &FleetId, rider: &RiderId) -> Result<()> {
        let until_ms = self.issue_time(fleet, rider).await?.as_millisecond();
        let mut transaction = self.sql.begin().await?;
        let version = transaction.next("revocations").await?;
        let upsert = "INSERT INTO revocations (fleet, rider_id, version, until_ms) VALUES ($1, $2, $3, $4)
                      ON CONFLICT (fleet, rider_id) DO UPDATE SET version = excluded.version, until_ms = excluded.until_ms";
        let upsert = sqlx::query(upsert).bind(fleet.as_str()).bind(rider.as_str()).bind(version).bind(until_ms);
        upsert.execute(&mut *transaction).await?;
        transaction.commit().await?;
        self.refresh().await
    }

    /// Loads the revocations made since the last call.
    pub async fn refresh(&self) -> Result<()> {
        let mut version = self.version.lock().await;
        let select = "SELECT fleet, rider_id, version, until_ms FROM revocations WHERE version > $1 ORDER BY version";
        let rows: Vec<(String, String, i64, i64)> =
            sqlx::query_as(select).bind(*version).fetch_all(self.sql.pool()).await?;
        let mut known = self.until_ms.write().unwrap_or_else(PoisonError::into_inner);
        for (fleet, rider, row_version, until_ms) in rows {
            let riders = known.entry(fleet.parse().map_err(Error::malformed)?).or_default();
            riders.insert(rider.parse().map_err(Error::malformed)?, until_ms);
            *version = row_version;
        }
        Ok(())
    }

    fn until_ms(&self, fleet: &FleetId, rider: &RiderId) -> Option<i64> {
        self.until_ms.read().unwrap_or_else(PoisonError::into_inner).get(fleet)?.get(rider).copied()
    }
}
