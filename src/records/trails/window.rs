//! A span of time. No I/O.

use jiff::Timestamp;

/// Milliseconds since 1970, with both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub from_ms: i64,
    pub until_ms: i64,
}

impl Window {
    /// From `since` up to but not including `until`, as a request means them.
    pub fn between(since: Option<Timestamp>, until: Option<Timestamp>) -> Self {
        let rounded_up_ms = |time: Timestamp| (time.as_nanosecond() + 999_999).div_euclid(1_000_000) as i64;
        Self {
            from_ms: rounded_up_ms(since.unwrap_or(Timestamp::MIN)),
            until_ms: rounded_up_ms(until.unwrap_or(Timestamp::MAX)) - 1,
        }
    }

    pub(super) fn contains(self, at_ms: i64) -> bool {
        (self.from_ms..=self.until_ms).contains(&at_ms)
    }

    pub(super) fn length_ms(self) -> i64 {
        self.until_ms - self.from_ms
    }

    /// The parts that none of `others` covers. Each shares its ends with what was cut out.
    pub(super) fn without(self, mut others: Vec<Self>) -> Vec<Self> {
        others.retain(|other| other.length_ms() > 0);
        others.sort_by_key(|other| other.from_ms);
        let (mut parts, mut from_ms) = (Vec::new(), self.from_ms);
        for other in others {
            parts.push(Self { from_ms, until_ms: other.from_ms.min(self.until_ms) });
            from_ms = from_ms.max(other.until_ms);
        }
        parts.push(Self { from_ms, until_ms: self.until_ms });
        parts.retain(|part| part.from_ms < part.until_ms);
        parts
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn what_each_window_adds_to_those_before_it_sums_to_their_union(
            spans in prop::collection::vec((0_i64..50, 0_i64..20), 0..8),
        ) {
            let windows: Vec<_> = spans.iter().map(|&(from_ms, length)| Window { from_ms, until_ms: from_ms + length }).collect();
            let parts = windows.iter().enumerate().flat_map(|(index, window)| window.without(windows[..index].to_vec()));
            let covered = (0..70).filter(|&ms| windows.iter().any(|window| window.contains(ms) && window.contains(ms + 1)));
            prop_assert_eq!(parts.map(Window::length_ms).sum::<i64>(), covered.count() as i64);
        }
    }
}
