//! A change to the catalog reaches every reader, whoever made it and whatever was down.

use serde_json::{Value, json};

use crate::harness::{Api, Proxy, RedisServers, Service, Stack, until, within_a_second};

const ENTRY: &str = "nearhand:v1:cache:{restaurant:1}";

fn named(name: &str) -> Value {
    json!({"name": name, "lat": 1, "lon": 1})
}

/// The name by id and in the list, which are empty if it is missing.
async fn names(api: &Api) -> [String; 2] {
    let (one, list) = (api.get("/v1/restaurants/1").await.body, api.get("/v1/restaurants").await.body);
    [&one["name"], &list["restaurants"][0]["name"]].map(|name| name.as_str().unwrap_or_default().into())
}

async fn shows(api: &Api, name: &str) {
    within_a_second(&format!("it shows `{name}`"), async || names(api).await == [name; 2]).await;
}

#[tokio::test]
async fn a_write_is_seen_at_once_where_it_was_made_and_soon_elsewhere() {
    let stack = Stack::new().await;
    let (a, b) = tokio::join!(stack.serve(), stack.serve());
    for number in 0..15 {
        let name = number.to_string();
        tokio::join!(a.put("/v1/restaurants/1", named(&name)), names(&a), names(&b)).0.ok();
        assert_eq!(names(&a).await, [name.as_str(); 2]);
        shows(&b, &name).await;
    }
}

async fn hand_typed_sql_is_noticed(on_postgres: bool, empty: &str) {
    let stack = Stack::of(RedisServers::from_env().await, on_postgres).await;
    let api = stack.serve().await;
    shows(&api, "").await;
    stack.execute("INSERT INTO restaurants (id, name, lat, lon, tags) VALUES ('1', 'Typed', 1, 1, 'a,b')").await;
    shows(&api, "Typed").await;
    stack.execute("UPDATE restaurants SET name = 'Retyped', open = false").await;
    shows(&api, "Retyped").await;
    let restaurant = api.get("/v1/restaurants/1").await.ok();
    assert_eq!((&restaurant["open"], &restaurant["tags"]), (&json!(false), &json!(["a", "b"])));

    stack.execute("UPDATE restaurants SET id = '2'").await;
    within_a_second("the old id is gone", async || api.get("/v1/restaurants/1").await.status == 404).await;
    api.get("/v1/restaurants/2").await.ok();
    stack.execute(empty).await;
    shows(&api, "").await;
    within_a_second("the new id is gone", async || api.get("/v1/restaurants/2").await.status == 404).await;

    let zones = "('bad', 'Bad', 'POLYGON((0 0,2 2,2 0,0 2,0 0))'), ('good', 'Good', 'POLYGON((0 0,2 0,2 2,0 2,0 0))')";
    stack.execute(&format!("INSERT INTO zones (id, name, geometry) VALUES {zones}")).await;
    within_a_second("the good zone is listed", async || {
        api.get("/v1/zones?lat=1&lon=1").await.each("zones", "id") == ["good"]
    })
    .await;
    assert!(
        api.get("/v1/zones/bad").await.is(500)["detail"].as_str().unwrap().contains("zone `bad`: geometry crosses")
    );
    until("the change table is drained", async || stack.count("changes").await == 0).await;
}

#[tokio::test]
async fn hand_typed_sql_is_noticed_on_sqlite() {
    hand_typed_sql_is_noticed(false, "DELETE FROM restaurants").await;
}

#[tokio::test]
async fn hand_typed_sql_is_noticed_on_postgres() {
    hand_typed_sql_is_noticed(true, "TRUNCATE restaurants").await;
}

#[tokio::test]
async fn a_write_during_a_redis_outage_is_seen_and_its_entry_is_deleted_though_the_writer_dies() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let proxy = Proxy::to(&stack.redis.nodes[0].url()).await;
    let writer = Service::start(&["--redis", &proxy.url, "--database", &stack.database]).await;
    writer.put("/v1/restaurants/1", named("Old")).await.ok();
    shows(&writer, "Old").await;
    proxy.cut();
    writer.put("/v1/restaurants/1", named("New")).await.ok();
    assert_eq!(names(&writer).await, ["New"; 2]);
    assert!(writer.metric("nearhand_cache_invalidation_failures_total").await >= 1.0);
    drop(writer);

    assert!(stack.redis.call::<String>(&format!("GET {ENTRY}")).contains("Old"));
    assert_eq!(stack.count("changes").await, 1);
    let heir = stack.serve().await;
    assert_eq!(names(&heir).await, ["New"; 2]);
    until("the change is relayed", async || stack.count("changes").await == 0).await;
}

