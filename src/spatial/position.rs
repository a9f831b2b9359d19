//! A point on the Earth.

use geo::{Bearing, Destination, Distance, HaversineMeasure, Point};
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;

/// The radius that Redis measures with.
pub const EARTH_RADIUS_M: f64 = 6_372_797.560_856;
/// The length of a degree of latitude.
pub const METRES_PER_DEGREE: f64 = EARTH_RADIUS_M * std::f64::consts::PI / 180.0;
/// Redis indexes nothing nearer a pole.
pub const MAX_LATITUDE: f64 = 85.051_128_78;
/// Just inside [`MAX_LATITUDE`], on which Redis never finds a member.
pub const MAX_FINDABLE_LATITUDE: f64 = 85.051_128;

const SPHERE: HaversineMeasure = HaversineMeasure::new(EARTH_RADIUS_M);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum InvalidPosition {
    #[error("must be between -85.05112878 and 85.05112878")]
    Latitude,
    #[error("must be between -180 and 180")]
    Longitude,
    #[error("must not be exactly 0 when lon is too, which is what a device reports when it has no position")]
    NullIsland,
}

impl InvalidPosition {
    pub fn field(self) -> &'static str {
        if self == Self::Longitude { "lon" } else { "lat" }
    }

    /// The complaint with its subject.
    pub fn sentence(self) -> String {
        format!("{} {self}", self.field())
    }
}

/// Degrees of latitude and longitude. Input also takes `latitude`, `longitude` and `lng`.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Position {
    #[schema(minimum = -85.051_128_78, maximum = 85.051_128_78)]
    pub(super) lat: f64,
    #[schema(minimum = -180, maximum = 180)]
    pub(super) lon: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    #[serde(alias = "latitude")]
    lat: f64,
    #[serde(alias = "longitude", alias = "lng")]
    lon: f64,
}

/// Takes only an object. The derived code would take an array too, and read GeoJSON's order the wrong way round.
impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Named;
        impl<'de> de::Visitor<'de> for Named {
            type Value = Position;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("an object with lat and lon")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, object: A) -> Result<Position, A::Error> {
                let Unchecked { lat, lon } = Unchecked::deserialize(de::value::MapAccessDeserializer::new(object))?;
                Position::reported(lat, lon).map_err(|error| de::Error::custom(error.sentence()))
            }
        }
        from.deserialize_map(Named)
    }
}

impl Position {
    pub fn new(lat: f64, lon: f64) -> Result<Self, InvalidPosition> {
        if !(-MAX_LATITUDE..=MAX_LATITUDE).contains(&lat) {
            Err(InvalidPosition::Latitude)
        } else if !(-180.0..=180.0).contains(&lon) {
            Err(InvalidPosition::Longitude)
        } else {
            Ok(Self { lat, lon })
        }
    }

    /// Where something is said to be. Unlike the centre of a search, that is never exactly (0, 0).
    pub fn reported(lat: f64, lon: f64) -> Result<Self, InvalidPosition> {
        if lat == 0.0 && lon == 0.0 { Err(InvalidPosition::NullIsland) } else { Self::new(lat, lon) }
    }

    pub fn lat(self) -> f64 {
        self.lat
    }

    pub fn lon(self) -> f64 {
        self.lon
    }

    /// Latitude and longitude in units of 10⁻⁷ degrees, about a centimetre.
    pub fn to_e7(self) -> [i32; 2] {
        [self.lat, self.lon].map(|degrees| (degrees * 1e7).round() as i32)
    }

    pub fn from_e7([lat, lon]: [i32; 2]) -> Self {
        Self { lat: (f64::from(lat) / 1e7).clamp(-MAX_LATITUDE, MAX_LATITUDE), lon: f64::from(lon) / 1e7 }
    }

    /// Longitude and latitude for Redis, which accepts members on its northern and eastern edges and then never
    /// finds them.
    pub fn for_redis(self) -> (f64, f64) {
        let Self { lat, lon } = Self::from_e7(self.to_e7());
        (if lon >= 180.0 { -180.0 } else { lon }, lat.clamp(-MAX_FINDABLE_LATITUDE, MAX_FINDABLE_LATITUDE))
    }

    pub fn distance_m(self, other: Self) -> f64 {
        SPHERE.distance(Point::from(self), Point::from(other))
    }

    pub fn bearing_deg(self, to: Self) -> f64 {
        SPHERE.bearing(self.into(), to.into())
    }

    /// Where one ends up after `distance_m` on a bearing.
    #[must_use]
    pub fn travel(self, bearing_deg: f64, distance_m: f64) -> Self {
        let end = SPHERE.destination(self.into(), bearing_deg, distance_m);
        Self { lat: end.y().clamp(-MAX_LATITUDE, MAX_LATITUDE), lon: end.x() }
    }

    /// The point in space, in metres from the Earth's centre. Straight lines between these rank like distances on
    /// the sphere, with no special case at 180°.
    pub fn in_space(self) -> [f64; 3] {
        let ((sin_lat, cos_lat), (sin_lon, cos_lon)) =
            (self.lat.to_radians().sin_cos(), self.lon.to_radians().sin_cos());
        [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat].map(|part| part * EARTH_RADIUS_M)
    }
}

/// The straight line between two points [in space](Position::in_space) that are this far apart on the sphere.
pub fn chord_m(distance_m: f64) -> f64 {
    2.0 * EARTH_RADIUS_M * (distance_m / (2.0 * EARTH_RADIUS_M)).sin()
}

impl From<Position> for Point {
    fn from(position: Position) -> Self {
        Self::new(position.lon, position.lat)
    }
}

/// Shows no coordinates, so that no log line can.
impl std::fmt::Debug for Position {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Position").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_that_are_not_numbers_are_refused() {
        assert_eq!(Position::new(f64::NAN, 0.0), Err(InvalidPosition::Latitude));
        assert_eq!(Position::new(0.0, f64::INFINITY), Err(InvalidPosition::Longitude));
    }

    #[test]
    fn seven_decimals_survive_storage() {
        let position = Position::new(53.444_510_1, -2.925_173).unwrap();
        assert_eq!(Position::from_e7(position.to_e7()), position);
    }
}
