use proptest::prelude::*;

use super::*;
use crate::spatial::Position;

/// Of a rider who goes north at 5 m/s.
fn fixes_at(seconds: impl IntoIterator<Item = i64>) -> Vec<TrailFix> {
    let start = Position::new(1.0, 1.0).unwrap();
    let fix = |second: i64| TrailFix::exact(second * 1000, start.travel(0.0, second as f64 * 5.0).to_e7());
    seconds.into_iter().map(fix).collect()
}

/// Each from one second to another.
fn stints(spans: &[(i64, i64)]) -> Vec<Stint> {
    let stint =
        |(&(from_s, until_s), id)| Stint { id, from_ms: from_s * 1000, until_ms: until_s * 1000, ..Stint::default() };
    spans.iter().zip(1..).map(stint).collect()
}

fn measure(stints: &[Stint], fixes: &[TrailFix]) -> Vec<Stint> {
    stints.iter().map(|stint| stint.clone().measured(series::within(fixes, stint.window()), stints)).collect()
}

fn credited_m(stints: &[Stint]) -> Vec<i64> {
    stints.iter().map(|stint| stint.credited_m).collect()
}

#[test]
fn orders_that_are_carried_together_each_have_the_whole_ride_and_the_rider_has_it_once() {
    let measured = measure(&stints(&[(0, 1000), (200, 500), (400, 1000)]), &fixes_at((0..=1000).step_by(10)));
    let figures: Vec<_> =
        measured.iter().map(|stint| (stint.ridden_m, stint.credited_m, stint.credited_ms / 1000)).collect();
    assert_eq!(figures, [(Some(5000), 3500, 700), (Some(1500), 1500, 300), (Some(3000), 0, 0)]);
}

#[test]
fn no_step_is_lost_where_a_shared_part_begins_between_two_fixes() {
    let measured = measure(&stints(&[(0, 200), (45, 115)]), &fixes_at((0..=200).step_by(10)));
    assert_eq!(credited_m(&measured), [700, 300]);
}

#[test]
fn what_was_credited_stays_when_its_fixes_have_gone() {
    let measured = measure(&stints(&[(0, 200), (40, 160)]), &fixes_at((0..=200).step_by(10)));
    for left in [vec![], vec![100], vec![0, 200], vec![50, 150]] {
        assert_eq!(credited_m(&measure(&measured, &fixes_at(left))), [400, 600]);
    }
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn a_shared_trip_is_paid_once_in_whatever_order_its_fixes_come(
        spans in prop::collection::vec((0_i64..600, 1_i64..400), 0..5),
        arrivals in prop::collection::vec(0..3, 51),
    ) {
        let spans = spans.into_iter().map(|(from_s, length_s)| (from_s, from_s + length_s));
        let mut trip = stints(&spans.chain([(0, 1000)]).collect::<Vec<_>>());
        for upload in 0..3 {
            let so_far = (0..).step_by(20).zip(&arrivals).filter(|(_, arrival)| **arrival <= upload);
            trip = measure(&trip, &fixes_at(so_far.map(|(second, _)| second)));
        }
        prop_assert_eq!(credited_m(&trip).iter().sum::<i64>(), 5000);
    }
}
