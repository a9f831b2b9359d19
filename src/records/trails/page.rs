//! Cuts a page from a trail. No I/O.

use serde::{Deserialize, Serialize};

use crate::fleet::TrailFix;

/// Where a page begins.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct PageKey {
    pub(super) at_ms: i64,
    /// How many fixes of that millisecond earlier pages had.
    skip: usize,
    /// Carried along, so that only the first page reads the whole trail.
    pub(super) distance_m: i64,
}

pub struct TrailPage {
    /// Oldest first.
    pub fixes: Vec<TrailFix>,
    /// Of the whole trail.
    pub distance_m: i64,
    pub next: Option<PageKey>,
}

pub(super) struct Pager {
    start: Option<PageKey>,
    limit: usize,
    /// From the start of the first millisecond, up to one past the page.
    fixes: Vec<TrailFix>,
}

impl Pager {
    pub fn new(start: Option<PageKey>, limit: usize) -> Self {
        Self { start, limit, fixes: Vec::new() }
    }

    /// Takes the trail's next fixes.
    pub fn extend(&mut self, fixes: &[TrailFix]) {
        let from_ms = self.start.map_or(i64::MIN, |start| start.at_ms);
        let room = self.end().saturating_add(1) - self.fixes.len();
        self.fixes.extend(fixes.iter().skip_while(|fix| fix.at_ms < from_ms).take(room));
    }

    pub fn is_full(&self) -> bool {
        self.fixes.len() > self.end()
    }

    /// `distance_m` counts on a first page alone.
    pub fn finish(self, distance_m: i64) -> TrailPage {
        let distance_m = self.start.map_or(distance_m, |start| start.distance_m);
        let next = self.fixes.get(self.end()).map(|first| {
            let skip = self.fixes[..self.end()].iter().rev().take_while(|fix| fix.at_ms == first.at_ms).count();
            PageKey { at_ms: first.at_ms, skip, distance_m }
        });
        TrailPage { fixes: self.fixes.iter().skip(self.skip()).take(self.limit).copied().collect(), distance_m, next }
    }

    fn skip(&self) -> usize {
        self.start.map_or(0, |start| start.skip)
    }

    fn end(&self) -> usize {
        self.skip().saturating_add(self.limit)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn pages_hold_each_fix_once_even_within_a_millisecond(
            mut times in prop::collection::vec(0_i64..10, 0..40),
            limit in 1_usize..8,
        ) {
            times.sort_unstable();
            let trail: Vec<_> =
                times.iter().zip(0..).map(|(&at_ms, n)| TrailFix::exact(at_ms, [n, n])).collect();
            let (mut read, mut start) = (Vec::new(), None);
            loop {
                let mut pager = Pager::new(start, limit);
                trail.chunks(3).for_each(|fixes| pager.extend(fixes));
                let page = pager.finish(if start.is_none() { 7 } else { 0 });
                prop_assert!(page.fixes.len() <= limit && page.distance_m == 7);
                read.extend(page.fixes);
                start = page.next;
                if start.is_none() {
                    break;
                }
            }
            prop_assert_eq!(read, trail);
        }
    }
}
