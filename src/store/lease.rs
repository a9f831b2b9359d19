//! A lock in Redis that frees itself if its holder dies.

use std::time::Duration;

use super::{Error, Redis, Result, script};

script!(EXTEND, "allow-oom", "lease.lua");

/// Each pause is a random part of this. Waiters who tried in step would take turns only once a pause.
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub struct Lease {
    redis: Redis,
    key: String,
    token: String,
    ttl: Duration,
}

impl Lease {
    /// `None` if someone else holds it.
    pub async fn acquire(redis: &Redis, key: String, ttl: Duration) -> Result<Option<Self>> {
        let token = format!("{:032x}", rand::random::<u128>());
        let mut set = redis::cmd("SET");
        // `GET` lets a command that was sent twice recognise its own token.
        set.arg(&key).arg(&token).arg("NX").arg("PX").arg(ttl.as_millis() as u64).arg("GET");
        let holder: Option<String> = redis.query(&set).await?;
        Ok(holder.is_none_or(|holder| holder == token).then(|| Self { redis: redis.clone(), key, token, ttl }))
    }

    /// Waits for as long as someone else holds it.
    pub async fn wait_for(redis: &Redis, key: String, ttl: Duration) -> Result<Self> {
        loop {
            match Self::acquire(redis, key.clone(), ttl).await? {
                Some(lease) => return Ok(lease),
                None => tokio::time::sleep(LONGEST_PAUSE.mul_f64(rand::random())).await,
            }
        }
    }

    /// Keeps the lease while `work` runs, and then releases it. If it is lost first, someone else may have it, so the
    /// work is dropped where it stands and fails with [`Error::LeaseLost`].
    pub async fn hold_during<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = self.keep(|| ()) => return Err(Error::LeaseLost),
        };
        let released = self.release().await;
        outcome.and_then(|done| released.map(|()| done))
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Extends the lease every third of its life, calling `extended` each time, and resolves once it is lost. This is
    /// for work that checks the token as it writes, and so may go on regardless. All else uses [`Self::hold_during`].
    pub async fn keep(&self, extended: impl Fn()) {
        loop {
            tokio::time::sleep(self.ttl / 3).await;
            match self.set_time_left(self.ttl).await {
                Ok(true) => extended(),
                _ => return,
            }
        }
    }

    pub async fn release(self) -> Result<()> {
        self.set_time_left(Duration::ZERO).await.map(drop)
    }

    async fn set_time_left(&self, time: Duration) -> Result<bool> {
        let mut call = EXTEND.call(std::slice::from_ref(&self.key));
        self.redis.run(&EXTEND, call.arg(&self.token).arg(time.as_millis() as u64)).await
    }
}
