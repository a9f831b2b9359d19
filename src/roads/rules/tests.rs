use super::{Control, Restriction, Tags, of};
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
        ("highway=residential,access=private", [[0, 0]; 4]),
        ("highway=residential,access=no,bicycle=yes", [[0, 0], [0, 0], [15, 15], [0, 0]]),
        ("highway=residential,motor_vehicle=no,moped=yes", [[0, 0], [25, 25], [15, 15], [5, 5]]),
        ("highway=footway", [[0, 0], [0, 0], [4, 4], [5, 5]]),
        ("highway=footway,bicycle=designated", [[0, 0], [0, 0], [15, 15], [5, 5]]),
        ("highway=steps", [[0, 0], [0, 0], [2, 2], [2, 2]]),
        ("highway=construction,bicycle=yes", [[0, 0]; 4]),
    ] {
        assert_eq!(Profile::ALL.map(|profile| of(profile).speeds(Tags(&tags(way)))), expected, "{way}");
    }
}

#[test]
fn barriers_stop_only_those_they_are_meant_for() {
    use Control::{Closed, Gate, None, Signal};
    for (node, expected) in [
        ("barrier=bollard", [Closed, Closed, None, None]),
        ("barrier=bollard,moped=yes", [Closed, None, None, None]),
        ("barrier=toll_booth", [None; 4]),
        ("barrier=gate", [Gate; 4]),
        ("barrier=gate,access=private", [Closed; 4]),
        ("barrier=wall", [Closed; 4]),
        ("highway=traffic_signals", [Signal; 4]),
    ] {
        assert_eq!(Profile::ALL.map(|profile| of(profile).control(Tags(&tags(node)))), expected, "{node}");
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
        assert_eq!(Profile::ALL.map(|profile| of(profile).restriction(Tags(&tags(relation)))), expected, "{relation}");
    }
}