#[tokio::test]
async fn an_old_entry_that_a_failover_brings_back_is_not_believed() {
    let (stack, api) = Stack::with_service().await;
    api.put("/v1/restaurants/1", named("Old")).await.ok();
    shows(&api, "Old").await;
    let old: String = stack.redis.call(&format!("GET {ENTRY}"));
    api.put("/v1/restaurants/1", named("New")).await.ok();
    stack.redis.call::<()>(&format!("SET {ENTRY} {old}"));
    assert_eq!(names(&api).await, ["New"; 2]);
}

#[tokio::test]
async fn a_purge_outdates_one_namespace_everywhere_and_deletes_nothing() {
    let stack = Stack::new().await;
    let a = stack.serve().await;
    a.put("/v1/restaurants/1", named("True")).await.ok();
    // Started any sooner, it might relay the same change late, and so delete the entry.
    let b = stack.serve().await;
    shows(&a, "True").await;
    let forged = stack.redis.call::<String>(&format!("GET {ENTRY}")).replace("True", "Forged");
    stack.redis.call::<()>(&format!("SET {ENTRY} {forged}"));
    a.post("/v1/admin/cache/purge", json!({"namespace": "zones"})).await.ok();
    assert_eq!(names(&a).await[0], "Forged");
    a.post("/v1/admin/cache/purge", json!({"namespace": "restaurants"})).await.ok();
    assert_eq!(names(&a).await[0], "True");
    shows(&b, "True").await;
    a.post("/v1/admin/cache/purge", json!({"namespace": "riders"})).await.refuses("namespace");
}

#[tokio::test]
async fn an_instance_is_warm_when_it_first_answers() {
    let (stack, first) = Stack::with_service().await;
    first.put("/v1/restaurants/1", named("Warm")).await.ok();
    drop(first);
    let second = stack.serve().await;
    assert!(second.get("/v1/restaurants/1").await.header("cache-status").contains("hit"));
    assert_eq!(names(&second).await, ["Warm"; 2]);
}

#[tokio::test]
async fn bytes_that_are_not_text_spoil_only_their_own_row() {
    let stack = Stack::of(RedisServers::single().await, false).await;
    let rows = "('0', CAST(x'436166e9' AS TEXT), 1, 1), (CAST(x'e9' AS TEXT), 'Lost', 1, 1), ('1', CAST('Blob' AS BLOB), 1, 1)";
    stack.execute(&format!("INSERT INTO restaurants (id, name, lat, lon) VALUES {rows}")).await;
    let api = stack.serve().await;
    assert_eq!(names(&api).await, ["Blob"; 2]);
    assert!(api.get("/v1/restaurants/0").await.is(500)["detail"].as_str().unwrap().ends_with("name is not UTF-8"));
    until("the change table is drained", async || stack.count("changes").await == 0).await;
}

#[tokio::test]
async fn a_transaction_left_open_holds_up_catalog_writes_and_nothing_else() {
    let stack = Stack::of(RedisServers::single().await, true).await;
    let (api, sql) = (stack.serve().await, stack.connect().await);
    let mut forgotten = sql.begin().await.unwrap();
    sqlx::query("UPDATE restaurants SET open = false").execute(&mut *forgotten).await.unwrap();
    let writes = futures_util::future::join_all((0..20).map(|_| api.put("/v1/restaurants/1", named("Late"))));
    let order = async {
        let waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        until("a write waits", async || stack.count(waiting).await > 0).await;
        api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}})).await.is(201)
    };
    assert!(tokio::join!(writes, order).0.iter().all(|write| write.status == 503));
    drop(forgotten);
    api.put("/v1/restaurants/1", named("After")).await.ok();
}
