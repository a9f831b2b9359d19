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
    /// When steady time ceases to lead, or 0 if it never has led.
    caught_up_us: AtomicI64,
    /// Its lead just after the last step.
    longest_lead_us: AtomicI64,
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
        Self {
            origin,
            origin_us: origin_us.into(),
            has_heard_redis: false.into(),
            caught_up_us: 0.into(),
            longest_lead_us: 0.into(),
        }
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
            let lead_before_us = self.lead_us_at(self.now_us() + back_us - forward_us);
            self.set_lead(lead_before_us + back_us - forward_us);
        }
    }

    /// The steady time of a moment that has passed. It is the same whenever it is asked for, so that a fix which reaches
    /// a trail twice is known for a repeat.
    pub fn steady_ms(&self, at_ms: i64) -> i64 {
        if self.lead_ms() == 0 {
            return at_ms;
        }
        // A time that is in the future was read before the step.
        let at_ms = at_ms.min(self.now_us() / 1000);
        at_ms + self.lead_us_at(at_ms.saturating_mul(1000)) / 1000
    }

    pub fn steady_now_ms(&self) -> i64 {
        self.now_us() / 1000 + self.lead_ms()
    }

    /// When steady time will cease to lead, which may have passed. `None` if it never has led.
    pub fn caught_up_at_ms(&self) -> Option<i64> {
        let caught_up_us = self.caught_up_us.load(Relaxed);
        (caught_up_us != 0).then_some(caught_up_us / 1000)
    }

    /// Takes up steady time where other instances have it, and no earlier than the latest that was recorded.
    pub fn resume(&self, caught_up_at_ms: i64, recorded_ms: i64) {
        let now_ms = self.now_us() / 1000;
        let resumed_us = ((caught_up_at_ms - now_ms) / CATCH_UP_RATIO).max(recorded_ms - now_ms).saturating_mul(1000);
        if resumed_us >= SMALLEST_STEP_US {
            self.set_lead(resumed_us.max(self.lead_us_at(self.now_us())));
        }
    }

    /// How far steady time is ahead of now.
    pub fn lead_ms(&self) -> i64 {
        match self.caught_up_us.load(Relaxed) {
            0 => 0,
            _ => self.lead_us_at(self.now_us()) / 1000,
        }
    }

    fn lead_us_at(&self, at_us: i64) -> i64 {
        lead_us(self.caught_up_us.load(Relaxed), at_us).min(self.longest_lead_us.load(Relaxed))
    }

    fn set_lead(&self, lead_us: i64) {
        let lead_us = if (0..=LONGEST_LEAD_US).contains(&lead_us) { lead_us } else { 0 };
        self.longest_lead_us.store(lead_us, Relaxed);
        self.caught_up_us.store(self.now_us() + lead_us * CATCH_UP_RATIO, Relaxed);
    }

    fn since_origin_us(&self, instant: Instant) -> i64 {
        instant.saturating_duration_since(self.origin).as_micros() as i64
    }
}

fn lead_us(caught_up_us: i64, at_us: i64) -> i64 {
    caught_up_us.saturating_sub(at_us).max(0) / CATCH_UP_RATIO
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
    fn a_moment_keeps_its_steady_time_as_the_lead_shrinks() {
        let clock = RedisClock::default();
        step(&clock, 0);
        step(&clock, -10);
        let (at_ms, lead_ms) = (clock.now().as_millisecond(), clock.lead_ms());
        let steady_ms = clock.steady_ms(at_ms);
        while clock.lead_ms() > lead_ms - 2 {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        assert_eq!(clock.steady_ms(at_ms), steady_ms);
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
