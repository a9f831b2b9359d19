//! What the three pages need of the service: customers' links, tokens in a query, other origins, and their files.

use nearhand::auth::Role;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Api, Reply, Stack, eventually, in_town, river_town, token};

fn order() -> Value {
    json!({"pickup": {"lat": 1, "lon": 1}, "dropoff": {"lat": 1.02, "lon": 1}, "details": {"phone": "555 0100"}})
}

/// Places an order, and gives a client with its link's token.
async fn customer_of(api: &Api, id: &str) -> Api {
    api.put(&format!("dispatches/{id}"), order()).await.is(201);
    let link = api.post(&format!("dispatches/{id}/link"), json!({})).await.ok();
    assert_eq!(link["path"], format!("/follow#token={}", link["token"].as_str().unwrap()));
    api.with_token(link["token"].as_str().unwrap())
}

async fn progress_in(customer: &Api, state: &str) -> Value {
    let read = async || Some(customer.get("/v1/follow").await.ok()).filter(|progress| progress["state"] == state);
    eventually(&format!("the customer sees {state}"), read).await
}

#[tokio::test]
async fn a_customer_sees_the_rider_only_between_acceptance_and_delivery_on_any_instance() {
    let (stack, api) = Stack::with_service().await;
    let other_instance = stack.serve().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600})).await;
    let customer = other_instance.with_token(customer_of(&api, "1").await.token);
    let unassigned = |state| {
        json!({"state": state, "dropoff_eta": null, "arrived_at_pickup": null, "arrived_at_dropoff": null,
        "ready_at": null, "deliver_after": null, "deliver_by": null, "pickup": {"lat": 1.0, "lon": 1.0}, "dropoff": {"lat": 1.02, "lon": 1.0}})
    };
    assert_eq!(progress_in(&customer, "searching").await, unassigned("searching"));
    api.ping("ann", 1.001, 1.0).await.ok();
    assert_eq!(progress_in(&customer, "offered").await, unassigned("offered"));

    api.post("dispatches/1/accept", json!({"rider_id": "ann"})).await.ok();
    let assigned = progress_in(&customer, "assigned").await;
    assert!(assigned["dropoff_eta"].is_string(), "{assigned}");
    assert!(!assigned.to_string().contains("ann") && !assigned.to_string().contains("phone"), "{assigned}");

    api.post("dispatches/1/pickup", json!({})).await.ok();
    progress_in(&customer, "picked_up").await;
    api.ping("ann", 1.01, 1.0).await.ok();
    let lat = customer.get("/v1/follow").await.ok()["rider_position"]["lat"].as_f64().unwrap();
    assert!((lat - 1.01).abs() < 1e-5, "{lat}");

    api.post("dispatches/1/complete", json!({})).await.ok();
    assert_eq!(progress_in(&customer, "completed").await, unassigned("completed"));
}

#[tokio::test]
async fn a_link_opens_its_own_order_and_nothing_else() {
    let (_stack, api) = Stack::with_service().await;
    let (first, second) = (customer_of(&api, "1").await, customer_of(&api, "2").await);
    assert_eq!(api.post("dispatches/1/link", json!({})).await.ok()["token"], first.token);
    api.post("dispatches/3/link", json!({})).await.is(404);
    for path in ["dispatches/1", "events", "/v1/fleets", "/v1/map", "/metrics"] {
        first.get(path).await.is(401);
    }
    let (other_order, own_signature) =
        (second.token.split_once('.').unwrap().0, first.token.split_once('.').unwrap().1);
    api.with_token(format!("{other_order}.{own_signature}")).get("/v1/follow").await.is(401);
}

#[tokio::test]
async fn a_customers_map_is_around_its_order_and_the_same_wherever_the_rider_is() {
    let (stack, town) = (Stack::new().await, river_town());
    let api = stack.serve_with(&["--roads", town.arg()]).await;
    let customer_at = async |id: &str, dropoff| {
        api.put(&format!("dispatches/{id}"), json!({"pickup": in_town(0.0, 0.0), "dropoff": dropoff})).await.is(201);
        api.with_token(api.post(&format!("dispatches/{id}/link"), json!({})).await.ok()["token"].as_str().unwrap())
    };
    let (across, near) = (customer_at("1", in_town(0.0, 100.0)).await, customer_at("2", in_town(200.0, 0.0)).await);
    let map = across.get("/v1/follow/map").await.ok();
    let lons = map["route"].as_array().unwrap().iter().map(|point| point[0].as_f64().unwrap());
    assert!((lons.fold(-180.0, f64::max) - in_town(2000.0, 0.0).lon()).abs() < 1e-4, "it must cross the bridge: {map}");
    let points = |map: &Value| -> usize {
        map["streets"].as_array().unwrap().iter().map(|street| street["points"].as_array().unwrap().len()).sum()
    };
    let near_map = near.get("/v1/follow/map").await.ok();
    assert!((1..points(&map)).contains(&points(&near_map)), "the bridge is far from this one: {near_map}");

    api.place_with_vehicle("ann", "car", in_town(900.0, 100.0)).await;
    api.post("dispatches/1/assign", json!({"rider_id": "ann"})).await.ok();
    api.post("dispatches/1/pickup", json!({})).await.ok();
    progress_in(&across, "picked_up").await;
    assert_eq!(across.get("/v1/follow/map").await.ok(), map);
    api.post("dispatches/1/link", json!({"replace": true})).await.ok();
    eventually("the old link ends", async || (across.get("/v1/follow/map").await.status == 401).then_some(())).await;
}

