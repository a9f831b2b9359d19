//! Every member in a box, read as the ranges of scores that cover it.
//!
//! For a box, `GEOSEARCH` measures the distance to about five times the members that it holds. A close cover has few
//! to spare and needs no measuring, which halves Redis's time once the box holds a few hundred.

use redis::{Cmd, Value};

use super::MAX_COUNT;
use crate::{
    fleet::{Reader, Status},
    spatial::{BoundingBox, Cell},
    store::{Lane, Result},
};

/// A finer cover reads fewer members from outside the box, but takes more commands.
const CELLS_ACROSS: u32 = 16;

/// A list of members for each range, in no useful order. `None` if a range holds too many for one command.
pub async fn read(reader: &Reader, bbox: &BoundingBox, statuses: &[Status]) -> Result<Option<Vec<Value>>> {
    let ranges = Cell::merged_scores(&Cell::covering(bbox, CELLS_ACROSS));
    let lists = reader.read(Lane::Bulk, |commands| {
        for &status in statuses {
            for scores in &ranges {
                let mut command = Cmd::with_capacity(8, 128);
                command.arg("ZRANGE").arg(reader.positions_key(status)).arg(scores.start).arg(scores.end - 1);
                command.arg("BYSCORE").arg("LIMIT").arg(0).arg(MAX_COUNT);
                commands.add_command(command);
            }
        }
    });
    let lists = lists.await?;
    let is_cut = |list: &Value| list.as_sequence().is_some_and(|members| members.len() == MAX_COUNT);
    Ok((!lists.iter().any(is_cut)).then_some(lists))
}
