mod access;
mod doors;
mod exactness;
mod restrictions;

use super::*;

/// So many metres east and north of a point in Seoul.
fn at(east_m: f64, north_m: f64) -> Position {
    Position::new(37.5, 127.0).unwrap().travel(90.0, east_m).travel(0.0, north_m)
}

/// A node of a grid with 100 m between lines.
fn node(map: &mut Map, (column, row): (i32, i32), tags: &[(&str, &str)]) -> NodeIndex {
    map.add_node(i64::from(column * 1000 + row), at(f64::from(column) * 100.0, f64::from(row) * 100.0), Tags(tags))
}

fn street(map: &mut Map, id: i64, through: &[(i32, i32)], extra: &[(&str, &str)]) {
    let nodes = through.iter().map(|&place| node(map, place, &[])).collect();
    map.add_way(id, nodes, Tags(&[extra, &[("highway", "residential")]].concat()));
}

/// A street east along row 0, with a way round by row 2 between columns 1 and 3.
fn with_detour(mut map: Map, middle: &[(&str, &str)]) -> Map {
    street(&mut map, 1, &[(0, 0), (1, 0)], &[]);
    street(&mut map, 2, &[(1, 0), (2, 0), (3, 0)], middle);
    street(&mut map, 3, &[(3, 0), (4, 0)], &[]);
    street(&mut map, 4, &[(1, 0), (1, 2), (3, 2), (3, 0)], &[]);
    map
}

fn driving(position: Position, heading_deg: Option<f32>) -> Start {
    Start { position, motion: Motion::Moving { heading_deg }, profile: Profile::Car }
}

/// Whether a route goes by a point.
fn passes(route: &Route, point: Position) -> bool {
    route.points.iter().any(|own| own.distance_m(point) < 1.0)
}

/// To the nearest ten.
fn metres(roads: &Roads, profile: Profile, from: Position, to: Position) -> u32 {
    (roads.route(&Start::at_rest(from, profile), to).unwrap().metres / 10.0).round() as u32 * 10
}

#[test]
fn one_ways_barriers_and_restrictions_send_a_car_round() {
    let (west, east) = (at(50.0, 0.0), at(350.0, 0.0));
    let one_way = Roads::new(with_detour(Map::default(), &[("oneway", "yes")]));
    assert_eq!([metres(&one_way, Profile::Car, west, east), metres(&one_way, Profile::Car, east, west)], [300, 700]);
    assert_eq!(metres(&one_way, Profile::Foot, east, west), 300);

    let mut map = Map::default();
    node(&mut map, (2, 0), &[("barrier", "bollard")]);
    let blocked = Roads::new(with_detour(map, &[]));
    assert_eq!([Profile::Car, Profile::Bicycle].map(|profile| metres(&blocked, profile, west, east)), [700, 300]);

    for (to_way, kind) in [(2, "no_straight_on"), (4, "only_left_turn")] {
        let mut map = with_detour(Map::default(), &[]);
        let via = node(&mut map, (1, 0), &[]);
        map.add_restriction(1, Via::Node(via), to_way, Tags(&[("restriction", kind)]));
        let roads = Roads::new(map);
        assert_eq!([metres(&roads, Profile::Car, west, east), metres(&roads, Profile::Car, east, west)], [700, 300]);
    }
}

#[test]
fn snapping_passes_over_islands_and_stops_at_500_m() {
    let mut map = with_detour(Map::default(), &[]);
    street(&mut map, 9, &[(1, -1), (3, -1)], &[]);
    let roads = Roads::new(map);
    assert_eq!(metres(&roads, Profile::Car, at(200.0, -100.0), at(250.0, 0.0)), 150);
    assert_eq!(metres(&roads, Profile::Car, at(200.0, -490.0), at(250.0, 0.0)), 540);
    let off_map = roads.route(&Start::at_rest(at(200.0, -510.0), Profile::Car), at(250.0, 0.0));
    assert_eq!(off_map.unwrap_err(), Journey::OffMap);
}

#[test]
fn a_rider_who_is_heading_away_must_turn_round() {
    let roads = Roads::new(with_detour(Map::default(), &[]));
    let seconds = |heading_deg| roads.route(&driving(at(150.0, 0.0), heading_deg), at(250.0, 0.0)).unwrap().seconds;
    let [unknown, towards, away] = [None, Some(90.0), Some(270.0)].map(|heading| seconds(heading).round() as u32);
    assert_eq!([unknown, towards, away], [14, 14, 39]);
}

#[test]
fn a_view_with_too_many_points_loses_its_lesser_streets() {
    let roads = Roads::new(with_detour(Map::default(), &[("highway", "primary")]));
    let classes = |max_points| {
        let (streets, is_truncated) = roads.streets(BoundingBox::around(at(0.0, 0.0), 1000.0), max_points);
        (streets.iter().filter(|street| street.class == RoadClass::Major).count(), streets.len() > 1, is_truncated)
    };
    assert_eq!([classes(100), classes(4)], [(1, true, false), (1, false, true)]);
}
