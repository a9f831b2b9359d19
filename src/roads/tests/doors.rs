//! Where a stop or a rider is put, and what lies across water or across 180°.

use super::*;

/// A street along row 0, and a road along row 1 that joins it only at column 20.
fn beside(tags: &[(&str, &str)]) -> Roads {
    let mut map = Map::default();
    street(&mut map, 1, &[(0, 0), (20, 0)], &[]);
    street(&mut map, 2, &[(0, 1), (20, 1)], &[tags, &[("oneway", "no")]].concat());
    street(&mut map, 3, &[(20, 1), (20, 0)], &[]);
    Roads::new(map)
}

#[test]
fn a_stop_is_where_one_can_stop_and_a_moving_rider_may_be_anywhere() {
    for tags in [("tunnel", "yes"), ("highway", "motorway"), ("motorroad", "yes")] {
        let (roads, kerb, door) = (beside(&[tags]), at(100.0, 0.0), at(200.0, 100.0));
        assert_eq!([metres(&roads, Profile::Car, kerb, door), metres(&roads, Profile::Car, door, kerb)], [200, 200]);
        for heading_deg in [Some(90.0), None] {
            assert!(roads.route(&driving(door, heading_deg), kerb).unwrap().metres > 3700.0);
        }
        // With no other road in reach, it has to do.
        assert_eq!(metres(&roads, Profile::Car, at(100.0, 550.0), at(600.0, 550.0)), 1400);
    }
}

#[test]
fn a_door_is_on_the_street_unless_a_bridge_or_a_driveway_is_much_nearer() {
    let is_on_street =
        |tags: &[_], north_m| metres(&beside(tags), Profile::Car, at(0.0, 0.0), at(100.0, north_m)) < 200;
    assert_eq!([45.0, 53.0, 60.0].map(|north_m| is_on_street(&[], north_m)), [true, true, false]);
    for yard in [("service", "driveway"), ("highway", "service")] {
        assert_eq!([63.0, 70.0].map(|north_m| is_on_street(&[yard], north_m)), [true, false]);
    }
    assert_eq!([57.0, 65.0].map(|north_m| is_on_street(&[("access", "private")], north_m)), [true, false]);
    assert_eq!([70.0, 95.0].map(|north_m| is_on_street(&[("bridge", "yes")], north_m)), [true, false]);
}

#[test]
fn a_door_is_not_on_the_far_side_of_a_dual_carriageway() {
    let mut map = Map::default();
    let corners = [(0.0, 0.0), (1000.0, 0.0), (1000.0, 8.0), (0.0, 8.0)];
    let ring = [0, 1, 2, 3, 0].map(|id| map.add_node(id as i64, at(corners[id].0, corners[id].1), Tags(&[])));
    for (id, nodes) in [(1, &ring[..3]), (2, &ring[2..])] {
        map.add_way(id, nodes.to_vec(), Tags(&[("highway", "primary"), ("oneway", "yes")]));
    }
    assert_eq!(metres(&Roads::new(map), Profile::Car, at(600.0, 8.0), at(500.0, -12.0)), 1120);
}

#[test]
fn neighbours_who_are_far_from_any_road_do_not_go_by_it() {
    let roads = Roads::new(with_detour(Map::default(), &[]));
    assert_eq!(metres(&roads, Profile::Car, at(100.0, -300.0), at(140.0, -300.0)), 40);
    assert_eq!(metres(&roads, Profile::Car, at(100.0, -30.0), at(140.0, -30.0)), 100);
}

#[test]
fn a_rider_just_past_the_door_on_a_one_way_street_walks_back() {
    let mut map = Map::default();
    node(&mut map, (2, 0), &[("highway", "traffic_signals")]);
    let roads = Roads::new(with_detour(map, &[("oneway", "yes")]));
    let back = |from_m, to_m| metres(&roads, Profile::Car, at(from_m, 0.0), at(to_m, 0.0));
    assert_eq!([back(160.0, 150.0), back(205.0, 195.0), back(180.0, 150.0)], [10, 10, 770]);
}

