//! Redis's clock, as known without asking it.
//!
//! It gives two times. *Now* follows Redis wherever it steps, since phones, tokens and users speak of the true time.
//! *Steady* time is for trails and stints, which must not live the same minutes twice. It is equal to now until Redis
//! steps back. It then carries on from where it was, and runs a little slow until now has caught up.

use std::{
    sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed},
    time::Instant,
};

use jiff::Timestamp;

/// Steady time gives up its lead by one part in so many.
const CATCH_UP_RATIO: i64 = 100;
/// A smaller change is only a better estimate.
const SMALLEST_STEP_US: i64 = 250_000;
/// A longer lead would put records on the wrong day for weeks, so steady time then steps back too.
const LONGEST_LEAD_US: i64 = 2 * 3_600_000_000;

/// Follows the clock of one Redis, in microseconds since 1970, so that every instance stamps fixes alike.
#[derive(Debug)]
pub struct RedisClock {
    origin: Instant,
    /// What Redis's clock read at `origin`.
    origin_us: AtomicI64,
    has_heard_redis: AtomicBool,
    /// How long after `origin` steady time ceases to lead.
    caught_up_us: AtomicI64,
}

impl Default for RedisClock {
    fn default() -> Self {
        Self::reading(Timestamp::now().as_microsecond(), Instant::now())
    }
}

impl RedisClock {
    /// A clock that reads as `other` does, until it has heard from its own Redis.
    pub fn starting_from(other: &Self) -> Self {
        Self::reading(other.origin_us.load(Relaxed), other.origin)
    }

    fn reading(origin_us: i64, origin: Instant) -> Self {
        Self { origin, origin_us: origin_us.into(), has_heard_redis: false.into(), caught_up_us: 0.into() }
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
        let forward_us = (earliest - self.origin_us.fetch_max(earliest, Relaxed)).max(0);
        let back_us = (self.origin_us.fetch_min(latest, Relaxed) - latest).max(0);
        // The first answer shows only how the host's clock differs.
        if self.has_heard_redis.swap(true, Relaxed) && forward_us.max(back_us) >= SMALLEST_STEP_US {
            self.change_lead(|lead_us| lead_us + back_us - forward_us);
        }
    }

    /// The steady time of a moment that has passed.
    pub fn steady_ms(&self, at_ms: i64) -> i64 {
        match self.lead_ms() {
            0 => at_ms,
            // A time that is in the future was read before the step.
            lead_ms => at_ms.min(self.now_us() / 1000) + lead_ms,
        }
    }

    pub fn steady_now_ms(&self) -> i64 {
        self.now_us() / 1000 + self.lead_ms()
    }

    /// When steady time will cease to lead, which may have passed. `None` if it never has led.
    pub fn caught_up_at_ms(&self) -> Option<i64> {
        let caught_up_us = self.caught_up_us.load(Relaxed);
        (caught_up_us != 0).then(|| (self.origin_us.load(Relaxed) + caught_up_us) / 1000)
    }

    /// Takes up steady time where other instances have it, and no earlier than the latest that was recorded.
    pub fn resume(&self, caught_up_at_ms: i64, recorded_ms: i64) {
        let now_ms = self.now_us() / 1000;
        let resumed_us = ((caught_up_at_ms - now_ms) / CATCH_UP_RATIO).max(recorded_ms - now_ms).saturating_mul(1000);
        if resumed_us >= SMALLEST_STEP_US {
            self.change_lead(|lead_us| lead_us.max(resumed_us));
        }
    }

    /// How far steady time is ahead of now.
    pub fn lead_ms(&self) -> i64 {
        match self.caught_up_us.load(Relaxed) {
            0 => 0,
            caught_up_us => lead_us(caught_up_us, self.since_origin_us(Instant::now())) / 1000,
        }
    }

    fn change_lead(&self, change: impl Fn(i64) -> i64) {
        let elapsed_us = self.since_origin_us(Instant::now());
        let changed = |caught_up_us| {
            let new_lead_us = change(lead_us(caught_up_us, elapsed_us));
            let is_kept = (0..=LONGEST_LEAD_US).contains(&new_lead_us);
            Some(elapsed_us + if is_kept { new_lead_us * CATCH_UP_RATIO } else { 0 })
        };
        _ = self.caught_up_us.fetch_update(Relaxed, Relaxed, changed);
    }

    fn since_origin_us(&self, instant: Instant) -> i64 {
        instant.saturating_duration_since(self.origin).as_micros() as i64
    }
}

fn lead_us(caught_up_us: i64, elapsed_us: i64) -> i64 {
    (caught_up_us - elapsed_us).max(0) / CATCH_UP_RATIO
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steady time's lead in whole minutes, after Redis has stepped by so many.
    fn step(clock: &RedisClock, minutes: i64) -> i64 {
        clock.observe(Instant::now(), clock.now_us() + minutes * 60_000_000);
        (clock.lead_ms() + 30_000) / 60_000
    }

    #[test]
    fn steady_time_leads_by_the_steps_back_that_have_not_been_undone() {
        let clock = RedisClock::default();
        let leads = [-30, -10, -50, 20, 100, -5, -600].map(|minutes| step(&clock, minutes));
        assert_eq!(leads, [0, 10, 60, 40, 0, 5, 0]);
    }

    #[test]
    fn a_lead_is_given_up_at_a_hundredth_of_the_time_that_passes() {
        assert_eq!([0, 400, 1_000, 5_000].map(|elapsed_us| lead_us(1_000, elapsed_us)), [10, 6, 0, 0]);
    }

    #[test]
    fn another_instance_resumes_from_the_saved_lead_or_from_the_latest_record() {
        let first = RedisClock::default();
        step(&first, 0);
        step(&first, -10);
        for (caught_up_at_ms, recorded_ms) in [(first.caught_up_at_ms().unwrap(), 0), (0, first.steady_now_ms())] {
            let second = RedisClock::starting_from(&first);
            second.resume(caught_up_at_ms, recorded_ms);
            assert_eq!(step(&second, 0), 10);
        }
    }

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
