//! What is stored for a key, and for how long. No I/O.

use std::time::Duration;

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Loaded;

const SHORTEST_LIFE: Duration = Duration::from_secs(1);
const LONGEST_LIFE: Duration = Duration::from_hours(1);
/// Entries filled together then do not expire together.
const JITTER: f64 = 0.1;

/// Stored in Redis as this JSON. Its hard expiry is the key's TTL.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    /// `None` is "not found".
    #[serde(deserialize_with = "Option::deserialize")]
    pub value: Option<Box<RawValue>>,
    /// The origin's version when the load began.
    pub(super) version: i64,
    /// How long the load took.
    pub(super) delta_ms: f64,
    pub soft_expiry_ms: i64,
}

impl Entry {
    /// The entry, and the TTL of its key.
    pub(super) fn new(loaded: Loaded, took: Duration, now_ms: i64, random: &mut impl Rng) -> (Self, Duration) {
        let Loaded { value, version, fresh_for, stale_for } = loaded;
        let jittered = fresh_for.mul_f64(random.random_range(1.0 - JITTER..=1.0 + JITTER));
        let fresh_for = jittered.clamp(SHORTEST_LIFE, LONGEST_LIFE);
        let soft_expiry_ms = now_ms + fresh_for.as_millis() as i64;
        let delta_ms = took.as_micros() as f64 / 1000.0;
        (Self { value, version, delta_ms, soft_expiry_ms }, fresh_for + stale_for.min(LONGEST_LIFE))
    }

    /// Negative once it is stale.
    pub fn fresh_for_ms(&self) -> i64 {
        self.soft_expiry_ms.saturating_sub(super::now_ms())
    }

    /// Probabilistic early recomputation (Vattani, Chierichetti and Lowenstein's `XFetch`): the slower the load and
    /// the nearer the expiry, the likelier that this read is the one to refresh. `chance` is in (0, 1].
    pub(super) fn is_due(&self, now_ms: i64, beta: f64, chance: f64) -> bool {
        now_ms as f64 - self.delta_ms * beta * chance.ln() >= self.soft_expiry_ms as f64
    }

    pub(super) fn text(&self) -> Option<&str> {
        self.value.as_deref().map(RawValue::get)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, proptest};
    use rand::{SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn the_chance_of_an_early_refresh_follows_the_formula() {
        let entry = Entry { value: None, version: 0, delta_ms: 200.0, soft_expiry_ms: 10_000 };
        let share = |left_ms: i64| {
            let chances = (1..=100_000).map(|step| f64::from(step) / 1e5);
            chances.filter(|&chance| entry.is_due(10_000 - left_ms, 1.0, chance)).count()
        };
        assert_eq!([share(1000), share(200), share(0)], [673, 36_787, 100_000]);
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn every_entry_gets_a_bounded_life(fresh_s in 0_u64..10_000, stale_s in 0_u64..10_000, seed in any::<u64>()) {
            let [fresh_for, stale_for] = [fresh_s, stale_s].map(Duration::from_secs);
            let loaded = Loaded { value: None, version: 0, fresh_for, stale_for };
            let (entry, ttl) = Entry::new(loaded, Duration::ZERO, 0, &mut StdRng::seed_from_u64(seed));
            let fresh = (fresh_s * 900).clamp(1000, 3_600_000)..=(fresh_s * 1100).clamp(1000, 3_600_000);
            prop_assert!(fresh.contains(&(entry.soft_expiry_ms as u64)));
            prop_assert!((entry.soft_expiry_ms as u128..=7_200_000).contains(&ttl.as_millis()));
        }
    }
}
