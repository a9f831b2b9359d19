//! Redis's clock, as known without asking it.

use std::{
    sync::atomic::{AtomicI64, Ordering::Relaxed},
    time::Instant,
};

use jiff::Timestamp;

/// Follows the clock of one Redis, in microseconds since 1970, so that every instance stamps fixes alike.
#[derive(Debug)]
pub struct RedisClock {
    origin: Instant,
    /// What Redis's clock read at `origin`.
    origin_us: AtomicI64,
}

impl Default for RedisClock {
    fn default() -> Self {
        Self { origin: Instant::now(), origin_us: AtomicI64::new(Timestamp::now().as_microsecond()) }
    }
}

impl RedisClock {
    /// A clock that reads as `other` does, until it has heard from its own Redis.
    pub fn starting_from(other: &Self) -> Self {
        Self { origin: other.origin, origin_us: AtomicI64::new(other.origin_us.load(Relaxed)) }
    }

    /// To the millisecond, which is how times are stored.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_millisecond(self.now_us() / 1000).unwrap_or_default()
    }

    pub fn now_us(&self) -> i64 {
        self.origin_us.load(Relaxed) + self.since_origin_us(Instant::now())
    }

    /// Learns from a command sent at `sent` and just answered, during which Redis's `TIME` was `redis_us`.
    /// The estimate moves only as far as it must to agree, so a slow reply cannot make it worse.
    pub fn observe(&self, sent: Instant, redis_us: i64) {
        let earliest = redis_us - self.since_origin_us(Instant::now());
        let latest = redis_us - self.since_origin_us(sent);
        self.origin_us.fetch_max(earliest, Relaxed);
        self.origin_us.fetch_min(latest, Relaxed);
    }

    fn since_origin_us(&self, instant: Instant) -> i64 {
        instant.saturating_duration_since(self.origin).as_micros() as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_a_redis_whose_clock_is_an_hour_off_either_way() {
        for skew_us in [3_600_000_000, -3_600_000_000] {
            let clock = RedisClock::default();
            let sent = Instant::now();
            let redis_us = Timestamp::now().as_microsecond() + skew_us;
            clock.observe(sent, redis_us);
            let ahead_us = clock.now_us() - redis_us;
            assert!((0..=sent.elapsed().as_micros() as i64 + 1).contains(&ahead_us));
        }
    }
}
