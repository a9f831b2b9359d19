//! From a fleet's list of dispatches to a backtest.

use futures_util::{StreamExt, stream};
use serde_json::json;

use super::tables::Desk;
use crate::harness::Stack;

#[tokio::test]
async fn a_whole_day_is_exported_and_its_ids_come_back_as_they_were() {
    let (_stack, service) = Stack::with_service().await;
    let awkward = ["=1+1", "007", "'a", "null", "\"b\"", "c;@d", "e ", "e", "서울"];
    let mut ids: Vec<_> =
        awkward.map(String::from).into_iter().chain((0..1100).map(|number| format!("o{number}"))).collect();
    let order = json!({
        "pickup": {"lat": 41.0, "lon": -8.0}, "dropoff": {"lat": 41.009, "lon": -8.0}, "details": {"phone": "555-0100"},
    });
    let place = async |id: &String| {
        let path: String = id.bytes().map(|byte| format!("%{byte:02X}")).collect::<Vec<_>>().concat();
        service.put(&format!("dispatches/{path}"), order.clone()).await.is(201);
    };
    stream::iter(&ids).for_each_concurrent(32, place).await;
    service.put("dispatches/errand", json!({"pickup": {"lat": 41.0, "lon": -8.0}})).await.is(201);

    let csv = service.get("dispatches?format=csv").await.body.as_str().unwrap().to_owned();
    assert!(csv.contains("\r\n'=1+1,searching,") && csv.contains("\r\n'007,") && !csv.contains("555-0100"));
    let printed = Desk::with_file(&csv).run(&["--dry-run"]);
    assert!(printed.succeeded && printed.errors.contains("no drop-off are left out: 1"), "{}", printed.errors);
    let mut read: Vec<_> = printed.lines().iter().map(|line| line["order_id"].as_str().unwrap().to_owned()).collect();
    read.sort();
    ids.sort();
    assert_eq!(read, ids);

    for (filter, rows) in [("limit=501", 501), ("state=completed", 0)] {
        assert_eq!(
            service.get(&format!("dispatches?format=csv&{filter}")).await.body.as_str().unwrap().lines().count(),
            1 + rows
        );
    }
}
