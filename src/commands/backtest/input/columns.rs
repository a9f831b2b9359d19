//! The columns that a backtest's tables have in common.

use crate::{
    commands::files::{Column, Need, Row, id_from_name},
    ids::{RestaurantId, Tag},
    spreadsheet,
};

pub const fn required(field: &'static str, names: &'static [&'static str]) -> Column {
    Column { field, names, need: Need::Required }
}

pub const ORDER_ID: Column = required("order_id", &["orderid", "order", "ordernumber", "orderno", "id"]);
pub const PICKUP_LAT: Column = required(
    "pickup_lat",
    &["pickuplat", "pickuplatitude", "restaurantlat", "restaurantlatitude", "originlat", "originlatitude"],
);
pub const PICKUP_LON: Column = required(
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
);
pub const DROPOFF_LAT: Column = required(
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
);
pub const DROPOFF_LON: Column = required(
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
);
pub const RESTAURANT_ID: Column = Column::optional("restaurant_id", &["restaurantid", "restaurant"]);

pub fn restaurant_of(row: &Row) -> Result<Option<RestaurantId>, String> {
    let restaurant = row.known("restaurant_id").map(spreadsheet::from_text);
    // The column may hold names, and those may hold commas.
    let restaurant = restaurant.map(|name| if name.contains(',') { id_from_name(&name) } else { name });
    restaurant.map(|id| id.parse().map_err(|error| format!("restaurant_id {error}"))).transpose()
}

pub fn vehicle_of(row: &Row) -> Result<Option<Tag>, String> {
    let vehicle = row.known("vehicle").map(str::to_lowercase);
    vehicle.map(|name| name.parse().map_err(|error| format!("vehicle {error}"))).transpose()
}
