//! Restaurants and zones, as they are written and listed.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Api, Reply, Stack, square};

async fn listed(api: &Api, list: &str, query: &str) -> Vec<String> {
    let (mut ids, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = api.get(&format!("/v1/{list}?limit=2&{query}{cursor}")).await;
        let next = page.body["next_cursor"].as_str().map(|next| format!("&cursor={next}"));
        ids.extend(page.each(list, "id"));
        let Some(next) = next else { return ids };
        cursor = next;
    }
}

#[tokio::test]
async fn a_restaurant_is_put_read_revalidated_and_deleted() {
    let (_stack, api) = Stack::with_service().await;
    let path = "/v1/restaurants/%7Bcaf%C3%A9%7D:1";
    api.get(path).await.is(404);
    let put = api
        .put(path, json!({"name": "O'Brien; --", "latitude": 37.123_456_789_012_34, "lng": 127, "rating": 4.1}))
        .await
        .ok();
    let expected = json!({
        "id": "{café}:1", "name": "O'Brien; --", "lat": 37.123_456_789_012_34, "lon": 127.0,
        "open": true, "rating": 4.1, "tags": [], "zone_ids": [],
    });
    let (first, second) = (api.get(path).await, api.get(path).await);
    assert_eq!([&put, &first.body, &second.body], [&expected; 3]);
    assert!(first.header("cache-status").starts_with("nearhand; fwd=miss; stored; ttl=1"));
    assert!(second.header("cache-status").starts_with("nearhand; hit"));

    let revalidate = || Reply::to(api.request(Method::GET, path).header("If-None-Match", first.header("etag")));
    revalidate().await.is(304);
    api.put(path, json!({"id": "{café}:1", "name": "Shut", "lat": 1, "lon": 1, "open": false})).await.ok();
    assert_eq!(revalidate().await.ok()["open"], false);

    api.delete(path).await.is(204);
    api.get(path).await.is(404);
    api.delete(path).await.is(404);
    assert!(listed(&api, "restaurants", "").await.is_empty());
}

#[tokio::test]
async fn restaurants_are_filtered_and_paged_nearest_first() {
    let (_stack, api) = Stack::with_service().await;
    api.put("/v1/zones/here", json!({"name": "Here", "geometry": square(0.5, 0.5, 1.0)})).await.ok();
    api.put("/v1/zones/paused", json!({"name": "Paused", "geometry": square(0.5, 0.5, 1.0), "active": false}))
        .await
        .ok();
    let restaurants = json!({"restaurants": [
        {"id": "e", "name": "Éclair", "lat": 1.001, "lon": 1, "rating": 4.5, "zone_ids": ["here"], "tags": ["cake"]},
        {"id": "d", "name": "Shut", "lat": 1.002, "lon": 1, "rating": 5, "zone_ids": ["here"], "open": false},
        {"id": "c", "name": "Paused", "lat": 1.003, "lon": 1, "rating": 5, "zone_ids": ["paused"]},
        {"id": "b", "name": "Unrated", "lat": 1.003, "lon": 1, "zone_ids": ["here"]},
        {"id": "a", "name": "Far", "lat": 1.4, "lon": 1, "rating": 4.9, "zone_ids": ["elsewhere", "here"]},
    ]});
    assert_eq!(api.post("/v1/restaurants", restaurants).await.ok()["stored"], 5);
    for (query, expected) in [
        ("", "abcde"),
        ("lat=1&lon=1", "edbca"),
        ("lat=1&lon=1&radius_m=250", "ed"),
        ("lat=1&lon=1&open=true&min_rating=4.5&delivers=true", "ea"),
        ("lat=3&lon=3&delivers=true", ""),
        ("q=%C3%A9CL", "e"),
        ("q=%25", ""),
        ("tags=cake", "e"),
    ] {
        assert_eq!(listed(&api, "restaurants", query).await.concat(), expected, "{query}");
    }
    assert_eq!(api.get("/v1/restaurants?lat=1&lon=1").await.ok()["restaurants"][0]["distance_m"], 111.23);
    api.get("/v1/restaurants?delivers=true").await.refuses("delivers");
    api.get("/v1/restaurants?rating=4").await.refuses("rating");
}

