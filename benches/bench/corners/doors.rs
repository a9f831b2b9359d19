//! Promising a time, and what happens at the kitchen and the door.

use serde_json::json;

use super::{TRIES, Table};
use crate::{harness::png, world::World};

/// Riders whom no other row gives an order.
const FIRST_RIDER: usize = 400;
/// A picture of about 250 KB.
const PHOTO_SIDE: u32 = 500;

pub async fn run(table: &mut Table, world: &World) {
    let order = |number: usize| json!({"pickup": world.places[number], "dropoff": world.places[number + 1]});
    table.time("quote an order", TRIES, |number| ("POST ~/quote".into(), order(number).to_string())).await;
    for number in 0..TRIES {
        let mut body = order(number);
        body["rider_id"] = json!(format!("rider{}", FIRST_RIDER + number));
        body["auto_accept"] = json!(true);
        body["cash_due"] = json!(1250);
        table.ours.service.put(&format!("dispatches/door{number}"), body).await.is(201);
    }
    let act = |action: &'static str, body: &'static str| {
        move |number: usize| (format!("POST ~/dispatches/door{number}/{action}"), body.to_owned())
    };
    table.get("a rider's whole screen", |number| format!("~/riders/rider{}/work", FIRST_RIDER + number)).await;
    table.time("say that its food is ready", TRIES, act("ready", "{}")).await;
    table.time("arrive", TRIES, act("arrive", r#"{"stop":"pickup"}"#)).await;
    table.time("pick it up, having arrived", TRIES, act("pickup", "{}")).await;
    table.time("fail it", TRIES, act("fail", r#"{"cause":"nobody_there"}"#)).await;
    table.time("retry it", TRIES, act("retry", "{}")).await;

    let (api, photo) = (table.ours.service.with_token(&table.ours.service.token), png(PHOTO_SIDE));
    let upload = async |number| {
        let rider = api.as_rider(&format!("rider{}", FIRST_RIDER + number));
        rider.put_bytes(&format!("dispatches/door{number}/proof/photo"), photo.clone()).await.ok();
    };
    table.time_work("upload a photo of 250 KB", TRIES, upload).await;
    table.time("complete it, with cash", TRIES, act("complete", r#"{"cash_collected":1250}"#)).await;
    table.time("reopen it", TRIES, act("reopen", "{}")).await;
    table.get("what has been learnt", |_| "~/pace".into()).await;
}
