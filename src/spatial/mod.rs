//! Geometry on Redis's sphere. No I/O.

mod area;
mod bbox;
mod cell;
mod outline;
mod position;
mod zones;

pub use self::{
    area::Area,
    bbox::BoundingBox,
    cell::Cell,
    outline::InvalidArea,
    position::{EARTH_RADIUS_M, InvalidPosition, MAX_LATITUDE, METRES_PER_DEGREE, Position, chord_m},
    zones::{SharedZones, Zone, ZoneIndex},
};
