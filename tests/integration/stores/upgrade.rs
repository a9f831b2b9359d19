//! What an earlier release stored opens whole, and what a later one adds does no harm.

use std::{fs, path::Path};

use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};

use super::restaurant_names;
use crate::harness::{Api, RedisServers, SECRET, Stack, run_sql, until};

/// Every time in a fixture is this close to the moment that it was recorded.
const FIXTURE_SPAN: SignedDuration = SignedDuration::from_hours(24);

fn fixture(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)).unwrap()
}

/// A dump as if it had been recorded just now. Its times are RFC 3339, or milliseconds since 1970.
fn brought_to_the_present(dump: &str) -> String {
    let recorded: Timestamp = dump.lines().next().unwrap().strip_prefix("-- Recorded at ").unwrap().parse().unwrap();
    // The header has whole seconds, so the dump may hold times up to a second after it.
    let age = SignedDuration::from_secs(Timestamp::now().duration_since(recorded).as_secs() - 1);
    let shifted = |time: Timestamp| (time.duration_since(recorded).abs() < FIXTURE_SPAN).then(|| time + age);
    let as_text = |word: &str| Some(shifted(word.parse().ok()?)?.to_string());
    let as_number =
        |word: &str| Some(shifted(Timestamp::from_millisecond(word.parse().ok()?).ok()?)?.as_millisecond().to_string());
    let dump = replace_words(dump, |letter| letter == '"', as_text);
    replace_words(&dump, |letter| !letter.is_ascii_alphanumeric(), as_number)
}

fn replace_words(text: &str, ends_word: fn(char) -> bool, replacement: impl Fn(&str) -> Option<String>) -> String {
    let replace = |piece: &str| {
        let word = piece.trim_end_matches(ends_word);
        replacement(word).map_or_else(|| piece.to_owned(), |new| new + &piece[word.len()..])
    };
    text.split_inclusive(ends_word).map(replace).collect()
}

fn restore_keys(redis: &RedisServers, keys: &str) {
    for line in keys.lines() {
        let [key, ttl_ms, hex] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let dump: Vec<u8> =
            (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
        let restore = redis::cmd("RESTORE").arg(key).arg(ttl_ms).arg(dump).take();
        let mut connections = redis.nodes.iter().map(|node| redis::Client::open(node.url()).unwrap());
        assert!(connections.any(|mut node| restore.exec(&mut node).is_ok()), "no node took {key}");
    }
}

async fn stores_of_format_1(kind: &str) -> Stack {
    let stack = Stack::of(RedisServers::from_env().await, kind == "postgres").await;
    let url = if kind == "sqlite" { format!("{}?mode=rwc", stack.database) } else { stack.database.clone() };
    run_sql(&url, &brought_to_the_present(&fixture(&format!("{kind}.sql")))).await.unwrap();
    restore_keys(&stack.redis, &fixture(&format!("{kind}.redis")));
    stack
}

/// Asserts that a resource has these fields, whatever others it has gained.
async fn assert_has(api: &Api, path: &str, fields: Value) {
    let found = api.get(path).await.ok();
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(&found[name], value, "{name} of {path}: {found}");
    }
}

async fn finds_fleets_and_catalog(api: &Api) {
    assert_eq!(api.get("/v1/fleets").await.each("fleets", "id"), ["default", "harbour"]);
    assert_has(api, "/v1/fleets/default", json!({"offer_ttl_s": 600, "handover_s": 45})).await;
    assert_has(api, "/v1/fleets/harbour", json!({"matching": "nearest", "service_area": [0.0, 0.0, 20.0, 20.0]})).await;

    assert_eq!(restaurant_names(api).await, ["국수 Café", "Shut"]);
    assert_has(api, "/v1/restaurants/noodles", json!({"rating": 4.5, "tags": ["late"], "zone_ids": ["centre"]})).await;
    assert_has(api, "/v1/restaurants/shut", json!({"open": false})).await;
    api.get("/v1/restaurants/gone").await.is(404);
    assert_has(api, "/v1/zones/centre", json!({"name": "Centre", "active": true})).await;
    assert_has(api, "/v1/zones/paused", json!({"active": false})).await;
    assert_eq!(api.get("/v1/restaurants?lat=1&lon=10&delivers=true").await.each("restaurants", "id"), ["noodles"]);
}

async fn finds_riders(api: &Api) {
    assert_has(api, "riders/resting", json!({"status": "unavailable", "vehicle": "bike", "tags": ["insulated"]})).await;
    assert_has(api, "/v1/fleets/harbour/riders/sailor", json!({"vehicle": "boat"})).await;
    api.get("riders/deleted").await.is(404);

    // Searches read Redis's copies. Dan's break and Cat's pickup had yet to reach them.
    let riders = [("ann", 2.0), ("bob", 3.0), ("cat", 4.0), ("dan", 5.0), ("eve", 6.0), ("fay", 7.0), ("resting", 9.0)];
    let statuses = ["busy", "busy", "busy", "unavailable", "available", "available", "unavailable"];
    for ((rider, lat), status) in riders.into_iter().zip(statuses) {
        until(&format!("{rider} is {status}"), async || {
            api.ping(rider, lat, 10.0).await;
            let found = api.get(&format!("nearest?lat={lat}&lon=10&status={status}")).await;
            found.body["riders"][0]["id"] == rider
        })
        .await;
    }
    assert_eq!(api.riders("nearest?lat=9&lon=10&status=any&vehicle=bike&tags=insulated").await, ["resting"]);
    assert_eq!(api.ping("cat", 4.0, 10.0).await.ok()["dispatch"]["state"], "picked_up");

    let now = Timestamp::now().as_second();
    for (rider, status) in [("revoked", 401), ("deleted", 401), ("fay", 200)] {
        let claims = json!({"role": "rider", "fleet": "default", "sub": rider, "iat": now - 3600, "exp": now + 3600});
        let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
        let old_token = jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap();
        api.with_token(old_token).ping(rider, 7.0, 10.0).await.is(status);
    }
}

