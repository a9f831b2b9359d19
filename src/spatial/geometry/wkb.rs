//! Well-known binary in hexadecimal, as spatial databases print it: ISO's, and `PostGIS`'s extension.

use geo::{Coord, LineString};
use geozero::{
    GeomProcessor,
    error::{GeozeroError, Result as Processed},
    wkb::{process_ewkb_geom, process_wkb_geom},
};

use super::{Geometry, InvalidGeometry, MAX_DEPTH, WGS_84};

/// EWKB marks a height, a measure and an SRID in the top bits of the geometry's type.
const EXTENDED_FLAGS: u32 = 0xE000_0000;

pub fn read(text: &str, into: &mut Geometry) -> Result<(), InvalidGeometry> {
    let digits = text.strip_prefix("\\x").or_else(|| text.strip_prefix("0x")).unwrap_or(text);
    let bytes = from_hex(digits).ok_or(InvalidGeometry::Unknown)?;
    let geometry_type = match *bytes.as_slice() {
        [0, a, b, c, d, ..] => u32::from_be_bytes([a, b, c, d]),
        [1, a, b, c, d, ..] => u32::from_le_bytes([a, b, c, d]),
        _ => return Err(InvalidGeometry::Unknown),
    };
    let mut unread = bytes.as_slice();
    let mut collector = Collector { into, within: Within::Point, depth: 0, srid: None };
    let outcome = match geometry_type & EXTENDED_FLAGS {
        0 => process_wkb_geom(&mut unread, &mut collector),
        _ => process_ewkb_geom(&mut unread, &mut collector),
    };
    match (outcome, collector.srid) {
        (Err(GeozeroError::IoError(_)), _) => Err(InvalidGeometry::Wkb("it ends early".into())),
        (Err(error), _) => Err(InvalidGeometry::Wkb(error.to_string())),
        (Ok(()), Some(srid)) if srid != WGS_84 => Err(InvalidGeometry::Srid(srid)),
        (Ok(()), _) if !unread.is_empty() => Err(InvalidGeometry::Wkb("there are bytes after its end".into())),
        (Ok(()), _) => Ok(()),
    }
}

fn from_hex(digits: &str) -> Option<Vec<u8>> {
    let byte = |start| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte).collect()
}

/// Unlike `geozero`'s own collector, this reserves no memory on the word of a length in the input.
struct Collector<'a> {
    into: &'a mut Geometry,
    within: Within,
    depth: usize,
    srid: Option<u32>,
}

/// What the next vertex belongs to.
enum Within {
    Point,
    Line,
    Polygon,
}

fn unsupported() -> Processed<()> {
    Err(GeozeroError::Geometry("curves are not supported".into()))
}

impl GeomProcessor for Collector<'_> {
    fn srid(&mut self, srid: Option<i32>) -> Processed<()> {
        self.srid = self.srid.or(srid.map(i32::cast_unsigned));
        Ok(())
    }

    fn xy(&mut self, x: f64, y: f64, _: usize) -> Processed<()> {
        let ring = self.into.polygons.last_mut().and_then(|rings| rings.last_mut());
        match (&self.within, ring) {
            (Within::Point, _) => self.into.points.push(Coord { x, y }),
            (Within::Polygon, Some(ring)) => ring.0.push(Coord { x, y }),
            _ => self.into.has_lines = true,
        }
        Ok(())
    }

    fn empty_point(&mut self, _: usize) -> Processed<()> {
        Ok(())
    }

    fn polygon_begin(&mut self, _: bool, _: usize, _: usize) -> Processed<()> {
        self.into.polygons.push(Vec::new());
        self.within = Within::Polygon;
        Ok(())
    }

    fn polygon_end(&mut self, _: bool, _: usize) -> Processed<()> {
        self.within = Within::Point;
        Ok(())
    }

    fn linestring_begin(&mut self, _: bool, _: usize, _: usize) -> Processed<()> {
        match (&self.within, self.into.polygons.last_mut()) {
            (Within::Polygon, Some(rings)) => rings.push(LineString(Vec::new())),
            _ => self.within = Within::Line,
        }
        Ok(())
    }

    fn linestring_end(&mut self, _: bool, _: usize) -> Processed<()> {
        if matches!(self.within, Within::Line) {
            self.within = Within::Point;
        }
        Ok(())
    }

    fn geometrycollection_begin(&mut self, _: usize, _: usize) -> Processed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(GeozeroError::Geometry(InvalidGeometry::TooDeep.to_string()));
        }
        Ok(())
    }

    fn geometrycollection_end(&mut self, _: usize) -> Processed<()> {
        self.depth -= 1;
        Ok(())
    }

    fn circularstring_begin(&mut self, _: usize, _: usize) -> Processed<()> {
        unsupported()
    }

    fn compoundcurve_begin(&mut self, _: usize, _: usize) -> Processed<()> {
        unsupported()
    }
}
