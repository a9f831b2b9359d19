//! A zone's outline from a centre and a radius.

use std::f64::consts::PI;

use geo::{BooleanOps, Coord, LineString, Polygon, Rect, Translate};

use super::{Geometry, InvalidArea, MAX_LATITUDE, METRES_PER_DEGREE, Position, outline::RADII_M};

const SIDES: u32 = 256;
/// Room for the rounding of vertices to about a centimetre.
const MARGIN_M: f64 = 0.02;

/// A polygon around the circle, in two parts if it lies across 180°.
pub fn circle(centre: Position, radius_m: f64) -> Result<Geometry, InvalidArea> {
    if !RADII_M.contains(&radius_m) {
        return Err(InvalidArea::Radius);
    }
    // Edges are straight in degrees, and far from the equator that bends them inwards by up to half as much again.
    let sag = 1.0 - (PI / f64::from(SIDES)).cos();
    let reach_m = radius_m * (1.0 + 2.0 * sag) + MARGIN_M;
    if centre.lat.abs() + reach_m / METRES_PER_DEGREE > MAX_LATITUDE {
        return Err(InvalidArea::Polar);
    }
    let vertex = |side| {
        let vertex = centre.travel(360.0 * f64::from(side) / f64::from(SIDES), reach_m);
        // Kept beside the centre, even where that is beyond 180°.
        let east = (vertex.lon - centre.lon + 180.0).rem_euclid(360.0) - 180.0;
        Coord { x: centre.lon + east, y: vertex.lat }
    };
    let whole = Polygon::new((0..SIDES).map(vertex).collect(), Vec::new());
    let parts = if whole.exterior().coords().all(|vertex| vertex.x.abs() <= 180.0) {
        vec![whole]
    } else {
        split_at_180(&whole, centre)
    };
    let polygons = parts.iter().map(|part| vec![rounded(part.exterior())]);
    // Rounding leaves nothing of a part that barely reached over.
    let has_width = |rings: &Vec<LineString>| rings[0].coords().any(|vertex| vertex.x.abs() < 180.0);
    Ok(Geometry { polygons: polygons.filter(has_width).collect(), ..Geometry::default() })
}

fn split_at_180(whole: &Polygon, centre: Position) -> Vec<Polygon> {
    let near_180 = if centre.lon < 0.0 { whole.translate(360.0, 0.0) } else { whole.clone() };
    // No larger than they need be, since clipping rounds to a share of its input's extent.
    let clip = |west: f64| {
        let side = Rect::new((west, centre.lat - 3.0), (west + 45.0, centre.lat + 3.0));
        near_180.intersection(&side.to_polygon())
    };
    clip(135.0).into_iter().chain(clip(180.0).translate(-360.0, 0.0)).collect()
}

fn rounded(ring: &LineString) -> LineString {
    let round = |degrees: f64| (degrees * 1e7).round() / 1e7;
    ring.coords().map(|vertex| Coord { x: round(vertex.x).clamp(-180.0, 180.0), y: round(vertex.y) }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::spatial::Area;

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn a_circle_covers_its_radius_and_little_more(
            lat in -83.0..83.0,
            lon in prop_oneof![-180.0..180.0, 179.99..180.0, -180.0..-179.99, Just(180.0)],
            radius_m in prop_oneof![10.0..2_000.0, RADII_M],
            bearings in prop::collection::vec(0.0..360.0, 20),
        ) {
            let centre = Position::new(lat, lon)?;
            let area = Area::new(circle(centre, radius_m)?)?;
            prop_assert!(area.covers(centre));
            for bearing in bearings {
                prop_assert!(area.covers(centre.travel(bearing, radius_m)));
                prop_assert!(!area.covers(centre.travel(bearing, radius_m * 1.000_25 + 0.05)));
            }
        }
    }
}