async fn finds_orders(api: &Api) {
    let held =
        [("offered", "ann"), ("assigned", "bob"), ("picked_up", "cat"), ("completed", "dan"), ("cancelled", "fay")];
    for (state, rider) in held {
        assert_has(api, &format!("dispatches/{state}"), json!({"state": state, "rider_id": rider})).await;
    }
    let searching = json!({"state": "searching", "restaurant_id": "noodles", "vehicle": "van", "radius_m": 2000.0});
    assert_has(api, "dispatches/searching", searching).await;
    assert_has(api, "/v1/fleets/harbour/dispatches/expired", json!({"state": "expired"})).await;
    assert_eq!(api.get("dispatches/declined").await.ok()["passed"][0]["rider_id"], "eve");
    let open = api.get("dispatches?state=open").await.each("dispatches", "order_id");
    assert_eq!(open, ["searching", "offered", "assigned", "picked_up", "declined"]);
    let original = json!({"restaurant_id": "noodles", "vehicle": "van", "radius_m": 2000});
    api.put("dispatches/searching", original).await.is(200);
}

async fn finishes_the_open_orders(api: &Api) {
    api.patch("riders/van", json!({"vehicle": "van"})).await.ok();
    // Eve is nearer to the order that she declined.
    api.place([("van".into(), 1.0, 10.0), ("eve".into(), 6.0, 10.0), ("gus".into(), 6.01, 10.0)]).await;
    for (order, rider) in [("searching", "van"), ("declined", "gus"), ("offered", "ann")] {
        assert_eq!(api.dispatch_in(order, "offered").await["rider_id"], rider);
        api.as_rider(rider).post(&format!("dispatches/{order}/accept"), json!({})).await.ok();
    }
    let held =
        [("searching", "van"), ("declined", "gus"), ("offered", "ann"), ("assigned", "bob"), ("picked_up", "cat")];
    for (order, rider) in held {
        for action in ["pickup", "complete"] {
            api.as_rider(rider).post(&format!("dispatches/{order}/{action}"), json!({})).await.ok();
        }
        assert_has(api, &format!("dispatches/{order}"), json!({"state": "completed"})).await;
        assert_has(api, &format!("riders/{rider}"), json!({"status": "available"})).await;
    }
}

async fn format_1_opens_whole(kind: &str) {
    let stack = stores_of_format_1(kind).await;
    let api = stack.serve().await;
    finds_fleets_and_catalog(&api).await;
    finds_orders(&api).await;
    finds_riders(&api).await;
    finishes_the_open_orders(&api).await;
    until("the change table is drained", async || stack.count("changes").await == 0).await;
}

#[tokio::test]
async fn format_1_opens_whole_on_sqlite() {
    format_1_opens_whole("sqlite").await;
}

#[tokio::test]
async fn format_1_opens_whole_on_postgres() {
    format_1_opens_whole("postgres").await;
}

/// Each step is repeated while it fails, as a caller would.
async fn takes_an_order(api: &Api, id: &str, lat: f64) {
    let rider = format!("riders/{id}");
    until("a rider is changed", async || api.patch(&rider, json!({"vehicle": "bike"})).await.status == 200).await;
    until("the rider is read", async || api.get(&rider).await.status == 200).await;
    api.ping(id, lat, 1.0).await.ok();
    let (path, order) = (format!("dispatches/{id}"), json!({"pickup": {"lat": lat, "lon": 1}}));
    until("an order is placed", async || api.put(&path, order.clone()).await.status < 300).await;
    assert_eq!(api.dispatch_in(id, "offered").await["rider_id"], id);
}

#[tokio::test]
async fn an_instance_keeps_running_and_starts_on_a_database_that_a_newer_one_has_migrated() {
    for on_postgres in [false, true] {
        let stack = Stack::of(RedisServers::from_env().await, on_postgres).await;
        let running = stack.serve().await;
        for _ in 0..4 {
            takes_an_order(&running, "before", 1.0).await;
        }
        let columns = ["riders", "dispatches", "fleets", "revocations", "restaurants", "zones"]
            .map(|table| format!("ALTER TABLE {table} ADD COLUMN from_the_future TEXT;"));
        let record = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
            SELECT 9999, 'from the future', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
        stack.execute(&format!("{} {record}", columns.concat())).await;
        takes_an_order(&running, "during", 2.0).await;
        assert!(!running.log().contains("panicked"));
        if on_postgres {
            until("it drops its prepared statements", async || running.log().contains("schema has changed")).await;
        }
        takes_an_order(&*stack.serve().await, "after", 3.0).await;
    }
}
