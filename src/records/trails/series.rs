//! One rider's fixes in the order of time, and the form in which an hour of them is stored. No I/O.
//!
//! That form is a list in postcard's encoding, whose integers take only the bytes that they need. An item is a fix's
//! difference from the one before: a word, then latitude and longitude. From its lowest bit, the word has
//! `needs_order`, 22 bits of milliseconds, and the bits in which the accuracy's code has changed, and then the source's.

use super::Window;
use crate::{
    fleet::{Accuracy, FixSource, TrailFix},
    store::{Error, Result},
};

pub const HOUR_MS: i64 = 3_600_000;
/// An hour with more fixes than it has spans of this length keeps one in each.
const FINEST_MS: i64 = 100;

const ACCURACY_SHIFT: u32 = 23;
const SOURCE_SHIFT: u32 = 30;

type Difference = (u32, i32, i32);

pub fn hour_of(at_ms: i64) -> i64 {
    at_ms - at_ms.rem_euclid(HOUR_MS)
}

/// Sorts by time and drops repeats. Fixes of one millisecond stay in the order in which they came.
pub fn put_in_order(fixes: &mut Vec<TrailFix>) {
    fixes.sort_by_key(|fix| fix.at_ms);
    if fixes.windows(2).any(|pair| pair[0].at_ms == pair[1].at_ms) {
        let mut seen = foldhash::HashSet::default();
        fixes.retain(|fix| seen.insert((fix.at_ms, fix.e7)));
    }
}

/// Those in a window, of fixes that are in order.
pub fn within(fixes: &[TrailFix], window: Window) -> &[TrailFix] {
    let from_start = &fixes[fixes.partition_point(|fix| fix.at_ms < window.from_ms)..];
    &from_start[..from_start.partition_point(|fix| fix.at_ms <= window.until_ms)]
}

/// Bounds what one phone can make an hour hold.
pub fn thin_if_crowded(fixes: &mut Vec<TrailFix>) {
    if fixes.len() as i64 > HOUR_MS / FINEST_MS {
        fixes.dedup_by_key(|fix| fix.at_ms.div_euclid(FINEST_MS));
    }
}

/// `fixes` are in order, and of that hour.
pub fn encode(hour_ms: i64, fixes: &[TrailFix]) -> Vec<u8> {
    let mut last = start_of(hour_ms);
    let difference = |fix: &TrailFix| {
        let before = std::mem::replace(&mut last, *fix);
        let time_and_flag = (fix.at_ms - before.at_ms) as u32 * 2 + u32::from(fix.needs_order);
        let accuracy_change = u32::from(fix.accuracy.code() ^ before.accuracy.code());
        let source_change = u32::from(fix.source.code() ^ before.source.code());
        let word = source_change << SOURCE_SHIFT | accuracy_change << ACCURACY_SHIFT | time_and_flag;
        (word, fix.e7[0].wrapping_sub(before.e7[0]), fix.e7[1].wrapping_sub(before.e7[1]))
    };
    let differences: Vec<Difference> = fixes.iter().map(difference).collect();
    postcard::to_allocvec(&differences).expect("a list of integers cannot fail to serialize")
}

pub fn decode(hour_ms: i64, stored: &[u8]) -> Result<Vec<TrailFix>> {
    let differences: Vec<Difference> =
        postcard::from_bytes(stored).map_err(|_| Error::malformed("an hour of a trail"))?;
    let mut last = start_of(hour_ms);
    let next_fix = |(word, lat, lon): Difference| {
        let time_and_flag = word % (1 << ACCURACY_SHIFT);
        last = TrailFix {
            at_ms: last.at_ms + i64::from(time_and_flag / 2),
            e7: [last.e7[0].wrapping_add(lat), last.e7[1].wrapping_add(lon)],
            accuracy: Accuracy::from_code(last.accuracy.code() ^ (word >> ACCURACY_SHIFT) as u8),
            source: FixSource::from_code(last.source.code() ^ (word >> SOURCE_SHIFT) as u8),
            needs_order: time_and_flag % 2 == 1,
        };
        last
    };
    Ok(differences.into_iter().map(next_fix).collect())
}

fn start_of(hour_ms: i64) -> TrailFix {
    TrailFix { at_ms: hour_ms, ..TrailFix::default() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const HOUR: i64 = 499_656 * HOUR_MS;

    #[test]
    fn a_fix_of_an_ordinary_ride_takes_six_bytes() {
        let fix = |step: i32| TrailFix {
            at_ms: HOUR + i64::from(step) * 4_000,
            e7: [375_665_000 + step * 1_500, 1_269_780_000 - step * 1_500],
            accuracy: Accuracy::new(Some(20.0)),
            source: FixSource::OwnTracks,
            needs_order: true,
        };
        let fixes: Vec<_> = (0..900).map(fix).collect();
        assert!(encode(HOUR, &fixes).len() < 6 * 900 + 16);
    }

    #[test]
    fn an_hour_that_was_stored_without_accuracies_reads_as_it_did() {
        let stored = postcard::to_allocvec(&vec![(0_u32, 5, 6), (3_599_999 * 2, 1, -1)]).unwrap();
        let fixes = [TrailFix::exact(HOUR, [5, 6]), TrailFix::exact(HOUR + 3_599_999, [6, 5])];
        assert_eq!(decode(HOUR, &stored).unwrap(), fixes);
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn fixes_survive_both_stored_forms_and_count_once_when_repeated(
            fields in prop::collection::vec((0..HOUR_MS, any::<[i32; 2]>(), any::<[u8; 2]>(), any::<bool>()), 0..50),
        ) {
            let fix = |(ms, e7, [accuracy, source], needs_order): (i64, _, [u8; 2], _)| {
                let (accuracy, source) = (Accuracy::from_code(accuracy), FixSource::from_code(source));
                TrailFix { at_ms: HOUR + ms, e7, accuracy, source, needs_order }
            };
            let mut fixes: Vec<_> = fields.into_iter().map(fix).collect();
            let mut packed = Vec::new();
            for fix in fixes.iter().chain(&fixes) {
                fix.pack("ann", &mut packed);
                fix.pack("anne", &mut packed);
            }
            let mut unpacked: Vec<_> = TrailFix::unpack_of("ann", &packed).collect();
            put_in_order(&mut unpacked);
            fixes.sort_by_key(|fix| fix.at_ms);
            prop_assert_eq!(decode(HOUR, &encode(HOUR, &unpacked)).unwrap(), fixes);
        }

        #[test]
        fn damaged_bytes_give_no_more_fixes_than_they_could_hold(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
            prop_assert!(decode(HOUR, &bytes).map_or(0, |fixes| fixes.len()) <= bytes.len() / 3);
            prop_assert!(TrailFix::unpack_all(&bytes).count() <= bytes.len() / 18);
        }
    }
}
