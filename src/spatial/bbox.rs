//! Rectangles of longitude and latitude.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::{PartialSchema, ToSchema, openapi};

use super::{MAX_LATITUDE, METRES_PER_DEGREE, Position};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum InvalidBox {
    #[error("must be four numbers: west,south,east,north")]
    Shape,
    #[error("must have longitudes from -180 to 180 and latitudes from -90 to 90, in the order west,south,east,north")]
    Range,
    #[error("must not have its south above its north")]
    UpsideDown,
}

/// Includes its edges. It crosses 180° when `west > east`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 4]", into = "[f64; 4]")]
pub struct BoundingBox {
    pub(super) west: f64,
    pub(super) south: f64,
    pub(super) east: f64,
    pub(super) north: f64,
}

impl BoundingBox {
    /// The smallest box that holds a circle.
    pub fn around(centre: Position, radius_m: f64) -> Self {
        let reach = radius_m / METRES_PER_DEGREE;
        let (south, north) = (centre.lat - reach, centre.lat + reach);
        if south <= -90.0 || north >= 90.0 {
            return Self { west: -180.0, south: south.max(-90.0), east: 180.0, north: north.min(90.0) };
        }
        let half_width = (reach.to_radians().sin() / centre.lat.to_radians().cos()).asin().to_degrees();
        Self { west: wrap(centre.lon - half_width), south, east: wrap(centre.lon + half_width), north }
    }

    pub fn contains(&self, position: Position) -> bool {
        (self.south..=self.north).contains(&position.lat) && self.spans(position.lon)
    }

    /// Whether exchanging a position's latitude and longitude would put it inside.
    pub fn contains_swapped(&self, position: Position) -> bool {
        Position::new(position.lon(), position.lat()).is_ok_and(|swapped| self.contains(swapped))
    }

    /// The same, for a position that is farther out than any order goes.
    pub fn is_surely_swapped(&self, position: Position) -> bool {
        const BEYOND_ANY_ORDER_M: f64 = 200_000.0;
        self.contains_swapped(position) && self.distance_m(position) > BEYOND_ANY_ORDER_M
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.south <= other.north && other.south <= self.north && (self.spans(other.west) || other.spans(self.west))
    }

    fn spans(&self, lon: f64) -> bool {
        let within = |lon| match self.west <= self.east {
            true => self.west <= lon && lon <= self.east,
            false => self.west <= lon || lon <= self.east,
        };
        // 180 and -180 are one meridian.
        within(lon) || (lon.abs() >= 180.0 && within(-lon))
    }

    pub fn width_deg(&self) -> f64 {
        self.east - self.west + if self.west > self.east { 360.0 } else { 0.0 }
    }

    pub fn height_deg(&self) -> f64 {
        self.north - self.south
    }

    /// The middle in longitude and latitude, moved if need be to where Redis can search.
    pub fn centre(&self) -> Position {
        let lat = f64::midpoint(self.south, self.north).clamp(-MAX_LATITUDE, MAX_LATITUDE);
        Position { lat, lon: wrap(self.west + self.width_deg() / 2.0) }
    }

    /// The width and height of a `BYBOX` about [`Self::centre`] that covers this box. Redis measures the width at each
    /// member's own latitude, so it is taken where the box is widest.
    pub fn covering_size_m(&self) -> (f64, f64) {
        let widest_at = 0.0_f64.clamp(self.south, self.north);
        let centre = self.centre().lat;
        let height_deg = 2.0 * (self.north - centre).max(centre - self.south);
        (self.width_deg() * widest_at.to_radians().cos() * METRES_PER_DEGREE, height_deg * METRES_PER_DEGREE)
    }

    /// The distance to the nearest point of the box, which is 0 from inside it.
    pub fn distance_m(&self, from: Position) -> f64 {
        if self.spans(from.lon) {
            return (from.lat - from.lat.clamp(self.south, self.north)).abs() * METRES_PER_DEGREE;
        }
        let gap = |edge: f64| wrap(edge - from.lon).abs();
        let lon = if gap(self.west) < gap(self.east) { self.west } else { self.east };
        // Along a meridian the distance has one minimum, poleward of the point; failing that, an end is nearest.
        let closest = from.lat.to_radians().tan().atan2(gap(lon).to_radians().cos()).to_degrees();
        [closest.clamp(self.south, self.north), self.south, self.north]
            .map(|lat| from.distance_m(Position { lat, lon }))
            .into_iter()
            .fold(f64::INFINITY, f64::min)
    }

