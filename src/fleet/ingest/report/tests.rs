use proptest::prelude::*;

use super::*;
use crate::fleet::{Status, Traits};

pub const NOW_S: i64 = 1_798_761_600;
pub const NOW_US: i64 = NOW_S * SECOND_US;

fn ago(seconds: i64) -> Timestamp {
    Timestamp::from_second(NOW_S - seconds).unwrap()
}

/// A fix in Berlin.
pub fn fix_aged(seconds: i64) -> Report {
    Report {
        rider: "ann".parse().unwrap(),
        position: Position::new(52.5, 13.4).ok(),
        recorded_at: Some(ago(seconds)),
        sent_at: None,
        repeated_at: None,
        readings: Readings::default(),
        source: FixSource::Posted,
    }
}

fn effect(report: &Report) -> Effect {
    let in_berlin = Settings { service_area: [13.0, 52.0, 14.0, 53.0].try_into().ok(), ..Settings::default() };
    report.effect(&in_berlin, NOW_US)
}

fn age_s(report: &Report) -> i64 {
    (NOW_US - report.taken_us(NOW_US)) / SECOND_US
}

#[test]
fn a_fix_may_reach_the_limits_of_age_and_accuracy_and_no_more() {
    let with_accuracy =
        |metres| Report { readings: Readings { accuracy_m: Some(metres), ..Readings::default() }, ..fix_aged(0) };
    assert_eq!(effect(&fix_aged(60)), Effect::Move);
    assert_eq!(effect(&fix_aged(61)), Effect::Refuse(Outcome::TooOld));
    assert_eq!(effect(&with_accuracy(500.0)), Effect::Move);
    assert_eq!(effect(&with_accuracy(500.5)), Effect::KeepAlive { too_coarse: true });
    assert_eq!(effect(&Report { position: None, ..fix_aged(0) }), Effect::KeepAlive { too_coarse: false });
}

#[test]
fn outside_the_service_area_only_a_fresh_fix_that_is_not_swapped_may_move_a_busy_rider() {
    let at = |lat, lon, age_s| Report { position: Position::new(lat, lon).ok(), ..fix_aged(age_s) };
    assert_eq!(effect(&at(53.1, 13.4, 0)), Effect::MoveIfBusy { swapped: false });
    assert_eq!(effect(&at(53.1, 13.4, 61)), Effect::Refuse(Outcome::OutsideServiceArea { swapped: false }));
    assert_eq!(effect(&at(13.4, 52.5, 0)), Effect::Refuse(Outcome::OutsideServiceArea { swapped: true }));
}

#[test]
fn a_time_from_the_wrong_epoch_is_put_right_and_no_other_old_time() {
    let week_s = 7 * 86_400;
    assert_eq!(age_s(&fix_aged(1024 * week_s + 5)), 5);
    assert_eq!(age_s(&fix_aged(978_307_200 + 5)), 5);
    assert_eq!(age_s(&fix_aged(1000 * week_s)), 1000 * week_s);
    assert_eq!(effect(&fix_aged(1024 * week_s + 600)), Effect::Refuse(Outcome::TooOld));
}

#[test]
fn a_repeated_fix_keeps_its_rider_online_until_it_is_max_fix_age_old() {
    let settings = Settings::default();
    let parked = |age_s, repeated_s| Report { repeated_at: Some(ago(repeated_s)), ..fix_aged(age_s) };
    assert_eq!(effect(&parked(900, 0)), Effect::Move);
    assert_eq!(effect(&parked(901, 0)), Effect::Refuse(Outcome::TooOld));
    assert_eq!(effect(&parked(200, 61)), Effect::Refuse(Outcome::TooOld));

    let fix = parked(890, 0).stamp(Effect::Move, &settings, NOW_US, 0);
    let member = [&fix.packed[..], &record::pack_profile(Status::Available, 0, &Traits::default()), b"ann"].concat();
    let is_live_after =
        |seconds| record::unpack(&member, NOW_US + seconds * SECOND_US, settings.stale_after_us()).unwrap().live;
    assert_eq!((is_live_after(10), is_live_after(11)), (true, false));
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn sent_at_takes_out_any_error_of_the_phones_clock(age in 0_i64..100_000, error in -2_000_000_000_i64..2_000_000_000) {
        prop_assert_eq!(age_s(&Report { sent_at: Some(ago(error)), ..fix_aged(age + error) }), age);
    }
}
