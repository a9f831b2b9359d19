//! Working an order and reading its records, beside a history of others.

use futures_util::{StreamExt, future::join_all, stream};
use serde_json::json;

use super::{TRIES, Table};
use crate::world::{World, fields};

/// The riders who deliver the history. They come after those whom other rows change or delete.
const COURIERS: std::ops::Range<usize> = 100..300;

async fn deliver_history(table: &Table, world: &World, orders: usize) {
    let api = &table.ours.service;
    let deliver_share = async |courier: usize| {
        let rider = format!("rider{courier}");
        for number in (courier - COURIERS.start..orders).step_by(COURIERS.len()) {
            let (path, [pickup, dropoff]) =
                (format!("dispatches/past{number}"), [0, 1].map(|stop| world.places[number + stop]));
            let order = json!({"pickup": pickup, "dropoff": dropoff, "rider_id": rider, "auto_accept": true});
            api.put(&path, order).await.is(201);
            api.ping(&rider, pickup.lat(), pickup.lon()).await.ok();
            api.post(&format!("{path}/complete"), json!({})).await.ok();
        }
    };
    stream::iter(COURIERS).for_each_concurrent(None, deliver_share).await;
}

pub async fn run(table: &mut Table, world: &World, delivered: usize) {
    deliver_history(table, world, delivered).await;
    table.time("the report, straight after", 1, |_| ("GET ~/report".into(), String::new())).await;
    work_orders(table, world).await;
    read_records(table).await;
    table.time("erase an order", TRIES, |number| (format!("DELETE ~/dispatches/past{number}"), String::new())).await;
    let api = table.ours.service.with_token(&table.ours.service.token);
    let erase = async |number: usize| _ = api.delete(&format!("dispatches/past{number}")).await.is(204);
    table.time_work("erase 32 at once", 1, async |_| _ = join_all((TRIES..TRIES + 32).map(erase)).await).await;
    let data = table.ours.service.directory().to_owned();
    let [data, backup] = ["nearhand-data", "backup.db"].map(|name| data.join(name).display().to_string());
    table.command("back up", &["backup", &backup, "--data-dir", &data]).await;
}

async fn work_orders(table: &mut Table, world: &World) {
    // Not due for a day, so that the matcher leaves them to these rows.
    let ready_at = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(23);
    let place = |number: usize| {
        let body = format!(r#"{{"pickup":{{{}}},"ready_at":"{ready_at}"}}"#, fields(world.places[number]));
        (format!("PUT ~/dispatches/{number}"), body)
    };
    table.time("place an order", 201, place).await;
    let act = |action: &'static str, first_order: usize, more: &'static str| {
        move |number: usize| {
            let body = format!(r#"{{"rider_id":"rider{}"{more}}}"#, COURIERS.start + first_order + number);
            (format!("POST ~/dispatches/{}/{action}", first_order + number), body)
        }
    };
    table.time("offer it to a rider", TRIES, act("assign", 0, r#","ask":true"#)).await;
    table.time("accept it", TRIES, act("accept", 0, "")).await;
    let edit = |number| (format!("PATCH ~/dispatches/{number}"), r#"{"details":{"note":"Ring twice"}}"#.into());
    table.time("edit it", TRIES, edit).await;
    table.get("read it, with its ETAs", |number| format!("~/dispatches/{number}")).await;
    table.time("make its link", TRIES, |number| (format!("POST ~/dispatches/{number}/link"), String::new())).await;
    let link = table.ours.service.post("dispatches/0/link", json!({})).await.ok();
    table.link_token = link["token"].as_str().unwrap().into();
    table.get("follow it", |_| "/v1/follow".into()).await;
    table.time("pick it up", TRIES, act("pickup", 0, "")).await;
    table.time("hand it over", TRIES, act("reassign", 0, "")).await;
    table.time("cancel it", TRIES, |number| (format!("POST ~/dispatches/{number}/cancel"), String::new())).await;
}

async fn read_records(table: &mut Table) {
    table.get("list 1,000 orders", |_| "~/dispatches?limit=1000".into()).await;
    table.get("list the open orders", |_| "~/dispatches?state=open&limit=1000".into()).await;
    table
        .get("list a rider's orders", |number| format!("~/dispatches?rider_id=rider{}", COURIERS.start + number))
        .await;
    table.get("fleet summary", |_| "~/summary".into()).await;
    table.get("an order's timeline", |number| format!("~/dispatches/past{number}/timeline")).await;
    table.get("1,000 events of the log", |_| "~/log?limit=1000".into()).await;
    table.get("the report", |_| "~/report".into()).await;
    table.get("the report by hour", |_| "~/report?by=hour".into()).await;
    table.get("find an order", |number| format!("~/dispatches?q=past1{number}")).await;
    table.get("list 1,000 riders", |_| "~/riders?limit=1000".into()).await;
    table.get("an order's trail", |number| format!("~/dispatches/past{number}/trail")).await;
    table.get("a rider's trail", |number| format!("~/riders/rider{}/trail", COURIERS.start + number)).await;
    let qr = json!({"text": "x".repeat(300)}).to_string();
    table.time("draw a QR code", TRIES, |_| ("POST /v1/qr".into(), qr.clone())).await;
}
