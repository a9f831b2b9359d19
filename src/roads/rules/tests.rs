use super::{Access, Control, Frontage, Restriction, Tags, control, ferries, of, passages, restriction};
use crate::roads::Profile;

fn tags(text: &str) -> Vec<(&str, &str)> {
    text.split(',').map(|tag| tag.split_once('=').unwrap()).collect()
}

#[test]
fn tags_give_each_profile_its_speeds() {
    // For a car, a scooter, a bicycle and a walker: along the way and against it.
    for (way, expected) in [
        ("highway=residential", [[25, 25], [25, 25], [15, 15], [5, 5]]),
        ("highway=motorway", [[90, 0], [0, 0], [0, 0], [0, 0]]),
        ("highway=primary,motorroad=yes", [[60, 60], [0, 0], [0, 0], [0, 0]]),
        ("highway=primary,maxspeed=30 mph", [[39, 39], [39, 39], [15, 15], [5, 5]]),
        ("highway=primary,maxspeed=PT:urban,maxspeed:backward=90", [[60, 72], [45, 45], [15, 15], [5, 5]]),
        ("highway=primary,maxspeed=NaN,surface=cobblestone", [[30, 30], [30, 30], [7, 7], [5, 5]]),
        ("highway=residential,oneway=yes", [[25, 0], [25, 0], [15, 4], [5, 5]]),
        ("highway=residential,oneway=-1", [[0, 25], [0, 25], [4, 15], [5, 5]]),
        ("highway=residential,oneway=yes,oneway:bicycle=no", [[25, 0], [25, 0], [15, 15], [5, 5]]),
        ("highway=residential,oneway=yes,cycleway=opposite_lane", [[25, 0], [25, 0], [15, 15], [5, 5]]),
        ("highway=residential,junction=roundabout", [[25, 0], [25, 0], [15, 0], [5, 5]]),
        ("highway=residential,access=no", [[0, 0]; 4]),
        ("highway=trunk", [[80, 80], [45, 45], [15, 15], [5, 5]]),
        ("highway=trunk,motorroad=yes,bicycle=yes", [[80, 80], [0, 0], [15, 15], [0, 0]]),
        ("highway=motorway,motor_vehicle=designated", [[90, 0], [0, 0], [0, 0], [0, 0]]),
        ("highway=residential,motor_vehicle:forward=no", [[0, 25], [0, 25], [15, 15], [5, 5]]),
        ("highway=residential,motor_vehicle=no,motor_vehicle:backward=yes", [[0, 25], [0, 25], [15, 15], [5, 5]]),
        ("highway=residential,vehicle:backward=no", [[25, 0], [25, 0], [15, 4], [5, 5]]),
        ("highway=residential,motor_vehicle=agricultural;forestry", [[0, 0], [0, 0], [15, 15], [5, 5]]),
        ("highway=service,service=emergency_access", [[0, 0], [0, 0], [15, 15], [5, 5]]),
        ("highway=service,service=emergency_access,motorcar=yes", [[15, 15], [0, 0], [15, 15], [5, 5]]),
        ("highway=residential,oneway=yes,oneway:moped=no", [[25, 0], [25, 25], [15, 4], [5, 5]]),
        ("highway=residential,oneway:motor_vehicle=yes", [[25, 0], [25, 0], [15, 15], [5, 5]]),
        ("highway=residential,oneway=yes,bicycle:backward=yes", [[25, 0], [25, 0], [15, 15], [5, 5]]),
        ("highway=pedestrian,motor_vehicle=yes", [[10, 10], [10, 10], [4, 4], [5, 5]]),
        ("highway=pedestrian,vehicle=delivery", [[10, 10], [10, 10], [15, 15], [5, 5]]),
        ("highway=footway,access=yes", [[0, 0], [0, 0], [4, 4], [5, 5]]),
        ("highway=footway,motor_vehicle=unknown", [[0, 0], [0, 0], [4, 4], [5, 5]]),
        ("highway=steps,vehicle=yes", [[0, 0], [0, 0], [2, 2], [2, 2]]),
        ("man_made=pier", [[0, 0], [0, 0], [4, 4], [5, 5]]),
        ("highway=residential,access=no,bicycle=yes", [[0, 0], [0, 0], [15, 15], [0, 0]]),
        ("highway=residential,motor_vehicle=no,moped=yes", [[0, 0], [25, 25], [15, 15], [5, 5]]),
        ("highway=footway", [[0, 0], [0, 0], [4, 4], [5, 5]]),
        ("highway=footway,bicycle=designated", [[0, 0], [0, 0], [15, 15], [5, 5]]),
        ("highway=steps", [[0, 0], [0, 0], [2, 2], [2, 2]]),
        ("highway=construction,bicycle=yes", [[0, 0]; 4]),
    ] {
        let speeds = |profile| passages(of(profile), Tags(&tags(way))).map(|passage| passage.kmh);
        assert_eq!(Profile::ALL.map(speeds), expected, "{way}");
    }
}

