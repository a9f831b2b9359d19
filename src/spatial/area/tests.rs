use std::f64::consts::TAU;

use geo::{
    LineIntersection, LineString, Polygon,
    coordinate_position::{CoordPos, coord_pos_relative_to_ring},
    line_intersection::line_intersection,
};
use proptest::prelude::*;
use wkt::ToWkt;

use super::*;
use crate::spatial::{geometry::Rings, sweep::SIDE_TESTS};

fn new(text: &str) -> Result<Area, InvalidArea> {
    Area::new(text.parse()?)
}

fn of_parts(polygons: Vec<Rings>) -> Result<Area, InvalidArea> {
    Area::new(Geometry { polygons, ..Geometry::default() })
}

fn covers(area: &str, lat: f64, lon: f64) -> bool {
    new(area).unwrap().covers(Position::new(lat, lon).unwrap())
}

fn ring(vertices: impl IntoIterator<Item = (f64, f64)>) -> LineString {
    let mut ring: LineString = vertices.into_iter().collect();
    ring.close();
    ring
}

/// The definition, with no index.
fn plainly_covers(parts: &[Rings], point: Coord) -> bool {
    let place = |ring| coord_pos_relative_to_ring(point, ring);
    parts.iter().any(|rings| {
        place(&rings[0]) != CoordPos::Outside && rings[1..].iter().all(|hole| place(hole) != CoordPos::Inside)
    })
}

#[test]
fn edges_are_inside_and_holes_are_not() {
    let ring = "POLYGON((0 0, 0 4, 4 4, 4 0, 0 0), (1 1, 1 3, 3 3, 3 1, 1 1))";
    let inside = [(0.5, 0.5), (0.0, 2.0), (4.0, 4.0), (1.0, 2.0), (2.0, 2.0), (5.0, 2.0)];
    assert_eq!(inside.map(|(lat, lon)| covers(ring, lat, lon)), [true, true, true, true, false, false]);
}

#[test]
fn a_zone_split_at_180_covers_both_sides_and_not_the_far_side() {
    let split = "MULTIPOLYGON(((179 0, 180 0, 180 1, 179 1, 179 0)), ((-180 0, -179 0, -179 1, -180 1, -180 0)))";
    assert_eq!([179.5, -179.5, 180.0, 10.0].map(|lon| covers(split, 0.5, lon)), [true, true, true, false]);
}

