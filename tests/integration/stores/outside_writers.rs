//! Catalog rows that arrive by other ways than an ordinary write: bulk loads, replication and restores.

use nearhand::{
    catalog::Catalog,
    spatial::SharedZones,
    store::{Redis, Sql},
};
use serde_json::json;

use super::restaurant_names;
use crate::harness::{Api, PostgresServer, RedisServers, Service, Stack, run_sql, square, until};

const INSERT: &str = "INSERT INTO restaurants (id, name, lat, lon) VALUES";

async fn lists(api: &Api, names: &[&str]) {
    until(&format!("it lists {names:?}"), async || restaurant_names(api).await == names).await;
}

async fn zone_ids(api: &Api) -> Vec<String> {
    api.get("/v1/zones").await.each("zones", "id")
}

async fn turn_triggers_off(stack: &Stack) {
    if stack.database.starts_with("postgres") {
        stack.execute("ALTER TABLE restaurants DISABLE TRIGGER ALL; ALTER TABLE zones DISABLE TRIGGER ALL").await;
        return;
    }
    for table in ["restaurant", "zone"] {
        for change in ["inserted", "updated", "deleted"] {
            stack.execute(&format!("DROP TRIGGER {table}_{change}")).await;
        }
    }
}

#[tokio::test]
async fn rows_written_with_triggers_off_are_listed_after_a_purge_or_a_restart() {
    for on_postgres in [false, true] {
        let stack = Stack::of(RedisServers::from_env().await, on_postgres).await;
        let (a, b) = tokio::join!(stack.serve(), stack.serve());
        stack.execute(&format!("{INSERT} ('1', 'Old', 1, 1), ('2', 'Doomed', 1, 1)")).await;
        a.put("/v1/zones/old", json!({"name": "Old", "geometry": square(0.0, 0.0, 2.0)})).await.ok();
        lists(&b, &["Old", "Doomed"]).await;
        assert_eq!(b.get("/v1/restaurants/1").await.ok()["name"], "Old");

        turn_triggers_off(&stack).await;
        let changes = "UPDATE restaurants SET name = 'Changed' WHERE id = '1'; DELETE FROM restaurants WHERE id = '2'";
        stack.execute(&format!("{INSERT} ('3', 'New', 1, 1); {changes}; UPDATE zones SET id = 'new'")).await;
        let restarted = stack.serve().await;
        assert_eq!(restaurant_names(&restarted).await, ["Changed", "New"]);
        assert_eq!(zone_ids(&restarted).await, ["new"]);

        assert_eq!(restaurant_names(&a).await, ["Old", "Doomed"]);
        for namespace in ["zones", "restaurants"] {
            a.post("/v1/admin/cache/purge", json!({"namespace": namespace})).await.ok();
        }
        for instance in [&a, &b] {
            lists(instance, &["Changed", "New"]).await;
            until("the zone has its new id", async || zone_ids(instance).await == ["new"]).await;
        }
        assert_eq!(b.get("/v1/restaurants/1").await.ok()["name"], "Changed");
    }
}

#[tokio::test]
async fn a_reload_of_many_pages_misses_no_row() {
    let (stack, api) = Stack::with_service().await;
    turn_triggers_off(&stack).await;
    let rows: Vec<_> = (0..1001).map(|id| format!("('{id:04}', 'Loaded', 1, 1)")).collect();
    stack.execute(&format!("{INSERT} {}", rows.join(", "))).await;
    api.post("/v1/admin/cache/purge", json!({"namespace": "restaurants"})).await.ok();
    let expected: Vec<_> = (0..1000).map(|id| format!("{id:04}")).collect();
    let listed = async || api.get("/v1/restaurants?limit=1000").await.each("restaurants", "id");
    until("they are all listed", async || listed().await == expected).await;
}

/// Subscribes one database of a server to some tables of another.
async fn replicate(source: &str, target: &str, tables: &str) {
    let name = target.rsplit_once('/').unwrap().1;
    run_sql(source, &format!("CREATE PUBLICATION {name} FOR TABLE {tables}")).await.unwrap();
    // Within one server, a subscription cannot make its own slot.
    run_sql(source, &format!("SELECT 1 FROM pg_create_logical_replication_slot('{name}', 'pgoutput')")).await.unwrap();
    let subscribe =
        format!("CREATE SUBSCRIPTION {name} CONNECTION '{source}' PUBLICATION {name} WITH (create_slot = false)");
    run_sql(target, &subscribe).await.unwrap();
}

fn replicating_server() -> PostgresServer {
    PostgresServer::start(&["wal_level=logical", "wal_retrieve_retry_interval=100ms"])
}

#[tokio::test]
async fn replicating_the_log_as_well_does_not_collide_with_the_triggers() {
    let server = replicating_server();
    let (source, copy) = (server.new_database().await, server.new_database().await);
    let open = async |url: &str| Sql::open(&url.parse().unwrap()).await.unwrap();
    let (_source_schema, copied) = (open(&source).await, open(&copy).await);
    replicate(&source, &copy, "restaurants, catalog_log, changes").await;
    let count =
        async |select: &'static str| sqlx::query_scalar::<_, i64>(select).fetch_one(copied.pool()).await.unwrap();
    run_sql(&source, &format!("{INSERT} ('1', 'Copied', 1, 1)")).await.unwrap();
    until("the row is copied", async || count("SELECT COUNT(*) FROM restaurants").await == 1).await;
    until("its change is copied", async || count("SELECT COUNT(*) FROM changes").await == 1).await;
    assert_eq!(count("SELECT value FROM counters WHERE name = 'catalog'").await, 0);
}

