//! The quick searches against the plain ones, on maps made at random.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

const SIDE: i32 = 7;

fn random_roads(random: &mut StdRng) -> Roads {
    const KINDS: [&[(&str, &str)]; 12] = [
        &[],
        &[],
        &[("oneway", "yes")],
        &[("oneway", "-1")],
        &[("highway", "primary")],
        &[("highway", "footway")],
        &[("highway", "motorway")],
        &[("access", "private")],
        &[("access", "destination")],
        &[("vehicle", "destination"), ("oneway", "yes")],
        &[("tunnel", "yes")],
        &[],
    ];
    let (mut map, mut id) = (Map::default(), 0);
    for (column, row) in (0..SIDE).flat_map(|column| (0..SIDE).map(move |row| (column, row))) {
        if random.random_bool(0.05) {
            node(&mut map, (column, row), &[("barrier", "gate"), ("access", "private")]);
        }
        for to in [(column + 1, row), (column, row + 1)] {
            id += 1;
            if random.random_bool(0.85) {
                street(&mut map, id, &[(column, row), to], KINDS.choose(random).unwrap());
            }
        }
        if random.random_bool(0.3) {
            let via = node(&mut map, (column, row), &[]);
            map.add_restriction(id, Via::Node(via), id - 1, Tags(&[("restriction", "no_left_turn")]));
        }
        if random.random_bool(0.3) {
            let kind = *["no_straight_on", "only_straight_on"].choose(random).unwrap();
            map.add_restriction(id - 2, Via::Ways(vec![id]), id + 2, Tags(&[("restriction", kind)]));
        }
    }
    Roads::new(map)
}

fn random_start(random: &mut StdRng) -> Start {
    let span = if random.random_bool(0.8) { 0.0..700.0 } else { -900.0..1600.0 };
    let heading_deg = random.random_bool(0.8).then(|| random.random_range(0.0..360.0));
    Start {
        position: at(random.random_range(span.clone()), random.random_range(span)),
        motion: if random.random_bool(0.5) { Motion::Moving { heading_deg } } else { Motion::Still },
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

        if random.random_bool(0.5) {
            for profile in Profile::ALL {
                roads.prepare(profile);
            }
        }
        let count = random.random_range(1..80);
        let mut listed: Vec<_> = (0..count).collect();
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
        listed.retain(|&rider| seconds(rider).is_finite());
        listed.truncate(limit);
        prop_assert_eq!(ranking.quickest.iter().map(|(rider, ..)| *rider).collect::<Vec<_>>(), listed);
        for rider in (count..300).filter(|&rider| seconds(rider) <= ranking.time_to_beat_s) {
            prop_assert!(distance_m(rider) <= ranking.reach_m);
        }
    }
}
