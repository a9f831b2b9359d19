//! Geometry on Redis's sphere. No I/O.

mod area;
mod bbox;
mod cell;
mod circle;
mod edge_index;
mod geometry;
mod outline;
mod position;
pub mod schema;
mod sweep;
mod vicinity;
mod zones;

pub use self::{
    area::Area,
    bbox::BoundingBox,
    cell::Cell,
    circle::circle,
    geometry::Geometry,
    outline::{InvalidArea, outline_as_wkt},
    position::{
        EARTH_RADIUS_M, InvalidPosition, MAX_FINDABLE_LATITUDE, MAX_LATITUDE, METRES_PER_DEGREE, Position, chord_m,
    },
    vicinity::Vicinity,
    zones::{SharedZones, Zone, ZoneIndex},
};