#[tokio::test]
async fn a_phones_page_is_one_small_file() {
    let (_stack, api) = Stack::with_service().await;
    for path in ["/rider", "/restaurant", "/follow"] {
        let page = api.get(path).await.ok();
        assert!(
            !page.as_str().unwrap().contains("<script type=\"module\" src") && page.to_string().contains("<style>")
        );
        let compressed = api.request(Method::GET, path).header("accept-encoding", "br, gzip").send().await.unwrap();
        assert_eq!(compressed.headers()["content-encoding"], "gzip");
        assert!(compressed.bytes().await.unwrap().len() < 50_000);
    }
}

#[tokio::test]
async fn a_phones_page_has_no_other_pages_words() {
    let (_stack, api) = Stack::with_service().await;
    // Each of these is on the line after its key.
    let texts = ["You are still carrying food", "Un enlace caduca 15 minutos"];
    for (path, expected) in [("/rider", [true, false]), ("/follow", [false, true])] {
        let page = api.get(path).await.ok();
        assert_eq!(texts.map(|text| page.as_str().unwrap().contains(text)), expected, "{path}");
    }
}

#[tokio::test]
async fn polls_are_answered_from_the_cache() {
    let (_stack, api) = Stack::with_service().await;
    let customer = customer_of(&api, "1").await;
    api.post("dispatches/1/cancel", json!({})).await.ok();
    for _ in 0..200 {
        assert_eq!(customer.get("/v1/follow").await.ok()["state"], "cancelled");
    }
    let loads = api.metric("nearhand_cache_loads_total").await;
    assert!((1.0..=3.0).contains(&loads), "{loads} loads");
}

#[tokio::test]
async fn only_a_riders_token_opens_the_stream_from_the_query() {
    let (_stack, api) = Stack::with_service().await;
    let browser = api.with_token("");
    let ann = api.as_rider("ann").token;
    let mut events = browser.events(&format!("events?token={ann}"), "").await;
    api.ping("ann", 1.001, 1.0).await.ok();
    api.put("dispatches/1", order()).await.is(201);
    assert_eq!(events.take(1).await, ["dispatch.offered 1 ann"]);

    browser.get(&format!("events?token={}", api.token)).await.is(403);
    browser.get(&format!("events?token={}", token(Role::Rider, Some("other"), Some("ann")))).await.is(403);
    browser.get("events?token=nonsense").await.is(401);
    browser.get(&format!("riders/ann?token={ann}")).await.is(401);
    api.delete("riders/ann/tokens").await.is(204);
    browser.get(&format!("events?token={ann}")).await.is(401);
}

#[tokio::test]
async fn only_the_origins_given_are_allowed() {
    const SHOP: &str = "https://shop.example.com";
    const ALLOWED: &str = "access-control-allow-origin";
    let (stack, closed) = Stack::with_service().await;
    let open = stack.serve_with(&["--allow-origin", SHOP, "--allow-origin", "http://localhost:3000/"]).await;
    let preflight = async |api: &Api, origin: &str| {
        let request = api.with_token("").request(Method::OPTIONS, "riders/ann").header("origin", origin);
        let request = request.header("access-control-request-method", "PATCH");
        Reply::to(request.header("access-control-request-headers", "authorization")).await
    };
    let granted = preflight(&open, SHOP).await;
    assert_eq!([granted.header(ALLOWED), granted.header("access-control-allow-headers")], [SHOP, "authorization"]);
    assert_eq!(preflight(&open, "http://localhost:3000").await.header(ALLOWED), "http://localhost:3000");
    assert_eq!(preflight(&open, "https://other.example.com").await.header(ALLOWED), "");
    assert_eq!(preflight(&closed, SHOP).await.header(ALLOWED), "");

    let refusal = Reply::to(open.with_token("").request(Method::GET, "/v1/follow").header("origin", SHOP)).await;
    assert_eq!((refusal.status, refusal.header(ALLOWED)), (401, SHOP));
}

#[tokio::test]
async fn the_riders_and_customers_pages_may_reach_no_other_host() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--tile-url", "https://tiles.invalid/{z}/{x}/{y}.png"]).await;
    assert!(api.get("/").await.header("content-security-policy").contains("https://tiles.invalid"));
    for path in ["/rider", "/restaurant", "/follow"] {
        let page = api.get(path).await;
        let policy = page.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("http"), "{policy}");
        api.get(&format!("/ui{path}.html")).await.is(404);
    }
}

#[tokio::test]
async fn a_qr_code_is_square_with_its_finder_patterns() {
    let (_stack, api) = Stack::with_service().await;
    let rows = api.post("/v1/qr", json!({"text": "hello"})).await.ok()["rows"].take();
    let rows: Vec<String> = serde_json::from_value(rows).unwrap();
    assert!(rows.len() == 21 && rows.iter().all(|row| row.len() == 21), "{rows:?}");
    assert!(rows[0].starts_with("11111110") && rows[0].ends_with("01111111"));
    api.post("/v1/qr", json!({"text": "😀".repeat(1000)})).await.refuses("text");
}
