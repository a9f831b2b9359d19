//! How many riders are where, without fetching any.

use redis::Value;
use strum::IntoEnumIterator;

use super::{Reader, Status, search::count_in_cells};
use crate::{
    ids::ZoneId,
    spatial::{BoundingBox, Cell},
    store::{Error, Lane, Result, keys::FleetKey},
};

/// A density grid is between half this and this many cells across.
const GRID: u32 = 48;

#[derive(Debug, Clone, Copy)]
pub struct Supply {
    pub available: u64,
    pub busy: u64,
}

pub struct Counts {
    pub(super) reader: Reader,
}

impl Counts {
    pub async fn online(&self) -> Result<Vec<(Status, usize)>> {
        let replies = self.reader.read(Lane::Quick, |commands| {
            for status in Status::iter() {
                commands.cmd("ZCARD").arg(self.reader.positions_key(status));
            }
        });
        let counts: Vec<usize> = redis::from_redis_value(Value::Array(replies.await?)).map_err(Error::malformed)?;
        Ok(Status::iter().zip(counts).collect())
    }

    /// The occupied cells of a grid over `bbox`, with their riders of each status.
    pub async fn density(&self, bbox: &BoundingBox) -> Result<Vec<(BoundingBox, [usize; 3])>> {
        let cells = Cell::covering(bbox, GRID);
        let counts = count_in_cells(&self.reader, &cells, &Status::ALL).await?;
        let counted = cells.iter().zip(counts.as_chunks::<3>().0).filter(|(_, counts)| **counts != [0; 3]);
        Ok(counted.map(|(cell, counts)| (cell.bounds(), *counts)).collect())
    }

    /// The riders whose last fix is in each zone. Ingest keeps these counts.
    pub async fn supply(&self, zones: &[ZoneId]) -> Result<Vec<Supply>> {
        let fields_of = |zone| [Status::Available, Status::Busy].map(|status| format!("{}:{zone}", status.number()));
        let fields: Vec<_> = zones.iter().flat_map(fields_of).collect();
        let counts = self.reader.fields::<u64>(FleetKey::Supply, &fields).await?;
        let pairs = counts.as_chunks::<2>().0.iter().map(|pair| pair.map(Option::unwrap_or_default));
        Ok(pairs.map(|[available, busy]| Supply { available, busy }).collect())
    }
}
