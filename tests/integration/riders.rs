//! Fleets and profiles, and how they outlast Redis.

use serde_json::json;

use crate::harness::{Proxy, RedisServers, Stack, until};

#[tokio::test]
async fn a_fleet_is_replaced_whole_and_known_to_every_instance() {
    let stack = Stack::new().await;
    let (first, second) = tokio::join!(stack.serve(), stack.serve());
    first.put("/v1/fleets/oslo", json!({"stale_after_s": 90, "matching": "nearest"})).await.ok();
    assert!(second.riders("/v1/fleets/oslo/nearest?lat=1&lon=1").await.is_empty());
    assert_eq!(second.get("/v1/fleets/oslo").await.ok()["stale_after_s"], 90);
    assert_eq!(first.put("/v1/fleets/oslo", json!({"offer_ttl_s": 5})).await.ok()["stale_after_s"], 30);
    until("the other instance knows", async || second.get("/v1/fleets/oslo").await.ok()["offer_ttl_s"] == 5).await;

    first.put("/v1/fleets/oslo", json!({"stale_after_s": 86_401})).await.refuses("stale_after_s");
    first.put("/v1/fleets/oslo", json!({"service_area": [1, 2, 3]})).await.refuses("service_area");
    first.put("/v1/fleets/Oslo", json!({})).await.refuses("fleet");
    let cursor = first.get("/v1/fleets?limit=1").await.ok()["next_cursor"].take();
    let rest = first.get(&format!("/v1/fleets?limit=1&cursor={}", cursor.as_str().unwrap())).await;
    assert_eq!(rest.body.get("next_cursor"), None);
    assert_eq!(rest.each("fleets", "id"), ["oslo"]);
}

#[tokio::test]
async fn a_patch_merges() {
    let (_stack, api) = Stack::with_service().await;
    api.get("riders/ann").await.is(404);
    let patch = async |change| {
        let rider = api.patch("riders/ann", change).await.ok();
        json!([rider["status"], rider["vehicle"], rider["tags"]])
    };
    assert_eq!(patch(json!({"vehicle": "bike"})).await, json!(["available", "bike", []]));
    assert_eq!(patch(json!({"tags": ["b", "a", "b"]})).await, json!(["available", "bike", ["b", "a"]]));
    assert_eq!(
        patch(json!({"status": "unavailable", "vehicle": null})).await,
        json!(["unavailable", null, ["b", "a"]])
    );
    api.patch("riders/ann", json!({"status": "busy"})).await.refuses("status");
    api.patch("riders/ann", json!({"tags": vec!["t"; 33]})).await.refuses("tags");
    api.patch("riders/ann", json!({"tags": ["a", "x".repeat(65)]})).await.refuses("tags[1]");
}

#[tokio::test]
async fn a_bulk_patch_is_all_or_nothing() {
    let (_stack, api) = Stack::with_service().await;
    api.patch("riders", json!({"riders": [{"id": "a"}, {"id": "b", "status": "off"}]}))
        .await
        .refuses("riders[1].status");
    api.patch("riders", json!({"riders": [{"id": "a"}, {}]})).await.refuses("riders[1].id");
    api.get("riders/a").await.is(404);
    let changes = json!({"riders": [{"id": 2, "vehicle": "car"}, {"id": 1}, {"id": 2, "status": "unavailable"}]});
    assert_eq!(api.patch("riders", changes).await.each("riders", "id"), ["2", "1", "2"]);
    let rider = api.get("riders/2").await.ok();
    assert_eq!((&rider["vehicle"], &rider["status"]), (&json!("car"), &json!("unavailable")));
}

#[tokio::test]
async fn ids_stay_text_in_paths_keys_and_sql() {
    let (_stack, api) = Stack::with_service().await;
    for id in
        ["{a}", "}{", "a:b", "*", "'); DROP TABLE riders; --", "\"\\", "a/b", "배달 기사", "{rows}", "%2F", "0", "null"]
    {
        let path = format!(
            "riders/{}",
            url::form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>().replace('+', "%20")
        );
        api.post(&format!("{path}/location"), json!({"lat": 1, "lon": 1})).await.ok();
        assert_eq!(api.patch(&path, json!({"tags": [id], "vehicle": id})).await.ok()["id"], id);
        let found = api.get("nearest?lat=1&lon=1").await.ok();
        assert_eq!(json!([found["riders"][0]["id"], found["riders"][0]["tags"]]), json!([id, [id]]));
        api.delete(&path).await.is(204);
    }
}

