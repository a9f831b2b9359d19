//! Turn restrictions that run through ways.

use super::*;

/// A dual carriageway along rows 0 and 2, crossed at column 5 by ways 7 and 8, and at its ends. Way 9 leads south from
/// the crossing, and way 10 north.
fn dual_carriageway(restrictions: &[(&str, i64, &[i64], i64)]) -> Roads {
    let mut map = Map::default();
    let ring = [(0, 0), (5, 0), (15, 0), (15, 2), (5, 2), (0, 2), (0, 0)];
    for (id, ends) in (1..).zip(ring.windows(2)) {
        street(&mut map, id, ends, &[("oneway", "yes")]);
    }
    for (id, ends) in (7..).zip([[(5, 0), (5, 1)], [(5, 2), (5, 1)], [(5, -1), (5, 0)], [(5, 2), (5, 9)]]) {
        street(&mut map, id, &ends, &[]);
    }
    for &(kind, from, via, to) in restrictions {
        map.add_restriction(from, Via::Ways(via.to_vec()), to, Tags(&[("restriction", kind)]));
    }
    Roads::new(map)
}

#[test]
fn a_ban_through_ways_binds_only_those_who_ride_all_of_it() {
    let (eastbound, westbound) = (at(400.0, 0.0), at(400.0, 200.0));
    assert_eq!(metres(&dual_carriageway(&[]), Profile::Car, eastbound, westbound), 400);

    let roads = dual_carriageway(&[("no_u_turn", 1, &[7, 8], 5)]);
    let route = roads.route(&Start::at_rest(eastbound, Profile::Car), westbound).unwrap();
    assert!(passes(&route, at(500.0, -100.0)) && (route.metres - 600.0).abs() < 5.0, "it turns round in way 9");
    let others = [(at(500.0, -50.0), westbound), (at(500.0, 50.0), westbound), (eastbound, at(500.0, 300.0))];
    assert_eq!(others.map(|(from, to)| metres(&roads, Profile::Car, from, to)), [350, 250, 400]);
    assert_eq!(metres(&roads, Profile::Car, eastbound, at(500.0, 150.0)), 250);
    assert_eq!(metres(&roads, Profile::Foot, eastbound, westbound), 400);
}

#[test]
fn restrictions_that_overlap_are_all_obeyed() {
    let roads = dual_carriageway(&[("no_u_turn", 1, &[7, 8], 5), ("no_left_turn", 9, &[7, 8], 5)]);
    assert_eq!(metres(&roads, Profile::Car, at(400.0, 0.0), at(400.0, 200.0)), 1800);
    let roads = dual_carriageway(&[("no_u_turn", 1, &[7, 8], 5), ("no_straight_on", 7, &[8], 10)]);
    assert!(metres(&roads, Profile::Car, at(400.0, 0.0), at(500.0, 300.0)) > 2000);
}

#[test]
fn a_compulsory_path_is_followed_to_its_end() {
    let roads = dual_carriageway(&[("only_u_turn", 9, &[7, 8], 5)]);
    let route = roads.route(&Start::at_rest(at(500.0, -50.0), Profile::Car), at(600.0, 0.0)).unwrap();
    assert!(passes(&route, at(0.0, 200.0)), "{route:?}");
}
