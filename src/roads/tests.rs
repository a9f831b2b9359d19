use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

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
        map.add_restriction(1, via, to_way, Tags(&[("restriction", kind)]));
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
    let seconds = |heading_deg| {
        roads
            .route(&Start { position: at(150.0, 0.0), heading_deg, profile: Profile::Car }, at(250.0, 0.0))
            .unwrap()
            .seconds
    };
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

const SIDE: i32 = 7;

fn random_roads(random: &mut StdRng) -> Roads {
    const KINDS: [&[(&str, &str)]; 7] = [
        &[],
        &[],
        &[("oneway", "yes")],
        &[("oneway", "-1")],
        &[("highway", "primary")],
        &[("highway", "footway")],
        &[("highway", "motorway")],
    ];
    let (mut map, mut id) = (Map::default(), 0);
    for (column, row) in (0..SIDE).flat_map(|column| (0..SIDE).map(move |row| (column, row))) {
        for to in [(column + 1, row), (column, row + 1)] {
            id += 1;
            if random.random_bool(0.85) {
                street(&mut map, id, &[(column, row), to], KINDS.choose(random).unwrap());
            }
        }
        if random.random_bool(0.3) {
            let via = node(&mut map, (column, row), &[]);
            map.add_restriction(id, via, id - 1, Tags(&[("restriction", "no_left_turn")]));
        }
    }
    Roads::new(map)
}

fn random_start(random: &mut StdRng) -> Start {
    let span = if random.random_bool(0.8) { 0.0..700.0 } else { -900.0..1600.0 };
    Start {
        position: at(random.random_range(span.clone()), random.random_range(span)),
        heading_deg: random.random_bool(0.5).then(|| random.random_range(0.0..360.0)),
        profile: *Profile::ALL.choose(random).unwrap(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::test_support::seeded() })]

    #[test]
    fn the_hierarchy_agrees_with_dijkstra_and_a_route_is_as_long_as_it_says(seed: u64) {
        let random = &mut StdRng::seed_from_u64(seed);
        let roads = random_roads(random);
        let starts: Vec<_> = (0..12).map(|_| random_start(random)).collect();
        let ends: Vec<_> = starts.iter().map(|start| start.position).collect();
        let pairs: Vec<_> = (0..12).flat_map(|start| (0..12).map(move |end| (start, end))).collect();
        let plain = roads.journeys(&starts, &ends, &pairs);
        for profile in Profile::ALL {
            roads.prepare(profile);
        }
        prop_assert_eq!(&plain, &roads.journeys(&starts, &ends, &pairs));

        for (&(start, end), journey) in pairs.iter().zip(plain) {
            match roads.route(&starts[start], ends[end]) {
                Ok(Route { seconds, metres, points }) => {
                    prop_assert_eq!(Journey::ByRoad { seconds, metres }, journey);
                    let drawn_m: f64 = points.windows(2).map(|piece| piece[0].distance_m(piece[1])).sum();
                    prop_assert!((drawn_m - metres).abs() < 2.0, "{drawn_m} m drawn, of {metres}");
                }
                Err(failure) => prop_assert_eq!(failure, journey),
            }
        }
    }

    #[test]
    fn ranking_equals_brute_force_and_no_quicker_rider_is_beyond_its_reach(seed: u64, limit in 1_usize..5) {
        let random = &mut StdRng::seed_from_u64(seed);
        let roads = random_roads(random);
        let point = at(random.random_range(0.0..700.0), random.random_range(0.0..700.0));
        let timings = PerProfile::from_fn(|_| Timing { road_factor: random.random_range(0.5..2.0), line_mps: random.random_range(1.0..9.0) });
        let starts: Vec<_> = (0..300).map(|_| random_start(random)).collect();
        let journeys = roads.journeys(&starts, &[point], &(0..300).map(|start| (start, 0)).collect::<Vec<_>>());
        let distance_m = |rider: usize| starts[rider].position.distance_m(point);
        let seconds = |rider: usize| match (journeys[rider], timings[starts[rider].profile]) {
            (Journey::ByRoad { seconds, .. }, timing) => seconds * timing.road_factor,
            (Journey::OffMap, timing) => distance_m(rider) / timing.line_mps,
            (Journey::NoRoute, _) => f64::INFINITY,
        };

        let mut listed: Vec<_> = (0..20).collect();
        let ranking = roads.rank(&RankQuery {
            point,
            riders: listed.iter().map(|&rider| (starts[rider], distance_m(rider))).collect(),
            limit,
            timings,
            unseen_profiles: Profile::ALL.to_vec(),
            unseen_beyond_m: 0.0,
            unseen_slower_than_s: 0.0,
        }).unwrap();
        listed.sort_by(|&a, &b| seconds(a).total_cmp(&seconds(b)));
        prop_assert_eq!(&ranking.quickest.iter().map(|(rider, ..)| *rider).collect::<Vec<_>>(), &listed[..limit]);
        for rider in (20..300).filter(|&rider| seconds(rider) <= ranking.time_to_beat_s) {
            prop_assert!(distance_m(rider) <= ranking.reach_m);
        }
    }
}
