//! How many riders are where, without fetching any.

use super::{Fleet, Status};
use crate::{
    ids::ZoneId,
    spatial::{BoundingBox, Cell},
    store::Result,
};

/// A density grid is between half this and this many cells across.
const GRID: u32 = 48;

#[derive(Debug, Clone, Copy)]
pub struct Supply {
    pub available: u64,
    pub busy: u64,
}

impl Fleet {
    /// The occupied cells of a grid over `bbox`, with their riders of each status.
    pub async fn density(&self, bbox: &BoundingBox) -> Result<Vec<(BoundingBox, [usize; 3])>> {
        let cells = Cell::covering(bbox, GRID);
        let counts = self.count(&cells, &Status::ALL).await?;
        let counted = cells.iter().zip(counts.as_chunks::<3>().0).filter(|(_, counts)| **counts != [0; 3]);
        Ok(counted.map(|(cell, counts)| (cell.bounds(), *counts)).collect())
    }

    /// The riders whose last fix is in each zone. Ingest keeps these counts.
    pub async fn supply(&self, zones: &[ZoneId]) -> Result<Vec<Supply>> {
        let fields = zones
            .iter()
            .flat_map(|zone| [Status::Available, Status::Busy].map(|status| format!("{}:{zone}", status.number())));
        let counts = self.read_fields::<u64>(self.keys.supply(), &fields.collect::<Vec<_>>()).await?;
        let pairs = counts.as_chunks::<2>().0.iter().map(|pair| pair.map(Option::unwrap_or_default));
        Ok(pairs.map(|[available, busy]| Supply { available, busy }).collect())
    }
}