    /// The box as one or two that do not cross 180°.
    pub fn halves(&self) -> impl Iterator<Item = Self> + use<> {
        let halves = match self.west <= self.east {
            true => [Some(*self), None],
            false => [Some(Self { east: 180.0, ..*self }), Some(Self { west: -180.0, ..*self })],
        };
        halves.into_iter().flatten()
    }
}

fn wrap(lon: f64) -> f64 {
    if lon.abs() <= 180.0 { lon } else { (lon + 180.0).rem_euclid(360.0) - 180.0 }
}

impl TryFrom<[f64; 4]> for BoundingBox {
    type Error = InvalidBox;

    fn try_from([west, south, east, north]: [f64; 4]) -> Result<Self, InvalidBox> {
        if !(west.abs() <= 180.0 && east.abs() <= 180.0 && south.abs() <= 90.0 && north.abs() <= 90.0) {
            Err(InvalidBox::Range)
        } else if south > north {
            Err(InvalidBox::UpsideDown)
        } else {
            Ok(Self { west, south, east, north })
        }
    }
}

impl From<BoundingBox> for [f64; 4] {
    fn from(bbox: BoundingBox) -> Self {
        [bbox.west, bbox.south, bbox.east, bbox.north]
    }
}

/// A web map repeats the world sideways, so its view can have any longitudes, and can be wider than the world.
fn onto_the_globe([west, south, east, north]: [f64; 4]) -> [f64; 4] {
    let shows_every_longitude = (360.0..f64::INFINITY).contains(&(east - west));
    if shows_every_longitude { [-180.0, south, 180.0, north] } else { [wrap(west), south, wrap(east), north] }
}

/// Reads a query's box, whose longitudes may lie past ±180.
impl FromStr for BoundingBox {
    type Err = InvalidBox;

    fn from_str(text: &str) -> Result<Self, InvalidBox> {
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        let edges: [f64; 4] = numbers.ok().and_then(|numbers| numbers.try_into().ok()).ok_or(InvalidBox::Shape)?;
        onto_the_globe(edges).try_into()
    }
}

impl ToSchema for BoundingBox {}

impl PartialSchema for BoundingBox {
    fn schema() -> openapi::RefOr<openapi::Schema> {
        let description = "West, south, east and north, in degrees. The box crosses 180° when west is above east.";
        let edges = openapi::ArrayBuilder::new().items(f64::schema()).min_items(Some(4)).max_items(Some(4));
        edges.description(Some(description)).into()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::seeded;

    #[test]
    fn a_web_maps_view_is_wrapped_and_a_stored_box_is_not() {
        for (view, edges) in [
            ("178,-20,183,-15", [178.0, -20.0, -177.0, -15.0]),
            ("-250,-80,260,80", [-180.0, -80.0, 180.0, 80.0]),
            ("730,1,731,2", [10.0, 1.0, 11.0, 2.0]),
            ("170,1,-170,2", [170.0, 1.0, -170.0, 2.0]),
        ] {
            assert_eq!(view.parse::<BoundingBox>(), edges.try_into());
        }
        for view in ["0,0,inf,1", "NaN,0,1,1", "37,126,38,127"] {
            assert_eq!(view.parse::<BoundingBox>(), Err(InvalidBox::Range));
        }
        assert_eq!(BoundingBox::try_from([178.0, -20.0, 183.0, -15.0]), Err(InvalidBox::Range));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_wrapped_view_holds_what_any_copy_of_the_world_shows(
            west in -900..900, width in 0..500, lon in -180..=180,
        ) {
            let view: BoundingBox = format!("{west},-1,{},1", west + width).parse().unwrap();
            let is_shown = (-5..=5).any(|copy| (west..=west + width).contains(&(lon + 360 * copy)));
            prop_assert_eq!(view.contains(Position::new(0.0, f64::from(lon)).unwrap()), is_shown);
        }
    }
}
