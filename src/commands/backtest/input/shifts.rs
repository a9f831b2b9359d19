//! A user's own table of shifts.

use std::collections::HashMap;

use super::{
    columns::vehicle_of,
    times::{TimedRows, Times},
};
use crate::commands::{
    backtest::roster::{Ending, Roster, Shift},
    files::{Column, GEOMETRY, LATITUDE, LONGITUDE, Need, Place, Remarks, Row, Source, Table},
};

const COLUMNS: [Column; 8] = [
    Column {
        field: "rider_id",
        names: &["riderid", "rider", "courierid", "courier", "id", "name"],
        need: Need::Required,
    },
    Column { field: "start", names: &["start", "starttime", "startsat", "from"], need: Need::Required },
    Column { field: "end", names: &["end", "endtime", "endsat", "until", "to"], need: Need::Required },
    LATITUDE,
    LONGITUDE,
    GEOMETRY,
    Column::optional("vehicle", &["vehicle"]),
    Column::optional("max_size", &["maxsize"]),
];

/// One rider's rows so far.
struct Listed {
    rider: usize,
    shifts: Vec<(Place, [i64; 2])>,
}

/// The roster has the rows that could be read, and the remarks name the others. A rider may have several.
pub fn read_shifts(source: &Source, time_format: Option<&str>) -> anyhow::Result<(Roster, Remarks)> {
    let mut table = Table::open(source, &COLUMNS)?;
    let mut remarks = Remarks { notes: std::mem::take(&mut table.notes), ..Remarks::default() };
    let rows = TimedRows::of(&table, &["start", "end"], time_format)?;
    let (mut riders, mut by_name) = (Vec::new(), HashMap::new());
    let shifts = rows.read(&mut remarks, |place, row| {
        let (name, shift) = (row.required_id("rider_id")?, shift_of(row, &rows.times)?);
        let listed = by_name.entry(name.to_owned()).or_insert_with(|| {
            riders.push(name.to_owned());
            Listed { rider: riders.len() - 1, shifts: Vec::new() }
        });
        let overlapping = listed.shifts.iter().find(|(_, [on_s, off_s])| *on_s < shift.off_s && shift.on_s < *off_s);
        if let Some((other, _)) = overlapping {
            return Err(format!("`{name}` is on the shift of {other} at the same time"));
        }
        listed.shifts.push((place, [shift.on_s, shift.off_s]));
        Ok(Shift { rider: listed.rider, ..shift })
    });
    Ok((Roster { riders, shifts, ending: Ending::AsGiven }, remarks))
}

fn shift_of(row: &Row, times: &Times) -> Result<Shift, String> {
    let (on_s, off_s) = (times.required(row, "start")?, times.required(row, "end")?);
    if off_s <= on_s {
        return Err("end must be after start".into());
    }
    Ok(Shift {
        rider: 0,
        start: row.position()?,
        on_s,
        off_s,
        vehicle: vehicle_of(row)?,
        max_size: row.whole_number("max_size")?,
    })
}
