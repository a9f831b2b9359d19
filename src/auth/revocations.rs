//! Revoked tokens. SQL holds them and each instance follows it, so they need no Redis and no round trip.
//!
//! A revocation refuses a subject's tokens that were issued up to some time on the shared clock. Most libraries write
//! `iat` in whole seconds, so that time is the end of a second, and [`Revocations::revoke`] returns once it has passed.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};

use super::{Identity, InvalidToken, Lifetime, Subject, Token};
use crate::{
    ids::{FleetId, RiderId},
    store::{Error, RedisClock, Result, Sql, Transaction, report_unreadable},
};

/// How far two instances' readings of the shared clock may differ.
const CLOCK_ERROR_MS: i64 = 50;
/// A revocation reaches further ahead only for an issuer whose clock is ahead, and this takes that clock past it.
const MAX_WAIT_MS: i64 = 2000;

pub struct Revocations {
    sql: Sql,
    clock: Arc<RedisClock>,
    /// For each subject, the issue time up to which its tokens are refused.
    until_ms: RwLock<HashMap<Subject, i64>>,
    /// The latest of those times for any erased rider. A newer token needs no digest worked out.
    erased_until_ms: AtomicI64,
    /// For each subject, the last token that this instance admitted before its own issue time.
    postdated: Mutex<HashMap<Subject, Postdated>>,
    /// The highest version loaded. Locked during a refresh.
    version: tokio::sync::Mutex<i64>,
}

/// A token from an issuer whose clock is ahead. It looks newer than a revocation that came after it.
#[derive(Clone, Copy)]
struct Postdated {
    issued_ms: i64,
    first_used_ms: i64,
}

impl Revocations {
    pub fn new(sql: Sql, clock: Arc<RedisClock>) -> Self {
        Self {
            sql,
            clock,
            until_ms: RwLock::default(),
            erased_until_ms: AtomicI64::new(i64::MIN),
            postdated: Mutex::default(),
            version: 0.into(),
        }
    }

    /// Whether a verified token holds at this moment.
    pub fn admit(&self, token: &Token) -> Result<(), InvalidToken> {
        let now_ms = self.now_ms();
        token.check_time(now_ms)?;
        let Some(subject) = Subject::of(&token.identity) else { return Ok(()) };
        let refuses = |subject: &Subject| self.until_ms(subject).is_some_and(|until_ms| token.issued_ms <= until_ms);
        let may_be_erased = token.issued_ms <= self.erased_until_ms.load(SeqCst);
        if refuses(&subject) || (may_be_erased && subject.anonymized().as_ref().is_some_and(refuses)) {
            return Err(InvalidToken::Revoked);
        }
        if token.issued_ms > now_ms {
            self.note_postdated(subject, Postdated { issued_ms: token.issued_ms, first_used_ms: now_ms });
        }
        Ok(())
    }

    /// The same, for a rider's token of which only the lifetime has been kept.
    pub fn admits_rider(&self, fleet: &FleetId, id: &RiderId, Lifetime { issued_ms, expires_ms }: Lifetime) -> bool {
        let identity = Identity::Rider { fleet: fleet.clone(), id: id.clone() };
        self.admit(&Token { identity, issued_ms, not_before_ms: 0, expires_ms }).is_ok()
    }

    /// The time to put in a new token: now, but after any revocation.
    pub async fn issue_time(&self, subject: &Subject) -> Result<Timestamp> {
        self.refresh().await?;
        Timestamp::from_millisecond(self.next_issue_ms(subject)).map_err(Error::malformed)
    }

    fn next_issue_ms(&self, subject: &Subject) -> i64 {
        let erased_until_ms = subject.anonymized().and_then(|erased| self.until_ms(&erased));
        let after_ms = self.until_ms(subject).max(erased_until_ms).map_or(0, |until_ms| until_ms + 1);
        self.now_ms().max(after_ms)
    }

    /// Whether a rider with this id has ever been erased.
    pub fn was_erased(&self, rider: &Subject) -> bool {
        rider.anonymized().is_some_and(|erased| self.until_ms(&erased).is_some())
    }

    /// Revokes every token issued to a subject so far. One that is issued after this returns will work.
    pub async fn revoke(&self, subject: &Subject) -> Result<()> {
        self.revoke_for_good(subject).await?;
        self.take_effect(subject).await
    }

    /// The same for a subject that is to get no new token, so it does not wait until one would work.
    pub async fn revoke_for_good(&self, subject: &Subject) -> Result<()> {
        self.refresh().await?;
        let mut transaction = self.sql.begin().await?;
        self.revoke_in(&mut transaction, subject).await?;
        transaction.commit().await?;
        self.refresh().await
    }

    /// Makes a revocation part of another change, so that both happen or neither. Call [`Self::refresh`] before the
    /// transaction begins, since that may write, and [`Self::take_effect`] once it has committed.
    pub async fn revoke_in(&self, transaction: &mut Transaction, subject: &Subject) -> Result<()> {
        let until_ms = self.next_issue_ms(subject).max(end_of_second(self.now_ms() + CLOCK_ERROR_MS));
        store_in(transaction, subject, until_ms).await
    }

