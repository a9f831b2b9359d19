//! Reads recorded positions, and sends them to a running service as if they were happening now.

use std::time::Duration;

use indicatif::ProgressBar;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{
    client::Client,
    files::{Column, LATITUDE, LONGITUDE, Row, Source, read_times},
    ids::{FleetId, RiderId},
    spatial::Position,
};

const COLUMNS: [Column; 7] = [
    Column {
        field: "rider",
        names: &[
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
        ],
        required: true,
    },
    Column {
        field: "time",
        names: &["recordedat", "timestamp", "datetime", "fixtime", "time", "ts", "tst", "t", "createdat", "date"],
        required: true,
    },
    LATITUDE,
    LONGITUDE,
    Column { field: "date", names: &["date", "day"], required: false },
    Column { field: "heading", names: &["headingdeg", "heading", "bearing", "course"], required: false },
    // A plain `speed` could be in any unit.
    Column { field: "speed", names: &["speedmps", "speedms"], required: false },
];

/// Lines, and why each was refused.
type Refusals = Vec<(u64, String)>;

pub struct Fix {
    line: u64,
    pub at_ms: i64,
    pub rider: RiderId,
    position: Position,
    heading_deg: Option<f64>,
    speed_mps: Option<f64>,
}

impl Fix {
    /// The fix, and its time as yet unread.
    fn read(row: &Row) -> Result<(Self, String), String> {
        row.check_width()?;
        let position = Position::reported(row.required_number("lat")?, row.required_number("lon")?);
        let fix = Self {
            line: row.line,
            at_ms: 0,
            rider: row.required_id("rider")?.parse().map_err(|error| format!("rider {error}"))?,
            position: position.map_err(crate::spatial::InvalidPosition::sentence)?,
            // Devices write -1 for "unknown".
            heading_deg: row.number("heading")?.filter(|heading| *heading >= 0.0),
            speed_mps: row.number("speed")?.filter(|speed| *speed >= 0.0),
        };
        let time = row.required("time")?;
        let is_clock_only = time.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(':');
        Ok((
            fix,
            if is_clock_only { format!("{} {time}", row.get("date").unwrap_or("2000-01-01")) } else { time.into() },
        ))
    }

    pub fn to_json(&self) -> Value {
        let (lat, lon) = (self.position.lat(), self.position.lon());
        json!({ "rider_id": self.rider, "lat": lat, "lon": lon, "heading_deg": self.heading_deg, "speed_mps": self.speed_mps })
    }
}

/// The fixes in order, timed from the first, and the lines that are not fixes.
pub fn read(source: &Source, time_format: Option<&str>) -> anyhow::Result<(Vec<Fix>, Refusals)> {
    let text = source.text()?;
    let (mut untimed, mut refusals) = (Vec::new(), Vec::new());
    for row in source.layout(&text, &COLUMNS)?.rows(&text) {
        match Fix::read(&row) {
            Ok(fix) => untimed.push(fix),
            Err(reason) => refusals.push((row.line, reason)),
        }
    }
    let cells: Vec<_> = untimed.iter().map(|(_, time)| time.as_str()).collect();
    let times = read_times(&cells, time_format)?;
    let first_ms = times.iter().flatten().min().copied().unwrap_or(0);
    let mut fixes = Vec::new();
    for ((fix, cell), time) in untimed.into_iter().zip(times) {
        match time {
            Some(at_ms) => fixes.push(Fix { at_ms: at_ms - first_ms, ..fix }),
            None => {
                refusals.push((fix.line, format!("`{cell}` is not a date with a time of day: see --time-format")));
            }
        }
    }
    fixes.sort_by_key(|fix| fix.at_ms);
    Ok((fixes, refusals))
}

/// Sends each fix when it falls due, and returns those that the service rejected.
pub async fn play(
    client: &Client,
    fleet: &FleetId,
    mut fixes: &[Fix],
    speed: f64,
    progress: &ProgressBar,
) -> anyhow::Result<Refusals> {
    let (started, mut rejected) = (Instant::now(), Vec::new());
    let due = |fix: &Fix| Duration::try_from_secs_f64(fix.at_ms as f64 / 1000.0 / speed).unwrap_or(Duration::MAX);
    while let Some(next) = fixes.first() {
        sleep(due(next).saturating_sub(started.elapsed())).await;
        let (elapsed, now) = (started.elapsed(), Timestamp::now());
        let batch;
        (batch, fixes) = fixes.split_at(fixes.partition_point(|fix| due(fix) <= elapsed).min(10_000));
        // Timed back from the batch's last fix, so that a replay that has fallen behind does not become too old.
        let last_due = batch.last().map_or(elapsed, due);
        let mut locations: Vec<_> = batch.iter().map(Fix::to_json).collect();
        for (location, fix) in locations.iter_mut().zip(batch) {
            location["recorded_at"] = json!(now - last_due.saturating_sub(due(fix)));
            location["sent_at"] = json!(now);
        }
        let results = client.post_locations(fleet, &locations).await?;
        let reasons =
            batch.iter().zip(&results).filter_map(|(fix, result)| Some((fix.line, result["reason"].as_str()?.into())));
        rejected.extend(reasons);
        progress.inc(batch.len() as u64);
    }
    progress.finish_and_clear();
    Ok(rejected)
}