#[test]
fn each_refusal_names_its_cause() {
    for (text, cause) in [
        ("POLYGON((0 0, 2 2, 2 0, 0 2, 0 0))", "crosses itself at lon 1.000000 lat 1.000000"),
        ("POLYGON((0 0, 1 1, 2 2, 2 0, 1 1, 0 2, 0 0))", "crosses itself at lon 1.000000 lat 1.000000"),
        ("POLYGON((0 0, 1 0, 2 0, 0 0))", "crosses itself"),
        ("POLYGON((0 0, 4 0, 4 4, 0 4, 0 0), (3 1, 5 1, 5 2, 3 1))", "crosses itself at lon 4.0"),
        ("POLYGON((0 0, 4 0, 4 4, 0 0), (7 7, 8 7, 8 8, 7 7))", "hole outside"),
        // This hole lies in a bay, with every vertex on the shore.
        ("POLYGON((0 0, 4 0, 4 4, 2 1, 0 4, 0 0), (0 4, 2 1, 4 4, 0 4))", "hole outside"),
        ("POLYGON((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 8 1, 8 8, 1 1), (5 2, 7 2, 7 4, 5 2))", "over another hole"),
        ("POLYGON((179 0, -179 0, -179 1, 179 1, 179 0))", "split it there"),
        ("POLYGON((179 0, 181 0, 181 1, 179 0))", "split it there"),
        ("POLYGON((950000 1950000, 960000 1950000, 960000 1960000, 950000 1950000))", "projected"),
        ("POLYGON((37 127, 38 127, 38 128, 37 127))", "longitude first"),
        ("POLYGON((0 0, 4 0, 4 4))", "does not end there"),
        ("POLYGON((0 0, 4 0, 0 0))", "fewer than three"),
        ("POLYGON(EMPTY, (0 0, 4 0, 4 4, 0 0))", "fewer than three"),
        ("POLYGON EMPTY", "is empty"),
        (r#"{"type": "MultiPolygon", "coordinates": []}"#, "is empty"),
        (r#"{"type": "Point", "coordinates": [0, 0]}"#, "not a point"),
    ] {
        let complaint = new(text).unwrap_err().to_string();
        assert!(complaint.contains(cause), "{cause:?} is not in {complaint:?}");
    }
}

/// A point at some distance from (0, 0), some share of the way round.
fn polar(distance: f64, turn: f64) -> (f64, f64) {
    (distance * (turn * TAU).cos(), distance * (turn * TAU).sin())
}

#[test]
fn no_shape_costs_more_than_n_log_n_to_check_or_log_squared_n_to_ask() {
    const VERTICES: u32 = 12_000;
    let turn = |step: u32| f64::from(step) / f64::from(VERTICES);
    let star = || ring((0..VERTICES).map(|step| polar(if step % 2 == 0 { 1.0 } else { 0.01 }, turn(step))));
    let ray = |step| ring([polar(0.01, turn(step)), polar(1.0, turn(step)), polar(1.0, turn(step + 1))]);
    let rays = || (0..VERTICES).step_by(3).map(ray);
    let frame = ring([(-2.0, -2.0), (2.0, -2.0), (2.0, 2.0), (-2.0, 2.0)]);
    let work_since = |before: usize| SIDE_TESTS.get() - before;
    let (n, log_n) = (VERTICES as usize, VERTICES.ilog2() as usize + 1);

    let many_holes = vec![[frame].into_iter().chain(rays()).collect()];
    let many_parts = rays().map(|ray| vec![ray]).collect();
    for parts in [vec![vec![star()]], many_holes, many_parts] {
        let before = SIDE_TESTS.get();
        let area = of_parts(parts.clone()).unwrap();
        assert!(work_since(before) < 12 * n * log_n, "{} tests to check it", work_since(before));
        for step in 0..30 {
            let (point, before) = (polar(0.5, f64::from(step) * 0.033_31).into(), SIDE_TESTS.get());
            assert_eq!(area.covers_point(point), plainly_covers(&parts, point));
            assert!(work_since(before) < log_n * log_n, "{} tests for a point", work_since(before));
        }
    }

    // Nearly every pair of these edges crosses.
    let scribble = ring((0..VERTICES).map(|step| polar(1.0, f64::from(step) * 0.499_97)));
    let before = SIDE_TESTS.get();
    assert!(matches!(of_parts(vec![vec![scribble]]), Err(InvalidArea::Crossing(_))));
    assert!(work_since(before) < n);
}

#[test]
fn parts_may_cross_unless_hundreds_do_in_one_place() {
    let needle = |step: u32| {
        let turn = f64::from(step) / 1300.0;
        vec![ring([polar(1.0, turn), polar(1.0, turn + 0.5), polar(1.0, turn + 0.5001)])]
    };
    assert!(of_parts((0..500).map(needle).collect()).is_ok());
    assert_eq!(of_parts((0..600).map(needle).collect()).unwrap_err(), InvalidArea::TooManyLayers);

    let link = |step: u32| {
        let west = f64::from(step) / 100.0;
        vec![ring([(west, 0.0), (west + 0.015, 0.0), (west + 0.007, 1.0)])]
    };
    assert!(of_parts((0..2_000).map(link).collect()).is_ok());
}

/// Rings on a small grid, where shared vertices, shared edges and upright edges are common.
fn small_ring() -> impl Strategy<Value = LineString> {
    let vertex = || (0..7, 0..7).prop_map(|(x, y): (i32, i32)| (f64::from(x), f64::from(y)));
    let rectangle = (vertex(), vertex()).prop_map(|(a, b)| Rect::new(a, b).to_polygon().exterior().clone());
    let any = prop::collection::vec(vertex(), 3..6).prop_map(ring);
    prop_oneof![rectangle, any].prop_filter("has an edge of no length", |ring| {
        ring.0.len() >= 4 && ring.lines().all(|edge| edge.start != edge.end)
    })
}

fn simple_ring() -> impl Strategy<Value = LineString> {
    small_ring().prop_filter("meets itself", |ring| !cross(std::slice::from_ref(ring)))
}

fn small_part() -> impl Strategy<Value = Rings> {
    let frame = ring([(0.0, 0.0), (6.0, 0.0), (6.0, 6.0), (0.0, 6.0)]);
    (prop_oneof![Just(frame), simple_ring()], prop::collection::vec(simple_ring(), 0..3))
        .prop_map(|(outer, holes)| [vec![outer], holes].concat())
}

/// Whether rings cross each other or meet themselves, by trying every pair of edges.
fn cross(rings: &[LineString]) -> bool {
    let numbered = rings.iter().enumerate();
    let edges: Vec<_> =
        numbered.flat_map(|(ring, edges)| edges.lines().enumerate().map(move |at| (ring, at))).collect();
    let mut pairs = edges.iter().enumerate().flat_map(|(index, a)| edges[..index].iter().map(move |b| (a, b)));
    pairs.any(|(&(ring, (index, edge)), &(other_ring, (other_index, other)))| {
        let are_consecutive = [1, rings[ring].0.len() - 2].contains(&index.abs_diff(other_index));
        match line_intersection(edge, other) {
            Some(LineIntersection::SinglePoint { .. }) if ring == other_ring => !are_consecutive,
            Some(LineIntersection::SinglePoint { is_proper, .. }) => is_proper,
            Some(LineIntersection::Collinear { .. }) => ring == other_ring,
            None => false,
        }
    })
}

fn wkt(parts: &[Rings]) -> String {
    let polygon = |rings: &Rings| Polygon::new(rings[0].clone(), rings[1..].to_vec());
    parts.iter().map(polygon).collect::<MultiPolygon>().wkt_string()
}

fn grid() -> impl Iterator<Item = Coord> {
    (-1..14).flat_map(|x| (-1..14).map(move |y| Coord { x: f64::from(x) / 2.0, y: f64::from(y) / 2.0 }))
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn the_sweep_refuses_what_a_test_of_every_pair_would(ring in small_ring(), part in small_part()) {
        for rings in [vec![ring], part] {
            prop_assert_eq!(wkt(std::slice::from_ref(&rings)).parse::<Area>().is_err(), cross(&rings));
        }
    }

    #[test]
    fn a_stored_outline_covers_the_union_of_its_parts_less_their_holes(
        parts in prop::collection::vec(small_part().prop_filter("crosses", |rings| !cross(rings)), 1..4),
    ) {
        let area: Area = wkt(&parts).parse()?;
        for point in grid() {
            prop_assert_eq!(area.covers_point(point), plainly_covers(&parts, point), "{:?}", point);
        }
    }

    #[test]
    fn a_new_outline_is_refused_just_if_a_hole_is_misplaced(
        rings in small_part().prop_filter("crosses", |rings| !cross(rings)),
    ) {
        use geo::Relate;
        let filled: Vec<_> = rings.iter().map(|ring| Polygon::new(ring.clone(), Vec::new())).collect();
        let (outer, holes) = (&filled[0], &filled[1..]);
        let do_holes_overlap = holes.len() == 2 && holes[0].relate(&holes[1]).matches("2********")?;
        let is_sound = holes.iter().all(|hole| outer.relate(hole).is_covers()) && !do_holes_overlap;
        prop_assert_eq!(of_parts(vec![rings]).is_ok(), is_sound);
    }
}
