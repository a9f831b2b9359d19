//! Starting, refusing to start, and stopping.

use std::{fs, os::unix::fs::PermissionsExt, os::unix::net::UnixStream};

use futures_util::future::join_all;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::harness::{RedisServer, RedisServers, SECRET, Service, Stack, nearhand, until};

async fn refusal(args: &[&str], variables: &[(&str, &str)]) -> String {
    Service::try_start(|command| command.arg("serve").args(args).envs(variables.iter().copied())).await.unwrap_err()
}

#[tokio::test]
async fn with_no_flags_it_makes_a_secret_a_database_and_a_redis() {
    let service = Service::try_start(|command| command.arg("serve").env_remove("NEARHAND_SECRET")).await.unwrap();
    let data = service.directory().join("nearhand-data");
    assert_eq!(fs::metadata(data.join("secret")).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(data.join("nearhand.db").exists());
    let mut mint = nearhand(&["token", "--role", "rider", "--rider", "ann"]);
    let token = mint.env_remove("NEARHAND_SECRET").current_dir(service.directory()).output().unwrap().stdout;
    service.with_token(String::from_utf8(token).unwrap().trim()).ping("ann", 1.0, 1.0).await.ok();
}

#[tokio::test]
async fn the_private_redis_is_restarted_and_never_left_behind() {
    let data = tempfile::tempdir().unwrap();
    let args = ["--data-dir", data.path().to_str().unwrap()];
    let mut service = Service::start(&args).await;
    service.patch("riders/ann", json!({"status": "unavailable"})).await.ok();
    assert!(refusal(&args, &[]).await.contains("another nearhand is serving"));

    kill_process(Pid::from_raw(service.logged("pid").parse().unwrap()).unwrap(), Signal::KILL).unwrap();
    until("she is back with her status", async || {
        service.ping("ann", 1.0, 1.0).await;
        service.get("nearest?lat=1&lon=1&status=unavailable").await.body["riders"][0]["id"] == "ann"
    })
    .await;

    for signal in [Signal::KILL, Signal::INT] {
        let socket = service.logged("socket");
        assert!(UnixStream::connect(&socket).is_ok());
        service.signal(signal);
        assert_eq!(service.exit_status().await.success(), signal == Signal::INT);
        until("its Redis is gone", async || UnixStream::connect(&socket).is_err() && !fs::exists(&socket).unwrap())
            .await;
        service = Service::start(&args).await;
        assert_eq!(service.get("riders/ann").await.ok()["status"], "unavailable");
    }
}

#[tokio::test]
async fn several_instances_can_migrate_one_database_at_once() {
    for on_postgres in [false, true] {
        let stack = Stack::of(RedisServers::from_env().await, on_postgres).await;
        for instance in join_all((0..4).map(|_| stack.serve())).await {
            instance.get("/health/ready").await.ok();
        }
    }
}

#[tokio::test]
async fn stores_and_a_secret_that_do_not_belong_together_are_refused() {
    let stack = Stack::of(RedisServers::single().await, true).await;
    let _running = stack.serve().await;
    let (redis, database) = (stack.redis.args().remove(0), format!("--database={}", stack.database));
    assert!(refusal(&[&redis], &[]).await.contains("the same --database"));
    assert!(refusal(&[&database], &[]).await.contains("the same --redis"));
    let another = "another secret of thirty-two bytes";
    assert!(refusal(&[&redis, &database], &[("NEARHAND_SECRET", another)]).await.contains("--replace-secret"));
}

#[tokio::test]
async fn a_secret_can_be_rotated_or_replaced() {
    let (stack, old) = Stack::with_service().await;
    let start = async |variables: &[(&str, &str)]| {
        let args = ["serve", "--database", &stack.database];
        Service::try_start(|command| command.args(args).args(stack.redis.args()).envs(variables.iter().copied())).await
    };
    let second = ("NEARHAND_SECRET", "the second secret, of thirty-two bytes");
    start(&[second, ("NEARHAND_PREVIOUS_SECRET", SECRET)]).await.unwrap().get("/v1/fleets").await.ok();
    drop(old);
    start(&[second]).await.unwrap().get("/v1/fleets").await.is(401);
    assert!(start(&[]).await.is_err());
    start(&[("NEARHAND_REPLACE_SECRET", "true")]).await.unwrap().get("/v1/fleets").await.ok();
}

#[tokio::test]
async fn each_refusal_to_start_names_the_fix_and_no_password() {
    assert!(refusal(&[], &[("PATH", "/nonexistent")]).await.contains(" install "));
    assert!(refusal(&[], &[("NEARHAND_SECRET", "short")]).await.contains("32 bytes"));
    let evicting = RedisServer::start("maxmemory-policy allkeys-lru\nrename-command CONFIG \"\"").await;
    assert!(refusal(&["--redis", &evicting.url()], &[]).await.contains("noeviction"));
    let closed = crate::harness::free_port();
    for url in [format!("redis://:hunter2@127.0.0.1:{closed}"), "redis://:hunter2#@127.0.0.1".into()] {
        let message = refusal(&["--redis", &url], &[]).await;
        assert!(message.to_lowercase().contains("redis") && !message.contains("hunter2"), "{message}");
    }
}
