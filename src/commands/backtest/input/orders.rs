//! A user's own table of orders.

use std::collections::HashMap;

use super::times::{TimedRows, Times};
use crate::{
    commands::{
        backtest::{
            day::{Day, Meal},
            ground::Ground,
        },
        files::{Column, Need, Place, Remarks, Row, Source, Table, id_from_name},
    },
    dispatch::Order,
    spreadsheet,
};

const fn required(field: &'static str, names: &'static [&'static str]) -> Column {
    Column { field, names, need: Need::Required }
}

const COLUMNS: [Column; 12] = [
    required("order_id", &["orderid", "order", "ordernumber", "orderno", "id"]),
    required("created_at", &["createdat", "created", "placedat", "orderedat", "ordertime", "time", "timestamp"]),
    required(
        "pickup_lat",
        &["pickuplat", "pickuplatitude", "restaurantlat", "restaurantlatitude", "originlat", "originlatitude"],
    ),
    required(
        "pickup_lon",
        &[
            "pickuplon",
            "pickuplng",
            "pickuplong",
            "pickuplongitude",
            "restaurantlon",
            "restaurantlng",
            "restaurantlong",
            "restaurantlongitude",
            "originlon",
            "originlng",
            "originlong",
            "originlongitude",
        ],
    ),
    required(
        "dropoff_lat",
        &[
            "dropofflat",
            "dropofflatitude",
            "deliverylat",
            "deliverylatitude",
            "customerlat",
            "customerlatitude",
            "destinationlat",
            "destinationlatitude",
        ],
    ),
    required(
        "dropoff_lon",
        &[
            "dropofflon",
            "dropofflng",
            "dropofflong",
            "dropofflongitude",
            "deliverylon",
            "deliverylng",
            "deliverylong",
            "deliverylongitude",
            "customerlon",
            "customerlng",
            "customerlong",
            "customerlongitude",
            "destinationlon",
            "destinationlng",
            "destinationlong",
            "destinationlongitude",
        ],
    ),
    Column::optional("ready_at", &["readyat", "ready", "readytime"]),
    Column::optional("restaurant_id", &["restaurantid", "restaurant"]),
    Column::optional("deliver_by", &["deliverby", "promisedat", "deadline"]),
    // These change nothing in how a day is played.
    Column::optional("deliver_after", &["deliverafter"]),
    Column::optional("priority", &["priority"]),
    Column::optional("size", &["size"]),
];
const TIMES: [&str; 3] = ["created_at", "ready_at", "deliver_by"];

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
    let restaurant = row.known("restaurant_id").map(spreadsheet::from_text);
    // The column may hold names, and those may hold commas.
    let restaurant = restaurant.map(|name| if name.contains(',') { id_from_name(&name) } else { name });
    Ok(Meal {
        name: spreadsheet::from_text(row.required_id("order_id")?),
        restaurant: restaurant.map(|id| id.parse().map_err(|error| format!("restaurant_id {error}"))).transpose()?,
        pickup: row.position_in("pickup_lat", "pickup_lon")?,
        dropoff: row.position_in("dropoff_lat", "dropoff_lon")?,
        placed_s: times.required(row, "created_at")?,
        ready_s: times.optional(row, "ready_at")?,
        deliver_by_s: times.optional(row, "deliver_by")?,
    })
}