#[tokio::test]
async fn a_batch_with_one_bad_item_names_it_and_stores_nothing() {
    let (_stack, api) = Stack::with_service().await;
    let batch = |bad: Value| json!({"restaurants": [{"id": 1, "name": "Good", "lat": 1, "lon": 1}, bad]});
    api.post("/v1/restaurants", batch(json!({"id": 2, "name": "", "lat": 1, "lon": 1})))
        .await
        .refuses("restaurants[1].name");
    api.post("/v1/restaurants", batch(json!({"id": 2, "name": "\0", "lat": 1, "lon": 1})))
        .await
        .refuses("restaurants[1].name");
    api.post("/v1/restaurants", batch(json!({"id": 2, "name": "B", "lat": 91, "lon": 1})))
        .await
        .refuses("restaurants[1].lat");
    assert!(listed(&api, "restaurants", "").await.is_empty());
    api.post("/v1/restaurants", batch(json!({"id": 1, "name": "Later", "lat": 1, "lon": 1}))).await.ok();
    assert_eq!(api.get("/v1/restaurants/1").await.ok()["name"], "Later");
}

#[tokio::test]
async fn zones_cover_their_edges_and_not_their_holes() {
    let (_stack, api) = Stack::with_service().await;
    let ring = "POLYGON((0 0,0 4,4 4,4 0,0 0),(1 1,3 1,3 3,1 3,1 1))";
    let split = "MULTIPOLYGON(((179 0,180 0,180 1,179 1,179 0)),((-180 0,-179 0,-179 1,-180 1,-180 0)))";
    let zones = json!({"zones": [
        {"id": "ring", "name": "Ring", "geometry": ring},
        {"id": "split", "name": "Split", "geometry": split},
        {"id": "off", "name": "Off", "geometry": ring, "active": false},
        {"id": "core", "name": "Core", "geometry": {"type": "Polygon", "coordinates": [[[1, 1], [3, 1], [3, 3], [1, 3], [1, 1]]]}},
    ]});
    api.post("/v1/zones", zones).await.ok();
    for (query, expected) in [
        ("lat=2&lon=2", "core"),
        ("lat=1&lon=2", "core ring"),
        ("lat=4&lon=4", "ring"),
        ("lat=0.5&lon=-179.5", "split"),
        ("lat=0.5&lon=90", ""),
        ("bbox=1.5,1.5,2,2", "core"),
        ("bbox=170,0,2,2", "core off ring split"),
        ("geometry=true", "core off ring split"),
    ] {
        assert_eq!(listed(&api, "zones", query).await.join(" "), expected, "{query}");
    }
    assert_eq!(api.get("/v1/zones/core?format=wkt").await.ok()["geometry"], "POLYGON((1 1,3 1,3 3,1 3,1 1))");
    let read = api.get("/v1/zones/ring").await.ok();
    assert_eq!(api.put("/v1/zones/ring", read.clone()).await.ok(), read);
}

#[tokio::test]
async fn a_bad_outline_is_refused_with_the_zone_and_the_cause() {
    let (_stack, api) = Stack::with_service().await;
    for (geometry, cause) in [
        ("POLYGON((0 0,2 2,2 0,0 2,0 0))", "crosses itself at lon 1.000000 lat 1.000000"),
        ("POLYGON((500000 4000000,501000 4000000,501000 4001000,500000 4000000))", "has projected coordinates"),
        ("POLYGON((179 0,-179 0,-179 1,179 1,179 0))", "crosses 180°"),
    ] {
        let message = api.put("/v1/zones/z", json!({"name": "Z", "geometry": geometry})).await.refuses("geometry");
        assert!(message.starts_with(&format!("zone `z` {cause}")), "{message}");
    }
}

#[tokio::test]
async fn only_an_admin_of_every_fleet_may_write_the_catalog() {
    use nearhand::auth::Role::{Admin, Dispatcher, Monitor, Rider};
    let (_stack, api) = Stack::with_service().await;
    for (role, may_read) in [(Admin, true), (Dispatcher, true), (Rider, false), (Monitor, false)] {
        let confined = api.with_token(crate::harness::token(role, Some("default"), Some("ann")));
        confined.put("/v1/restaurants/1", json!({"name": "R", "lat": 1, "lon": 1})).await.is(403);
        confined.delete("/v1/zones/1").await.is(403);
        confined.get("/v1/zones").await.is(if may_read { 200 } else { 403 });
    }
}