    /// Returns once this instance refuses a revoked subject's tokens, and a new one would work.
    pub async fn take_effect(&self, subject: &Subject) -> Result<()> {
        self.refresh().await?;
        let reaches_ms = self.until_ms(subject).unwrap_or_default();
        let wait_ms = (end_of_second(reaches_ms) + 1 - self.now_ms()).clamp(0, MAX_WAIT_MS) + CLOCK_ERROR_MS;
        tokio::time::sleep(Duration::from_millis(wait_ms as u64)).await;
        Ok(())
    }

    /// Takes the id of a rider who has just been revoked out of SQL. Its tokens are still refused.
    pub async fn anonymize(&self, rider: &Subject) -> Result<()> {
        self.refresh().await?;
        let Some((erased, until_ms)) = rider.anonymized().zip(self.until_ms(rider)) else { return Ok(()) };
        self.store(&erased, until_ms).await?;
        let (group, member) = rider.columns();
        let delete = sqlx::query("DELETE FROM revocations WHERE fleet = $1 AND rider_id = $2 AND until_ms <= $3");
        self.sql.write(delete.bind(group).bind(&*member).bind(until_ms)).await.map(drop)
    }

    /// Loads the revocations made since the last call, and extends any that misses a token that was in use before it.
    pub async fn refresh(&self) -> Result<()> {
        let mut version = self.version.lock().await;
        let select = "SELECT fleet, rider_id, version, until_ms FROM revocations WHERE version > $1 ORDER BY version";
        let rows: Vec<(String, String, i64, i64)> =
            sqlx::query_as(select).bind(*version).fetch_all(self.sql.pool()).await?;
        for (group, member, row_version, until_ms) in rows {
            let subject = Subject::from_columns(&group, &member);
            if subject.is_none() {
                report_unreadable(
                    "revocations",
                    &row_version.to_string(),
                    &Error::malformed("whose tokens it revokes"),
                );
            }
            if let Some(subject) = subject {
                self.apply(&subject, until_ms);
                if let Some(issued_ms) = self.missed_token(&subject, until_ms) {
                    self.apply(&subject, issued_ms);
                    self.store(&subject, issued_ms).await?;
                }
            }
            *version = row_version;
        }
        // Every revocation from now on reaches past these.
        let now_ms = self.now_ms();
        self.postdated.lock().retain(|_, token| token.issued_ms + 1000 > now_ms);
        Ok(())
    }

    async fn store(&self, subject: &Subject, until_ms: i64) -> Result<()> {
        let mut transaction = self.sql.begin().await?;
        store_in(&mut transaction, subject, until_ms).await?;
        transaction.commit().await
    }

    fn apply(&self, subject: &Subject, until_ms: i64) {
        let mut known = self.until_ms.write();
        let known_ms = known.entry(subject.clone()).or_default();
        *known_ms = until_ms.max(*known_ms);
        if matches!(subject, Subject::ErasedRider { .. }) {
            self.erased_until_ms.fetch_max(until_ms, SeqCst);
        }
    }

    fn note_postdated(&self, subject: Subject, token: Postdated) {
        let mut postdated = self.postdated.lock();
        let known = postdated.entry(subject).or_insert(token);
        if token.issued_ms > known.issued_ms {
            *known = token;
        }
    }

    /// The issue time of a token that was in use before a revocation, and is dated after it.
    fn missed_token(&self, subject: &Subject, until_ms: i64) -> Option<i64> {
        let token = self.postdated.lock().get(subject).copied()?;
        (token.first_used_ms <= until_ms && token.issued_ms > until_ms).then_some(token.issued_ms)
    }

    fn until_ms(&self, subject: &Subject) -> Option<i64> {
        let known = self.until_ms.read();
        known.get(subject).max(subject.groups().filter_map(|group| known.get(&group)).max()).copied()
    }

    fn now_ms(&self) -> i64 {
        self.clock.now_us() / 1000
    }
}

/// A revocation never moves back, in whatever order two are committed.
async fn store_in(transaction: &mut Transaction, subject: &Subject, until_ms: i64) -> Result<()> {
    let upsert = "INSERT INTO revocations (fleet, rider_id, version, until_ms) VALUES ($1, $2, $3, $4)
                  ON CONFLICT (fleet, rider_id) DO UPDATE SET version = excluded.version, until_ms = excluded.until_ms
                  WHERE excluded.until_ms > revocations.until_ms";
    let (group, member) = subject.columns();
    let version = transaction.next("revocations").await?;
    sqlx::query(upsert).bind(group).bind(&*member).bind(version).bind(until_ms).execute(&mut **transaction).await?;
    Ok(())
}

fn end_of_second(time_ms: i64) -> i64 {
    time_ms - time_ms % 1000 + 999
}