/// A long street, and a short one 300 m off its east end.
fn with_island(ferry: &[(&str, &str)]) -> Roads {
    let mut map = Map::default();
    street(&mut map, 1, &[(-5, 0), (-1, 0)], &[]);
    street(&mut map, 2, &[(-1, 0), (0, 0)], &[]);
    street(&mut map, 3, &[(3, 0), (4, 0)], &[]);
    let quays = [(0, 0), (3, 0)].map(|place| node(&mut map, place, &[]));
    map.add_way(4, quays.to_vec(), Tags(&[ferry, &[("route", "ferry")]].concat()));
    Roads::new(map)
}

#[test]
fn a_ferry_takes_its_duration_and_only_those_it_carries() {
    let cross = |roads: &Roads, profile| {
        roads.route(&Start::at_rest(at(0.0, 0.0), profile), at(300.0, 0.0)).map(|route| route.seconds.round() as u32)
    };
    assert_eq!(cross(&with_island(&[("duration", "00:20")]), Profile::Car), Ok(1200));
    assert_eq!(cross(&with_island(&[]), Profile::Car), Ok(214));
    let for_walkers = with_island(&[("duration", "10"), ("foot", "yes")]);
    assert_eq!(
        [Profile::Foot, Profile::Car].map(|profile| cross(&for_walkers, profile)),
        [Ok(600), Err(Journey::NoRoute)]
    );
}

#[test]
fn the_smaller_bank_of_a_town_with_no_bridge_is_not_taken_for_the_other() {
    let mut map = Map::default();
    for (row, blocks) in [(0, 9), (1, 4)] {
        for column in 0..blocks {
            street(&mut map, i64::from(10 * row + column), &[(column, row), (column + 1, row)], &[]);
        }
    }
    let across = Roads::new(map).route(&Start::at_rest(at(0.0, 0.0), Profile::Car), at(0.0, 100.0));
    assert_eq!(across.unwrap_err(), Journey::NoRoute);
}

#[test]
fn a_door_is_never_on_a_ferry_and_a_rider_may_be() {
    let (roads, afloat) = (with_island(&[("duration", "00:20")]), at(100.0, 0.0));
    assert!(roads.nearest_road(afloat, Profile::Car).unwrap().distance_m(at(0.0, 0.0)) < 1.0);
    assert_eq!(roads.route(&driving(afloat, Some(90.0)), at(300.0, 0.0)).unwrap().seconds.round() as u32, 800);
}

#[test]
fn roads_are_joined_across_the_date_line_however_they_are_drawn() {
    let place = |lon| Position::new(0.0, lon).unwrap();
    for ways in [&[&[179.99, 180.0][..], &[-180.0, -179.99]][..], &[&[179.99, -179.99]], &[&[-179.99, 180.0, 179.99]]] {
        let mut map = Map::default();
        for (id, lons) in (0..).zip(ways) {
            let nodes = (0..).zip(*lons).map(|(step, &lon)| map.add_node(10 * id + step, place(lon), Tags(&[])));
            let nodes = nodes.collect();
            map.add_way(id, nodes, Tags(&[("highway", "residential")]));
        }
        let roads = Roads::new(map);
        roads.prepare(Profile::Car);
        assert_eq!(metres(&roads, Profile::Car, place(179.995), place(-179.995)), 1110);
        assert_eq!(metres(&roads, Profile::Foot, place(-179.995), place(179.995)), 1110);
        assert!(roads.streets(BoundingBox::around(place(0.0), 1000.0), 100).0.is_empty());
    }
}

#[test]
fn a_door_finds_its_road_on_the_other_side_of_the_date_line() {
    let (mut map, place) = (Map::default(), |lon| Position::new(0.0, lon).unwrap());
    let nodes = [(1, 179.99), (2, 179.999)].map(|(id, lon)| map.add_node(id, place(lon), Tags(&[])));
    map.add_way(1, nodes.to_vec(), Tags(&[("highway", "residential")]));
    assert_eq!(metres(&Roads::new(map), Profile::Car, place(179.998), place(-179.999)), 330);
}
