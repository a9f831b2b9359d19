use super::*;
use crate::{
    dispatch::trip::{Arrival, RoutedLeg, Way},
    travel::Profile,
};

fn place(east_m: f64, north_m: f64) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(90.0, east_m).travel(0.0, north_m)
}

/// Riders do 5 m a second as the crow flies, and the stop at (0, 200) is across a river from the rider at (0, 0).
fn seconds_and_is_routed(from: Position) -> (i64, bool) {
    let speeds = Speeds::by_line(&Settings { speed_mps: Some(5.0), ..Settings::default() }).with_roads();
    let across = Leg { from: place(0.0, 0.0), to: place(0.0, 200.0) };
    let routed = [RoutedLeg { leg: across, way: Way::ByRoad(900.0) }];
    let (rides, leg) = (RideTimes::new(&speeds, Profile::Car, &routed), Leg { from, ..across });
    (rides.seconds(leg).round() as i64, rides.unrouted([leg]).is_empty())
}

#[test]
fn a_route_holds_near_its_start_and_is_not_scaled_by_the_distance_across_a_river() {
    assert_eq!(seconds_and_is_routed(place(0.0, 0.0)), (900, true));
    assert_eq!(seconds_and_is_routed(place(0.0, -40.0)), (908, true));
    assert_eq!(seconds_and_is_routed(place(0.0, -400.0)), (980, false));
}

#[test]
fn a_rider_who_is_nearer_the_stop_than_the_routes_start_is_timed_by_line_until_it_is_routed() {
    assert_eq!(seconds_and_is_routed(place(0.0, 150.0)), (10, false));
    assert_eq!(seconds_and_is_routed(place(0.0, 200.0)), (0, true));
}

#[test]
fn a_schedule_waits_for_the_kitchen_and_counts_the_time_at_each_stop() {
    let settings = Settings { speed_mps: Some(1.0), handover_s: Some(10), ..Settings::default() };
    let conditions =
        Conditions { now: Timestamp::UNIX_EPOCH, settings: &settings, speeds: &Speeds::by_line(&settings) };
    let stop = |action, north_m, ready_s: Option<i64>| Stop {
        ready_at: ready_s.map(|seconds| Timestamp::from_second(seconds).unwrap()),
        ..Stop::new("a".parse().unwrap(), action, place(0.0, north_m))
    };
    let stops = vec![stop(StopAction::Pickup, 100.0, Some(300)), stop(StopAction::Dropoff, 300.0, None)];
    let schedule = Schedule::of(&Itinerary { stops, ..Itinerary::default() }, place(0.0, 0.0), &conditions);
    let times =
        [schedule.stops[0].earliest_at, schedule.stops[0].eta, schedule.stops[1].eta, schedule.ends_at.unwrap()];
    assert_eq!(times.map(|time| (time.as_millisecond() + 500) / 1000), [110, 300, 520, 530]);
}

/// The seconds until a door 600 m north is reached and the order handed over, at a metre a second.
fn seconds_left(itinerary: Itinerary, north_m: f64, now_s: i64) -> i64 {
    let settings = Settings { speed_mps: Some(1.0), ..Settings::default() };
    let now = Timestamp::from_second(now_s).unwrap();
    let conditions = Conditions { now, settings: &settings, speeds: &Speeds::by_line(&settings) };
    let stops = vec![Stop::new("a".parse().unwrap(), StopAction::Dropoff, place(0.0, 600.0))];
    let schedule = Schedule::of(&Itinerary { stops, ..itinerary }, place(0.0, north_m), &conditions);
    (schedule.stops[0].eta.duration_since(now).as_millis() as i64 + 500) / 1000
}

#[test]
fn the_time_that_is_left_grows_for_a_rider_who_has_stalled() {
    let due = || Itinerary { next_stop_due_at: Timestamp::from_second(600).ok(), ..Itinerary::default() };
    assert_eq!([300, 420, 620, 5000].map(|now_s| seconds_left(due(), 300.0, now_s)), [390, 390, 490, 690]);
}

#[test]
fn the_time_that_a_rider_has_spent_at_its_stop_is_not_counted_again() {
    let arrival = Some(Arrival { place: place(0.0, 600.0), at: Timestamp::UNIX_EPOCH });
    let there = || Itinerary { arrival, ..Itinerary::default() };
    assert_eq!([0, 40, 500].map(|now_s| seconds_left(there(), 580.0, now_s)), [90, 50, 30]);
}