#[test]
fn the_most_specific_tag_says_who_may_pass() {
    use Access::{Destination, Private, Public, Refused};
    for (way, expected) in [
        ("highway=residential,access=private", [Private; 4]),
        ("highway=residential,access=private,foot=yes", [Private, Private, Public, Public]),
        ("highway=residential,motor_vehicle=destination", [Destination, Destination, Public, Public]),
        ("highway=residential,motor_vehicle=agricultural; delivery", [Destination, Destination, Public, Public]),
        ("highway=service,access=customers,motorcar=no", [Refused, Destination, Destination, Destination]),
        ("route=ferry", [Public; 4]),
        ("route=ferry,foot=yes", [Refused, Refused, Public, Public]),
        ("route=ferry,foot=yes,bicycle=no,motor_vehicle=yes", [Public, Public, Refused, Public]),
    ] {
        assert_eq!(Profile::ALL.map(|profile| passages(of(profile), Tags(&tags(way)))[0].access), expected, "{way}");
    }
}

#[test]
fn nobody_stops_on_a_fast_road_or_underground() {
    for (way, expected) in [
        ("highway=trunk,maxspeed=50,oneway=yes", Frontage::Street),
        ("highway=trunk,maxspeed=55 mph,oneway=yes", Frontage::NoStopping),
        ("highway=motorway_link", Frontage::NoStopping),
        ("highway=primary,motorroad=yes", Frontage::NoStopping),
        ("highway=residential,tunnel=yes", Frontage::NoStopping),
        ("highway=residential,tunnel=building_passage", Frontage::Street),
        ("highway=primary,bridge=viaduct", Frontage::OtherLevel),
        ("highway=service,service=parking_aisle", Frontage::Yard),
    ] {
        assert_eq!(Frontage::of(Tags(&tags(way))), expected, "{way}");
    }
}

#[test]
fn a_ferrys_duration_is_read_in_each_usual_form() {
    let speed_mps = |duration| ferries::speed_mps(Tags(&[("duration", duration)]), 9600.0);
    for duration in ["80", "1:20", "01:20:00", "PT1H20M", "80 min"] {
        assert!((speed_mps(duration) - 2.0).abs() < 1e-9, "{duration}");
    }
    for nonsense in ["soon", "0", "-5", "NaN", "1:2:3:4"] {
        assert!((speed_mps(nonsense) - 1.4).abs() < 1e-9, "{nonsense}");
    }
}

#[test]
fn barriers_stop_only_those_they_are_meant_for() {
    use Control::{Closed, Gate, None, Signal};
    for (node, expected) in [
        ("barrier=bollard", [Closed, Closed, None, None]),
        ("barrier=bollard,moped=yes", [Closed, None, None, None]),
        ("barrier=toll_booth", [None; 4]),
        ("barrier=gate", [Gate(Access::Public); 4]),
        ("barrier=gate,access=private", [Gate(Access::Private); 4]),
        ("barrier=gate,locked=yes", [Gate(Access::Private); 4]),
        ("barrier=gate,access=no,foot=yes", [Closed, Closed, Closed, None]),
        ("barrier=bollard,motor_vehicle=private", [Closed, Closed, None, None]),
        ("barrier=wall", [Closed; 4]),
        ("highway=traffic_signals", [Signal; 4]),
    ] {
        assert_eq!(Profile::ALL.map(|profile| control(of(profile), Tags(&tags(node)))), expected, "{node}");
    }
}

#[test]
fn restrictions_spare_walkers_and_those_excepted() {
    let (banned, only) = (Some(Restriction::Banned), Some(Restriction::Only));
    for (relation, expected) in [
        ("restriction=no_left_turn", [banned, banned, banned, None]),
        ("restriction=only_straight_on,except=psv;bicycle", [only, only, None, None]),
        ("restriction:motorcar=no_u_turn", [banned, None, None, None]),
        ("restriction=no_right_turn_on_red", [None; 4]),
    ] {
        assert_eq!(Profile::ALL.map(|profile| restriction(of(profile), Tags(&tags(relation)))), expected, "{relation}");
    }
}
