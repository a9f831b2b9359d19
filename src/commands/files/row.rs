//! One row's cells, by field.

use super::{cells, is_blank};
use crate::spatial::{Geometry, InvalidPosition, Position};

/// Its errors are reasons for refusing the row.
#[derive(PartialEq, Eq, Hash)]
pub struct Row {
    pub(super) cells: Vec<(&'static str, String)>,
    pub(super) swap_axes: bool,
}

impl Row {
    /// A field's cell, unless it is empty.
    pub fn get(&self, field: &str) -> Option<&str> {
        let cell = self.cells.iter().find(|(known, _)| *known == field)?.1.trim();
        // A space after the separator hides the quotes from the CSV reader.
        let unquoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
        let cell = unquoted.filter(|unquoted| !unquoted.contains('"')).map_or(cell, str::trim);
        Some(cell).filter(|cell| !cell.is_empty())
    }

    /// A field's cell, unless it is empty or says that the value is unknown.
    pub fn known(&self, field: &str) -> Option<&str> {
        self.get(field).filter(|cell| !is_blank(cell))
    }

    pub fn required(&self, field: &str) -> Result<&str, String> {
        self.get(field).ok_or_else(|| format!("{field} is missing"))
    }

    pub fn required_id(&self, field: &str) -> Result<&str, String> {
        // Unlike `NA` and the like, these are nobody's id.
        let is_null = |cell: &&str| ["null", "\\n", "#n/a"].iter().any(|null| cell.eq_ignore_ascii_case(null));
        let cell = self.get(field).filter(|cell| !is_null(cell));
        cells::id(field, cell.ok_or_else(|| format!("{field} is missing"))?)
    }

    pub fn number(&self, field: &str) -> Result<Option<f64>, String> {
        self.known(field).map(|cell| cells::number(field, cell)).transpose()
    }

    /// One that is not negative.
    pub fn whole_number(&self, field: &str) -> Result<Option<u32>, String> {
        let Some(number) = self.number(field)? else { return Ok(None) };
        let is_whole = number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number);
        if is_whole {
            Ok(Some(number as u32))
        } else {
            Err(format!("{field} is {number}, and must be a whole number from 0"))
        }
    }

    pub fn required_number(&self, field: &str) -> Result<f64, String> {
        self.number(field)?.ok_or_else(|| format!("{field} is missing"))
    }

    pub fn flag(&self, field: &str) -> Result<Option<bool>, String> {
        self.known(field).map(|cell| cells::flag(field, cell)).transpose()
    }

    pub fn geometry(&self) -> Result<Option<Geometry>, String> {
        let Some(cell) = self.known("geometry") else { return Ok(None) };
        let mut geometry: Geometry = cell.parse().map_err(|error| format!("geometry {error}"))?;
        if self.swap_axes {
            geometry.swap_axes();
        }
        Ok(Some(geometry))
    }

    /// From `lat` and `lon`, or else from a point in `geometry`.
    pub fn position(&self) -> Result<Position, String> {
        let has_coordinates = self.known("lat").is_some() && self.known("lon").is_some();
        let geometry = if has_coordinates { None } else { self.geometry()? };
        let (lat, lon) = match geometry {
            Some(geometry) => {
                let point = geometry.only_point().ok_or_else(|| format!("must be a point, not {}", geometry.kind()))?;
                (point.y, point.x)
            }
            None if self.cells.iter().all(|(field, _)| *field != "lat") => return Err("geometry is missing".into()),
            None => (self.required_number("lat")?, self.required_number("lon")?),
        };
        checked(lat, lon)
    }

    /// For a table that has several places in a row.
    pub fn position_in(&self, lat_field: &str, lon_field: &str) -> Result<Position, String> {
        let (lat_field, lon_field) = if self.swap_axes { (lon_field, lat_field) } else { (lat_field, lon_field) };
        let (lat, lon) = (self.required_number(lat_field)?, self.required_number(lon_field)?);
        checked(lat, lon).map_err(|reason| format!("{lat_field} and {lon_field}: {reason}"))
    }
}

fn checked(lat: f64, lon: f64) -> Result<Position, String> {
    Position::reported(lat, lon).map_err(|error| {
        let looks_swapped = error == InvalidPosition::Latitude && Position::new(lon, lat).is_ok();
        error.sentence() + if looks_swapped { ": see --swap-axes" } else { "" }
    })
}
