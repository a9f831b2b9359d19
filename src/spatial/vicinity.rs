//! The ground around a private place, drawn so that its outline does not give the place away.

use serde::{Deserialize, Serialize};

use super::{METRES_PER_DEGREE, Position};

/// The side of a square in a grid that covers the earth, and never moves.
const SQUARE_M: f64 = 400.0;
/// From the middle of a square. It reaches over 150 m beyond the corners.
const RADIUS_M: f64 = 450.0;

/// A circle around the square that holds a place. Every place in a square has the same one, so however often its edge
/// is observed, it tells no more than the square. A circle around the place itself, or one shifted at random each time,
/// could be averaged out.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Vicinity {
    /// The middle of the square, as [`Position::to_e7`] gives it.
    centre: [i32; 2],
}

impl Vicinity {
    pub fn of(place: Position) -> Self {
        let middle_of_step = |degrees: f64, step: f64| ((degrees / step).floor() + 0.5) * step;
        let lat = middle_of_step(place.lat(), SQUARE_M / METRES_PER_DEGREE);
        let squares_in_row = (360.0 * METRES_PER_DEGREE * lat.to_radians().cos() / SQUARE_M).ceil();
        let degrees_east = (place.lon() + 180.0) % 360.0;
        let lon = middle_of_step(degrees_east, 360.0 / squares_in_row) - 180.0;
        Self { centre: [lat, lon].map(|degrees| (degrees * 1e7).round() as i32) }
    }

    pub fn contains(self, position: Position) -> bool {
        Position::from_e7(self.centre).distance_m(position) <= RADIUS_M
    }

    pub fn any_contains(vicinities: &[Self], position: Position) -> bool {
        vicinities.iter().any(|vicinity| vicinity.contains(position))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_place() -> impl Strategy<Value = Position> {
        let lon = prop_oneof![-180.0..=180.0, 179.99..=180.0, Just(180.0), Just(-180.0)];
        (-85.0..85.0, lon).prop_map(|(lat, lon)| Position::new(lat, lon).unwrap())
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn it_covers_all_within_150_m_and_nothing_beyond_750(place in any_place(), bearing in 0.0..360.0) {
            let vicinity = Vicinity::of(place);
            prop_assert!(vicinity.contains(place) && vicinity.contains(place.travel(bearing, 150.0)));
            prop_assert!(!vicinity.contains(place.travel(bearing, 750.0)));
        }

        #[test]
        fn it_is_the_same_for_the_doors_of_sixteen_hectares(place in any_place()) {
            let steps = || (-21..=21).map(|step| f64::from(step) * 20.0);
            let doors = steps().flat_map(|north_m| steps().map(move |east_m| place.travel(0.0, north_m).travel(90.0, east_m)));
            // One door to each 400 square metres.
            prop_assert!(doors.filter(|door| Vicinity::of(*door) == Vicinity::of(place)).count() >= 360);
        }
    }
}
