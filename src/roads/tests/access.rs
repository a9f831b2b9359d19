//! Private roads, destination roads and gates.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::*;

const PRIVATE: &[(&str, &str)] = &[("access", "private")];
const DESTINATION: &[(&str, &str)] = &[("access", "destination")];
const PRIVATE_GATE: &[(&str, &str)] = &[("barrier", "gate"), ("access", "private")];

#[test]
fn a_restricted_road_is_for_starting_and_ending_only() {
    for tags in [PRIVATE, DESTINATION] {
        let roads = Roads::new(with_detour(Map::default(), tags));
        let (west, within, east) = (at(50.0, 0.0), at(150.0, 0.0), at(350.0, 0.0));
        for profile in Profile::ALL {
            let rides = [(west, east), (west, within), (within, east), (within, at(250.0, 0.0))];
            assert_eq!(rides.map(|(from, to)| metres(&roads, profile, from, to)), [700, 100, 200, 100]);
        }
    }
}

#[test]
fn a_private_gate_is_no_short_cut() {
    let mut map = Map::default();
    node(&mut map, (2, 0), PRIVATE_GATE);
    let roads = Roads::new(with_detour(map, &[]));
    assert_eq!(metres(&roads, Profile::Car, at(50.0, 0.0), at(350.0, 0.0)), 700);
    assert_eq!(metres(&roads, Profile::Car, at(50.0, 0.0), at(150.0, 0.0)), 100);
}

#[test]
fn an_estate_whose_only_tags_are_on_its_gates_is_entered_by_the_nearer_one() {
    let mut map = Map::default();
    for gate in [(2, 0), (6, 0)] {
        node(&mut map, gate, PRIVATE_GATE);
    }
    street(&mut map, 1, &[(0, 0), (1, 0), (2, 0), (6, 0), (7, 0), (8, 0)], &[]);
    street(&mut map, 2, &[(1, 0), (1, 5), (7, 5), (7, 0)], &[]);
    let roads = Roads::new(map);
    let (west, door, east) = (at(50.0, 0.0), at(300.0, 0.0), at(750.0, 0.0));
    let rides = [(west, door), (east, door), (door, east), (west, east)];
    assert_eq!(rides.map(|(from, to)| metres(&roads, Profile::Car, from, to)), [250, 450, 450, 1700]);
}

#[test]
fn business_on_a_destination_road_does_not_open_a_private_one() {
    let mut map = Map::default();
    street(&mut map, 1, &[(0, 0), (1, 0)], &[]);
    street(&mut map, 2, &[(1, 0), (3, 0)], PRIVATE);
    street(&mut map, 3, &[(1, 0), (1, 2), (3, 2), (3, 0), (4, 0)], DESTINATION);
    let (roads, west, east) = (Roads::new(map), at(50.0, 0.0), at(350.0, 0.0));
    assert_eq!([metres(&roads, Profile::Car, west, east), metres(&roads, Profile::Car, east, west)], [700, 700]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, ..crate::test_support::seeded() })]

    /// A public ring road surrounds a grid of every kind of access.
    #[test]
    fn every_door_is_reached_and_nobody_on_the_ring_cuts_through(seed: u64) {
        const SIDE: i32 = 8;
        let random = &mut StdRng::seed_from_u64(seed);
        let (mut map, mut restricted) = (Map::default(), Vec::new());
        let is_on_ring = |(column, row): (i32, i32)| column % SIDE == 0 || row % SIDE == 0;
        let junctions = (0..=SIDE).step_by(2).flat_map(|column| (0..=SIDE).step_by(2).map(move |row| (column, row)));
        let blocks = junctions.flat_map(|(x, y)| [[(x, y), (x + 1, y), (x + 2, y)], [(x, y), (x, y + 1), (x, y + 2)]]);
        let blocks: Vec<_> = blocks.filter(|[.., (x, y)]| *x <= SIDE && *y <= SIDE).collect();
        let place = |(column, row): (i32, i32)| at(f64::from(column) * 100.0, f64::from(row) * 100.0);
        for (id, block) in (0..).zip(&blocks) {
            let kinds = [(&[][..], &[][..]), (PRIVATE, &[]), (DESTINATION, &[]), (&[], PRIVATE_GATE)];
            let (way, middle) = if is_on_ring(block[1]) { kinds[0] } else { *kinds.choose(random).unwrap() };
            node(&mut map, block[1], middle);
            street(&mut map, id, block, way);
            restricted.extend((!way.is_empty() || !middle.is_empty()).then(|| place(block[1])));
        }
        let roads = Roads::new(map);
        for _ in 0..60 {
            let [from, to] = [(); 2].map(|()| blocks.choose(random).unwrap());
            let [start, end] = [from, to].map(|block| {
                let [first, middle] = [block[0], block[1]].map(place);
                first.travel(first.bearing_deg(middle), random.random_range(20.0..90.0))
            });
            let route = roads.route(&Start::at_rest(start, Profile::Car), end).unwrap();
            prop_assert!(roads.nearest_road(start, Profile::Car).unwrap().distance_m(start) < 1.0);
            if is_on_ring(from[1]) && is_on_ring(to[1]) {
                prop_assert!(!restricted.iter().any(|&middle| passes(&route, middle)));
            }
        }
    }
}
