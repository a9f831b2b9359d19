//! A user's own table of orders.

use std::collections::HashMap;

use super::{
    columns::{DROPOFF_LAT, DROPOFF_LON, ORDER_ID, PICKUP_LAT, PICKUP_LON, RESTAURANT_ID, required, restaurant_of},
    times::{TimedRows, Times},
};
use crate::{
    commands::{
        backtest::{
            day::{Day, Meal, Wishes},
            ground::Ground,
        },
        files::{Column, Place, Remarks, Row, Source, Table},
    },
    dispatch::{Order, Priority},
    spreadsheet,
};

const COLUMNS: [Column; 12] = [
    ORDER_ID,
    required("created_at", &["createdat", "created", "placedat", "orderedat", "ordertime", "time", "timestamp"]),
    PICKUP_LAT,
    PICKUP_LON,
    DROPOFF_LAT,
    DROPOFF_LON,
    Column::optional("ready_at", &["readyat", "ready", "readytime"]),
    RESTAURANT_ID,
    Column::optional("deliver_by", &["deliverby", "promisedat", "deadline"]),
    Column::optional("deliver_after", &["deliverafter"]),
    Column::optional("priority", &["priority"]),
    Column::optional("size", &["size"]),
];
const TIMES: [&str; 4] = ["created_at", "ready_at", "deliver_after", "deliver_by"];

/// The day has the rows that could be read, and the remarks name the others.
pub fn read_orders(source: &Source, time_format: Option<&str>, ground: Ground) -> anyhow::Result<(Day, Remarks)> {
    let mut table = Table::open(source, &COLUMNS)?;
    let mut remarks = Remarks { notes: std::mem::take(&mut table.notes), ..Remarks::default() };
    let rows = TimedRows::of(&table, &TIMES, time_format)?;
    let (mut places, mut without_dropoff) = (HashMap::<String, Place>::new(), Vec::new());
    let meals = rows.read(&mut remarks, |place, row| {
        // The service takes such orders, and so exports them.
        if row.known("dropoff_lat").is_none() && row.known("dropoff_lon").is_none() {
            rows.times.required(row, "created_at")?;
            without_dropoff.push(place);
            return Ok(None);
        }
        let meal = meal_of(row, &rows.times)?;
        match *places.entry(meal.name.clone()).or_insert(place) {
            first if first == place => Ok(Some(meal)),
            first => Err(format!("order_id `{}` is on {first} too", meal.name)),
        }
    });
    if let Some(first) = without_dropoff.first() {
        remarks.notes.push(format!("orders with no drop-off are left out: {}, from {first} on", without_dropoff.len()));
    }
    let mut orders: Vec<_> = meals.into_iter().flatten().collect();
    // By name too, so that the order of the rows makes no difference.
    orders.sort_by(|a, b| (a.placed_s, &a.name).cmp(&(b.placed_s, &b.name)));
    let offset = rows.offset_of("created_at");
    Ok((Day { orders, ground, stops: None, radius_m: Order::USUAL_RADIUS_M, offset }, remarks))
}

fn meal_of(row: &Row, times: &Times) -> Result<Meal, String> {
    Ok(Meal {
        name: spreadsheet::from_text(row.required_id("order_id")?),
        restaurant: restaurant_of(row)?,
        pickup: row.position_in("pickup_lat", "pickup_lon")?,
        dropoff: row.position_in("dropoff_lat", "dropoff_lon")?,
        placed_s: times.required(row, "created_at")?,
        ready_s: times.optional(row, "ready_at")?,
        wishes: wishes_of(row, times)?,
    })
}

fn wishes_of(row: &Row, times: &Times) -> Result<Wishes, String> {
    let (deliver_after_s, deliver_by_s) = (times.optional(row, "deliver_after")?, times.optional(row, "deliver_by")?);
    if deliver_by_s.is_some() && deliver_by_s < deliver_after_s {
        return Err("deliver_by is before deliver_after".into());
    }
    let priority = match row.known("priority").map(str::to_lowercase).as_deref() {
        None | Some("normal") => Priority::Normal,
        Some("high") => Priority::High,
        Some(other) => return Err(format!("priority is `{other}`, and must be normal or high")),
    };
    Ok(Wishes { deliver_after_s, deliver_by_s, priority, size: row.whole_number("size")? })
}
