//! Hosted databases and Redis servers: the service starts, or refuses and names the cause.

use futures_util::future::join_all;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::harness::{PgBouncer, PostgresServer, RedisServer, RedisServers, Service, Stack, free_port};

const IGNORE_PARAMETER: &str = "ignore_startup_parameters = extra_float_digits";

async fn try_serve(args: &[&str]) -> Result<Service, String> {
    Service::try_start(|command| command.arg("serve").args(args)).await
}

async fn assert_refused(args: &[&str], cause: &str) {
    let message = try_serve(args).await.unwrap_err();
    assert!(message.contains(cause), "{message}");
}

async fn dispatches_an_order(api: &Service) {
    api.put("/v1/restaurants/1", json!({"name": "One", "lat": 1, "lon": 1})).await.ok();
    api.ping("ann", 1.0, 1.0).await.ok();
    api.put("dispatches/1", json!({"restaurant_id": "1"})).await.is(201);
    api.dispatch_in("1", "offered").await;
}

#[tokio::test]
async fn postgres_is_trusted_by_the_systems_roots() {
    let (server, certificate) = PostgresServer::start_with_tls();
    let args = ["--database", &format!("{}?sslmode=verify-full", server.new_database().await)];
    assert_refused(&args, "certificate").await;
    let api = Service::try_start(|command| command.arg("serve").args(args).env("SSL_CERT_FILE", &certificate)).await;
    dispatches_an_order(&api.unwrap()).await;
}

#[tokio::test]
async fn pgbouncer_serves_in_session_mode_and_any_other_set_up_is_refused_by_name() {
    let stack = Stack::of(RedisServers::single().await, true).await;
    let refusals = [
        ("pool_mode = session".to_owned(), IGNORE_PARAMETER),
        (format!("{IGNORE_PARAMETER}\npool_mode = transaction"), "pool_mode = session"),
        (format!("{IGNORE_PARAMETER}\npool_mode = transaction\nserver_round_robin = 1"), "pool_mode = session"),
        (format!("{IGNORE_PARAMETER}\npool_mode = statement"), "pool_mode = session"),
    ];
    for (settings, fix) in refusals {
        let pooler = PgBouncer::before(&stack.database, &settings).await;
        assert_refused(&["--database", &pooler.url], fix).await;
    }
    let pooler = PgBouncer::before(&stack.database, &format!("{IGNORE_PARAMETER}\npool_mode = session")).await;
    dispatches_an_order(&try_serve(&["--database", &pooler.url]).await.unwrap()).await;
}

#[tokio::test]
async fn concurrent_writes_succeed_whatever_isolation_level_the_database_has_by_default() {
    for level in ["repeatable read", "serializable"] {
        let stack = Stack::of(RedisServers::single().await, true).await;
        let name = stack.database.rsplit('/').next().unwrap();
        stack.execute(&format!("ALTER DATABASE {name} SET default_transaction_isolation = '{level}'")).await;
        let pooler = PgBouncer::before(&stack.database, &format!("{IGNORE_PARAMETER}\npool_mode = session")).await;
        for database in [&stack.database, &pooler.url] {
            let api = try_serve(&["--redis", &stack.redis.nodes[0].url(), "--database", database]).await.unwrap();
            let write = async |number: u32| {
                api.patch("riders/ann", json!({"vehicle": format!("bike{number}")})).await.ok();
                api.put(&format!("/v1/restaurants/{number}"), json!({"name": "One", "lat": 1, "lon": 1})).await.ok();
            };
            join_all((0..12).map(write)).await;
        }
    }
}

#[tokio::test]
async fn a_redis_that_withholds_what_we_need_is_refused_by_name() {
    let refusals = [
        ("user default on nopass ~* &* +@all -eval", "allow EVAL"),
        ("user default on nopass ~* &* +@all -evalsha", "+evalsha:"),
        ("user default on nopass ~* &* +@all -time", "TIME inside a script"),
        ("user default on nopass ~* &* +@all -zscan -xrange", "+zscan +xrange:"),
        ("user default on nopass ~* resetchannels +@all", "+publish +subscribe:"),
        ("user default on nopass ~other:* &* +@all", "~nearhand:*"),
        ("rename-command GEOSEARCH \"\"", "+geosearch:"),
    ];
    for (config, cause) in refusals {
        assert_refused(&["--redis", &RedisServer::start(config).await.url()], cause).await;
    }
}

#[tokio::test]
async fn a_cache_needs_only_the_caches_commands() {
    let cache = RedisServer::start("user default on nopass ~* &* +@all -time -@geo -@sortedset -@hash -@stream").await;
    let api = try_serve(&["--cache-redis", &cache.url()]).await.unwrap();
    dispatches_an_order(&api).await;
    api.get("/v1/restaurants/1").await.ok();
    assert!(cache.call::<bool>("EXISTS nearhand:v1:cache:{restaurant:1}"));
}

/// Relays one connection, misspelling each script's first line so that Redis cannot read its flags.
async fn relay_without_script_flags(listener: TcpListener, port: u16) -> std::io::Result<()> {
    let (mut from_client, mut to_client) = listener.accept().await?.0.into_split();
    let (mut from_redis, mut to_redis) = TcpStream::connect(("127.0.0.1", port)).await?.into_split();
    tokio::spawn(async move { tokio::io::copy(&mut from_redis, &mut to_client).await });
    let mut request = Vec::new();
    while from_client.read_buf(&mut request).await? > 0 {
        to_redis.write_all(String::from_utf8_lossy(&request).replace("#!lua", "#?lua").as_bytes()).await?;
        request.clear();
    }
    Ok(())
}

#[tokio::test]
async fn a_redis_without_script_flags_is_refused() {
    let (redis, listener) = (RedisServer::start("").await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let url = format!("redis://{}", listener.local_addr().unwrap());
    tokio::spawn(relay_without_script_flags(listener, redis.port));
    assert_refused(&["--redis", &url], "`#!lua` flags").await;
}

#[tokio::test]
async fn a_cluster_node_is_refused_as_a_single_server() {
    let node = RedisServer::start(&format!("cluster-enabled yes\ncluster-port {}", free_port())).await;
    assert_refused(&["--redis", &node.url()], "give it to --redis-cluster").await;
    assert_refused(&["--cache-redis", &node.url()], "--cache-redis takes a single server").await;
}
