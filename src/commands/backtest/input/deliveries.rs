//! A user's own table of deliveries as they went.

use super::{
    columns::{
        DROPOFF_LAT, DROPOFF_LON, ORDER_ID, PICKUP_LAT, PICKUP_LON, RESTAURANT_ID, required, restaurant_of, vehicle_of,
    },
    times::{TimedRows, Times},
};
use crate::{
    commands::{
        backtest::etas::PastDelivery,
        files::{Column, Remarks, Row, Source, Table},
    },
    dispatch::trip::Leg,
    spreadsheet,
};

const COLUMNS: [Column; 11] = [
    ORDER_ID,
    PICKUP_LAT,
    PICKUP_LON,
    DROPOFF_LAT,
    DROPOFF_LON,
    required("rider_id", &["riderid", "rider", "courierid", "courier", "driverid", "driver"]),
    required("picked_up_at", &["pickedupat", "pickedup", "pickuptime"]),
    required("arrived_at_dropoff", &["arrivedatdropoff", "arrivedatdestination", "dropoffarrival"]),
    Column::optional("arrived_at_pickup", &["arrivedatpickup", "pickuparrival"]),
    Column::optional("vehicle", &["vehicle", "vehicletype"]),
    RESTAURANT_ID,
];
const TIMES: [&str; 3] = ["picked_up_at", "arrived_at_dropoff", "arrived_at_pickup"];

/// The deliveries are the rows that could be read, by when they were picked up. The remarks name the other rows.
pub fn read_deliveries(source: &Source, time_format: Option<&str>) -> anyhow::Result<(Vec<PastDelivery>, Remarks)> {
    let mut table = Table::open(source, &COLUMNS)?;
    let mut remarks = Remarks { notes: std::mem::take(&mut table.notes), ..Remarks::default() };
    let rows = TimedRows::of(&table, &TIMES, time_format)?;
    let mut unfinished = Vec::new();
    let deliveries = rows.read(&mut remarks, |place, row| {
        // An export has cancelled orders too.
        if row.known("picked_up_at").is_none() || row.known("arrived_at_dropoff").is_none() {
            unfinished.push(place);
            return Ok(None);
        }
        delivery_of(row, &rows.times).map(Some)
    });
    if let Some(first) = unfinished.first() {
        let count = unfinished.len();
        remarks.notes.push(format!(
            "orders with no picked_up_at or no arrived_at_dropoff are left out: {count}, from {first} on"
        ));
    }
    let mut deliveries: Vec<_> = deliveries.into_iter().flatten().collect();
    // By name too, so that the order of the rows makes no difference.
    deliveries.sort_by(|a, b| (a.picked_up_s, &a.name).cmp(&(b.picked_up_s, &b.name)));
    Ok((deliveries, remarks))
}

fn delivery_of(row: &Row, times: &Times) -> Result<PastDelivery, String> {
    let rider = row.known("rider_id").map(spreadsheet::from_text);
    let delivery = PastDelivery {
        name: spreadsheet::from_text(row.required_id("order_id")?),
        rider: rider.map(|id| id.parse().map_err(|error| format!("rider_id {error}"))).transpose()?,
        vehicle: vehicle_of(row)?,
        restaurant: restaurant_of(row)?,
        leg: Leg {
            from: row.position_in("pickup_lat", "pickup_lon")?,
            to: row.position_in("dropoff_lat", "dropoff_lon")?,
        },
        at_pickup_s: times.optional(row, "arrived_at_pickup")?,
        picked_up_s: times.required(row, "picked_up_at")?,
        at_dropoff_s: times.required(row, "arrived_at_dropoff")?,
    };
    if delivery.at_dropoff_s < delivery.picked_up_s {
        return Err("arrived_at_dropoff is before picked_up_at".into());
    }
    if delivery.at_pickup_s > Some(delivery.picked_up_s) {
        return Err("arrived_at_pickup is after picked_up_at".into());
    }
    Ok(delivery)
}