#[tokio::test]
async fn logical_replication_is_noticed_with_no_purge() {
    let server = replicating_server();
    let (source, ours) = (server.new_database().await, server.new_database().await);
    let api = Service::start(&["--database", &ours]).await;
    let write = async |statements: &str| run_sql(&source, statements).await.unwrap();
    write("CREATE TABLE restaurants (id TEXT PRIMARY KEY, name TEXT, lat FLOAT, lon FLOAT)").await;
    write(&format!("{INSERT} ('1', 'Copied', 1, 1)")).await;
    replicate(&source, &ours, "restaurants").await;
    lists(&api, &["Copied"]).await;

    write(&format!("{INSERT} ('2', 'Inserted', 1, 1); UPDATE restaurants SET name = 'Updated' WHERE id = '1'")).await;
    lists(&api, &["Updated", "Inserted"]).await;
    write("DELETE FROM restaurants WHERE id = '1'").await;
    lists(&api, &["Inserted"]).await;
    api.get("/v1/restaurants/2").await.ok();
    write("TRUNCATE restaurants").await;
    lists(&api, &[]).await;
    api.get("/v1/restaurants/2").await.is(404);
}

#[tokio::test]
async fn a_writers_temporary_tables_do_not_stand_in_for_ours() {
    for (writer, schema) in [("writer_in_public", "public"), ("writer_elsewhere", "\"Our Schema\"")] {
        let stack = Stack::of(RedisServers::single().await, true).await;
        let name = stack.database.rsplit_once('/').unwrap().1;
        let set_up = format!("CREATE SCHEMA IF NOT EXISTS {schema}; ALTER DATABASE {name} SET search_path = {schema}");
        run_sql(&stack.database, &set_up).await.unwrap();
        let api = stack.serve().await;
        let grant = format!("GRANT USAGE ON SCHEMA {schema} TO {writer}; GRANT ALL ON restaurants TO {writer}");
        stack.execute(&format!("CREATE ROLE {writer}; {grant}")).await;

        let as_writer = format!(
            "SET ROLE {writer};
            CREATE TEMPORARY TABLE counters (name TEXT, value BIGINT);
            CREATE TEMPORARY TABLE changes (topic TEXT, kind TEXT, payload TEXT);
            CREATE TEMPORARY TABLE catalog_touched (kind TEXT, id TEXT);
            CREATE TEMPORARY TABLE catalog_log (kind TEXT, id TEXT, version BIGINT, at BIGINT, PRIMARY KEY (kind, id));
            CREATE TEMPORARY TABLE restaurants (id TEXT)"
        );
        let write = async |statement: String| run_sql(&stack.database, &format!("{as_writer}; {statement}")).await;
        write(format!("INSERT INTO {schema}.restaurants (id, name, lat, lon) VALUES ('1', 'Seen', 1, 1)"))
            .await
            .unwrap();
        lists(&api, &["Seen"]).await;
        write(format!("TRUNCATE {schema}.restaurants")).await.unwrap();
        lists(&api, &[]).await;
        let borrowed = write("CREATE TRIGGER theirs AFTER INSERT ON changes EXECUTE FUNCTION catalog_record()".into());
        assert!(borrowed.await.unwrap_err().to_string().contains("permission denied"));
    }
}

#[tokio::test]
async fn nothing_cached_before_a_restore_is_served_after_it() {
    for on_postgres in [false, true] {
        let stack = Stack::of(RedisServers::from_env().await, on_postgres).await;
        let api = stack.serve().await;
        let redis = Redis::connect(stack.redis.topology()).await.unwrap();
        // The second time round, what is cached is from after the first restore.
        for _ in 0..2 {
            for id in ["1", "2", "3", "4", "5", "1"] {
                api.put(&format!("/v1/restaurants/{id}"), json!({"name": "Lost", "lat": 1, "lon": 1})).await.ok();
            }
            assert_eq!(api.get("/v1/restaurants/1").await.ok()["name"], "Lost");
            let go_back = "DELETE FROM restaurants; DELETE FROM catalog_log; DELETE FROM changes;
                UPDATE counters SET value = 0 WHERE name = 'catalog'";
            let mut transaction = stack.connect().await.begin().await.unwrap();
            sqlx::raw_sql(go_back).execute(&mut *transaction).await.unwrap();
            transaction.commit().await.unwrap();

            let other_instance = Catalog::new(redis.clone(), stack.connect().await, SharedZones::default());
            other_instance.forget_cached_after_restore().await.unwrap();
            lists(&api, &[]).await;
            api.get("/v1/restaurants/1").await.is(404);
        }
        api.put("/v1/restaurants/1", json!({"name": "New", "lat": 1, "lon": 1})).await.ok();
        assert_eq!(restaurant_names(&api).await, ["New"]);
    }
}
