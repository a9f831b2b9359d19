//! Each stated limit, just under and over, and text that could be mistaken for something else.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Api, Reply, Stack, square, until};

async fn send(api: &Api, method: Method, path: &str, body: String) -> Reply {
    Reply::to(api.request(method, path).body(body)).await
}

#[tokio::test]
async fn a_body_may_fill_its_limit_and_no_more() {
    let (_stack, api) = Stack::with_service().await;
    for (path, body, limit, name) in [
        ("riders/a/location", r#"{"lat":1,"lon":1}"#, 64 << 10, "64 KiB"),
        ("locations", r#"{"locations":[]}"#, 16 << 20, "16 MiB"),
    ] {
        let padded = |size: usize| body.to_owned() + &" ".repeat(size - body.len());
        send(&api, Method::POST, path, padded(limit)).await.ok();
        assert!(
            send(&api, Method::POST, path, padded(limit + 1)).await.is(413)["detail"].as_str().unwrap().contains(name)
        );
    }
}

#[tokio::test]
async fn a_query_may_reach_its_limit_and_no_more() {
    let (_stack, api) = Stack::with_service().await;
    for (path, field, limit) in [
        ("nearest?lat=1&lon=1&", "limit", 100),
        ("nearest?lat=1&lon=1&", "radius_m", 200_000),
        ("viewport?bbox=0,0,1,1&", "limit", 10_000),
        ("dispatches?", "limit", 1_000),
        ("supply?", "limit", 1_000),
        ("/v1/zones?", "limit", 1_000),
        ("/v1/restaurants?", "limit", 1_000),
        ("/v1/restaurants?lat=1&lon=1&", "radius_m", 200_000),
    ] {
        api.get(&format!("{path}{field}={limit}")).await.ok();
        assert!(api.get(&format!("{path}{field}={}", limit + 1)).await.refuses(field).contains(&limit.to_string()));
    }
}

#[tokio::test]
async fn tags_and_vertices_may_reach_their_limits_and_no_more() {
    let (_stack, api) = Stack::with_service().await;
    let restaurant = |count, bytes| json!({"name": "R", "lat": 1, "lon": 1, "tags": (0..count).map(|tag| format!("{tag:0bytes$}")).collect::<Vec<_>>()});
    api.put("/v1/restaurants/1", restaurant(32, 64)).await.ok();
    assert!(api.put("/v1/restaurants/1", restaurant(33, 64)).await.refuses("tags").contains("32"));
    assert!(api.put("/v1/restaurants/1", restaurant(1, 65)).await.refuses("tags[0]").contains("64"));

    // Given up on at the first one too many: what follows it is not even JSON.
    let endless = format!(r#"{{"restaurants":[{{"tags":[{}"#, "1,".repeat(40));
    send(&api, Method::POST, "/v1/restaurants", endless).await.refuses("restaurants[0].tags");

    let circle = |vertices: u32| {
        let corner = |step: u32| format!("{:.7} {:.7}", (f64::from(step) / 16e3).cos(), (f64::from(step) / 16e3).sin());
        json!({"name": "Z", "geometry": format!("POLYGON(({}))", (0..vertices).chain([0]).map(corner).collect::<Vec<_>>().join(","))})
    };
    api.put("/v1/zones/z", circle(100_000)).await.ok();
    assert_eq!(api.get("/v1/zones?lat=0.5&lon=0.5").await.each("zones", "id"), ["z"]);
    assert!(api.put("/v1/zones/z", circle(100_001)).await.refuses("geometry").contains("more than 100000 vertices"));
}

#[tokio::test]
async fn deep_nesting_is_refused_and_the_service_lives() {
    let (_stack, api) = Stack::with_service().await;
    let nest = |open: &str, close: &str, depth| open.repeat(depth) + &close.repeat(depth);
    let deep = nest("[", "]", 500_000);
    for geometry in [
        format!("\"{}\"", nest("GEOMETRYCOLLECTION(", ")", 200_000)),
        format!("\"POLYGON{}\"", nest("(", ")", 500_000)),
        format!(r#"{{"type":"Polygon","coordinates":{deep}}}"#),
    ] {
        send(&api, Method::PUT, "/v1/zones/z", format!(r#"{{"name":"Z","geometry":{geometry}}}"#))
            .await
            .refuses("geometry");
    }
    let batch = send(&api, Method::POST, "locations", format!(r#"{{"locations":[{deep}]}}"#)).await;
    assert_eq!(batch.each("results", "outcome"), ["rejected"]);
    for route in ["osmand", "owntracks", "background-geolocation"] {
        send(&api.as_rider("ann"), Method::POST, &format!("/v1/track/{route}"), format!(r#"{{"location":{deep}}}"#))
            .await
            .ok();
    }
    send(&api, Method::PUT, "dispatches/1", format!(r#"{{"pickup":{}}}"#, nest("[", "]", 30_000)))
        .await
        .refuses("pickup");
}

#[tokio::test]
async fn awkward_ids_stay_text_from_the_catalog_to_the_event_stream() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    for (id, south) in ["{a}", "}{", "a:b*", "\"'; --", "a/b\\c?#%", "배달 1", " "]
        .into_iter()
        .zip((1..).map(|row| f64::from(row) * 2.0))
    {
        let path = url::form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>().replace('+', "%20");
        let mut events = api.events("events?types=zone,dispatch.assigned", "").await;
        api.put(&format!("/v1/zones/{path}"), json!({"name": id, "geometry": square(0.0, south, 1.0)})).await.ok();
        api.put(
            &format!("/v1/restaurants/{path}"),
            json!({"name": id, "lat": south + 0.5, "lon": 0.5, "zone_ids": [id]}),
        )
        .await
        .ok();
        assert_eq!(api.get(&format!("/v1/restaurants/{path}")).await.ok()["zone_ids"], json!([id]));
        assert_eq!(
            api.get(&format!("/v1/restaurants?lat={south}&lon=0.5&delivers=true")).await.each("restaurants", "id"),
            [id]
        );
        for _ in 0..2 {
            api.ping(&path, south + 0.5, 0.5).await.ok();
        }
        api.put(&format!("dispatches/{path}"), json!({"restaurant_id": id, "auto_accept": true})).await.is(201);
        assert_eq!(events.take(2).await, [format!("zone.entered {id} {id}"), format!("dispatch.assigned {id} {id}")]);
        let is_counted = |zone: &Value| zone["zone_id"] == id && zone["busy"] == 1;
        until("it is counted", async || {
            api.get("supply").await.ok()["zones"].as_array().unwrap().iter().any(is_counted)
        })
        .await;
    }
}
