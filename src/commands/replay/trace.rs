//! Reads a file of recorded positions.

use std::collections::HashSet;

use anyhow::bail;
use serde_json::{Value, json};

use crate::{
    commands::files::{
        Column, GEOMETRY, LATITUDE, LONGITUDE, Need, Place, Remarks, Row, Source, Table, id_from_name, read_times,
    },
    ids::RiderId,
    spatial::Position,
};

const COLUMNS: [Column; 8] = [
    Column::optional(
        "rider",
        &[
            "riderid",
            "rider",
            "courierid",
            "courier",
            "driverid",
            "driver",
            "vehicleid",
            "deviceid",
            "device",
            "userid",
            "trackid",
            "taxiid",
            "vehicle",
            "id",
            "name",
            "featurenumber",
        ],
    ),
    Column {
        field: "time",
        names: &["recordedat", "timestamp", "datetime", "fixtime", "time", "ts", "tst", "t", "createdat", "date"],
        need: Need::Required,
    },
    LATITUDE,
    LONGITUDE,
    GEOMETRY,
    Column::optional("date", &["date", "day"]),
    Column::optional("heading", &["headingdeg", "heading", "bearing", "course"]),
    // A plain `speed` could be in any unit.
    Column::optional("speed", &["speedmps", "speedms"]),
];

/// Without a rider column, two fixes at one time that are farther apart than this are taken for two riders.
const ONE_RIDER_WITHIN_M: f64 = 1_000.0;

pub struct Trace {
    /// In the order of their times.
    pub fixes: Vec<Fix>,
    pub remarks: Remarks,
}

pub struct Fix {
    pub place: Place,
    /// Since the first fix.
    pub after_ms: i64,
    pub rider: RiderId,
    position: Position,
    heading_deg: Option<f64>,
    speed_mps: Option<f64>,
}

impl Trace {
    pub fn open(source: &Source, time_format: Option<&str>) -> anyhow::Result<Self> {
        let table = Table::open(source, &COLUMNS)?;
        let sole_rider = (!table.has("rider")).then(|| id_from_name(&source.stem()));
        let has_dates = table.has("date");
        let (mut untimed, mut remarks) = (Vec::new(), Remarks { notes: table.notes.clone(), refusals: Vec::new() });
        for (place, row) in table.rows() {
            match row.and_then(|row| Ok((Fix::read(place, &row, sole_rider.as_deref())?, time_cell(&row, has_dates)?)))
            {
                Ok(fix) => untimed.push(fix),
                Err(reason) => remarks.refusals.push((place, reason)),
            }
        }

        let cells: Vec<_> = untimed.iter().map(|(_, cell)| cell.as_str()).collect();
        let times = read_times(&cells, time_format)?;
        let first_ms = times.iter().flatten().min().copied().unwrap_or(0);
        let mut fixes = Vec::new();
        for ((fix, cell), time) in untimed.into_iter().zip(times) {
            if let Some(at_ms) = time {
                fixes.push(Fix { after_ms: at_ms - first_ms, ..fix });
            } else {
                let reason = format!("`{cell}` is not a date with a time of day: see --time-format");
                remarks.refusals.push((fix.place, reason));
            }
        }
        fixes.sort_by_key(|fix| fix.after_ms);

        if let Some(rider) = sole_rider {
            let advice = format!("name a column for rider with --column rider=NAME, among: {}", table.headings());
            if let Some([one, other]) = fixes.array_windows().find(|[one, other]| one.contradicts(other)) {
                bail!(
                    "{}: {} and {} are far apart at one time: {advice}",
                    source.file.display(),
                    one.place,
                    other.place
                );
            }
            remarks
                .notes
                .push(format!("all its fixes are taken for those of one rider, `{rider}`; otherwise {advice}"));
        }
        Ok(Self { fixes, remarks })
    }

    /// Each rider once, in the order of their first fixes.
    pub fn riders(&self) -> Vec<&RiderId> {
        let mut seen = HashSet::new();
        self.fixes.iter().map(|fix| &fix.rider).filter(|rider| seen.insert(*rider)).collect()
    }
}

/// The time as it is written, joined to the date if that has a column of its own.
fn time_cell(row: &Row, has_dates: bool) -> Result<String, String> {
    let time = row.required("time")?;
    let after_digits = time.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let is_hhmmss = has_dates && after_digits.is_empty() && time.len() == 6;
    if !after_digits.starts_with(':') && !is_hhmmss {
        return Ok(time.into());
    }
    let date = match row.known("date") {
        Some(date) if date != time => date,
        None if has_dates => return Err("date is missing".into()),
        _ => "2000-01-01",
    };
    // Spreadsheets keep a date as its midnight.
    let day = date.split_once(" 00:00").map_or(date, |(day, _)| day);
    Ok(format!("{day} {time}"))
}

impl Fix {
    fn read(place: Place, row: &Row, sole_rider: Option<&str>) -> Result<Self, String> {
        let position = row.position()?;
        let rider = sole_rider.map_or_else(|| row.required_id("rider"), Ok)?;
        Ok(Self {
            place,
            after_ms: 0,
            rider: rider.parse().map_err(|error| format!("rider {error}"))?,
            position,
            // Devices write -1 for "unknown".
            heading_deg: row.number("heading")?.filter(|heading| *heading >= 0.0),
            speed_mps: row.number("speed")?.filter(|speed| *speed >= 0.0),
        })
    }

    fn contradicts(&self, other: &Self) -> bool {
        self.after_ms == other.after_ms && self.position.distance_m(other.position) > ONE_RIDER_WITHIN_M
    }

    /// As the API takes it, with no time.
    pub fn to_json(&self) -> Value {
        json!({
            "rider_id": self.rider,
            "lat": self.position.lat(),
            "lon": self.position.lon(),
            "heading_deg": self.heading_deg,
            "speed_mps": self.speed_mps,
        })
    }
}