#[tokio::test]
async fn deleting_a_rider_erases_it_and_a_new_fix_starts_afresh() {
    let (stack, api) = Stack::with_service().await;
    api.patch("riders/ann", json!({"status": "unavailable", "vehicle": "bike"})).await.ok();
    api.ping("ann", 1.0, 1.0).await.ok();
    api.ping("ann", 100.0, 1.0).await.is(422);
    api.delete("riders/ann").await.is(204);
    api.get("riders/ann").await.is(404);
    api.delete("riders/ann").await.is(404);
    assert_eq!(stack.redis.keys("*:r[ie]*"), ["nearhand:v1:{default}:riders:records"]);
    assert_eq!(stack.redis.call::<Vec<u8>>("HGET nearhand:v1:{default}:riders:records ann")[..36], [0; 36]);

    api.ping("ann", 2.0, 2.0).await.ok();
    assert_eq!(api.get("nearest?lat=2&lon=2").await.ok()["riders"][0]["vehicle"], json!(null));
}

#[tokio::test]
async fn an_emptied_redis_offers_nobody_until_statuses_are_back() {
    let stack = Stack::of(RedisServers::from_env().await, true).await;
    let database = Proxy::to(&stack.database).await;
    let api = stack.serve_with(&["--database", &database.url]).await;
    let on_break = (0..600).map(|number| json!({"id": number, "status": "unavailable"}));
    api.patch("riders", json!({"riders": on_break.collect::<Vec<_>>()})).await.ok();

    database.cut();
    stack.redis.empty();
    api.place((0..=600).map(|number| (number.to_string(), 1.0, 1.0))).await;
    let refused = api.get("nearest?lat=1&lon=1").await;
    assert_eq!(refused.header("retry-after"), "1");
    assert_eq!(refused.is(503)["code"], "rebuilding");

    database.restore();
    until("it is rebuilt", async || api.get("nearest?lat=1&lon=1").await.status == 200).await;
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["600"]);
}

#[tokio::test]
async fn a_change_left_by_a_crash_is_relayed_and_an_older_one_never_overwrites_it() {
    let (stack, api) = Stack::with_service().await;
    api.ping("ann", 1.0, 1.0).await.ok();
    let change = |version, status| {
        let profile = json!({"id": "ann", "version": version, "chosen": status, "traits": "", "last_seen_ms": 0, "changed_at_ms": 0});
        format!("INSERT INTO changes (topic, kind, payload) VALUES ('default', 'profile', '{profile}');")
    };
    stack.execute(&(change(5, "unavailable") + &change(4, "available"))).await;
    until("both are relayed", async || stack.count("changes").await == 0).await;
    assert_eq!(api.riders("nearest?lat=1&lon=1&status=unavailable").await, ["ann"]);
}

#[tokio::test]
async fn a_phone_that_pings_another_instance_as_its_rider_is_deleted_does_not_bring_it_back() {
    let stack = Stack::new().await;
    let (a, b) = tokio::join!(stack.serve(), stack.serve());
    let ann = b.as_rider("ann");
    ann.ping("ann", 1.0, 1.0).await.ok();
    let pinging = async { while ann.ping("ann", 1.0, 1.0).await.status == 200 {} };
    tokio::join!(a.delete("riders/ann"), pinging).0.is(204);
    a.get("riders/ann").await.is(404);
}

#[tokio::test]
async fn a_fleet_with_no_open_order_is_deleted_everywhere_and_can_be_made_anew() {
    let stack = Stack::new().await;
    let (api, other) = tokio::join!(stack.serve(), stack.serve());
    let (fleet, ann) = ("/v1/fleets/default", api.as_rider("ann"));
    api.configure(json!({"stale_after_s": 600})).await;
    ann.ping("ann", 1.0, 1.0).await.ok();
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}, "auto_accept": true})).await.is(201);
    api.dispatch_in("1", "assigned").await;
    assert_eq!(api.delete(fleet).await.is(409)["code"], "open_orders");
    ann.post("dispatches/1/complete", json!({})).await.ok();

    let mut events = other.events("events", "").await;
    api.delete(fleet).await.is(204);
    assert_eq!(events.next().await, None);
    other.get(fleet).await.is(404);
    for table in ["dispatches", "order_events", "riders", "changes"] {
        assert_eq!(stack.count(table).await, 0, "{table}");
    }
    assert!(stack.redis.keys("*default*riders*").is_empty() && stack.redis.keys("*default*events*").is_empty());

    assert_eq!(other.put(fleet, json!({})).await.ok()["stale_after_s"], 30);
    ann.ping("ann", 1.0, 1.0).await.is(401);
    api.as_rider("bob").ping("bob", 1.0, 1.0).await.ok();
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201);
    assert_eq!(other.dispatch_in("1", "offered").await["rider_id"], "bob");
}
