//! Redis processes: one alone, a master and replica under Sentinel, or a cluster.

use std::{fs, path::PathBuf, process::Stdio};

use nearhand::store::{Topology, child::OwnedChild};
use redis::{Cmd, FromRedisValue, RedisResult};
use rustix::process::{Signal, kill_process};
use tempfile::TempDir;

use super::{free_port, until};

/// An entry of `SLOWLOG GET`: its id, time, microseconds, arguments, client and client's name.
pub type SlowCommand = (i64, i64, i64, Vec<Vec<u8>>, String, String);

const LOGIN: &str = "nearhand:PASSWORD";

/// The service logs in with the rights that the manual gives it, and no others.
fn documented_user() -> &'static str {
    include_str!("../../../docs/operations.md").lines().find(|line| line.starts_with("user nearhand ")).unwrap()
}

pub struct RedisServer {
    pub port: u16,
    args: Vec<String>,
    process: Option<OwnedChild>,
    directory: TempDir,
}

fn program() -> PathBuf {
    let names = std::env::var("TEST_REDIS_SERVER").into_iter().chain(["redis-server".into(), "valkey-server".into()]);
    names.into_iter().find_map(|name| which::which(name).ok()).expect("Redis is not installed: `make test` installs it")
}

/// A command from words separated by spaces.
pub fn command(words: &str) -> Cmd {
    let mut command = Cmd::new();
    command.arg(words.split(' ').collect::<Vec<_>>());
    command
}

impl RedisServer {
    /// `config` is lines of `redis.conf`.
    pub async fn start(config: &str) -> Self {
        Self::start_with(&format!("{}\n{config}", documented_user()), &[]).await
    }

    async fn start_with(config: &str, args: &[&str]) -> Self {
        let (directory, port) = (TempDir::new().unwrap(), free_port());
        fs::write(directory.path().join("redis.conf"), format!("bind 127.0.0.1\nport {port}\n{config}\n")).unwrap();
        let mut server = Self { port, args: args.iter().map(ToString::to_string).collect(), process: None, directory };
        server.revive().await;
        server
    }

    pub async fn revive(&mut self) {
        let mut command = OwnedChild::command(program(), self.directory.path());
        command.current_dir(&self.directory).arg("redis.conf").args(&self.args).stdout(Stdio::null());
        if self.args.is_empty() {
            command.args(["--save", "", "--repl-diskless-sync-delay", "0"]);
        }
        self.process = Some(OwnedChild::spawn(&mut command).unwrap());
        until("Redis listens", async || std::net::TcpStream::connect(("127.0.0.1", self.port)).is_ok()).await;
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Goes back to the last `SAVE`, as a failover to a replica that lagged does.
    pub async fn rewind(&mut self) {
        self.kill();
        self.revive().await;
    }

    pub fn is_alive(&self) -> bool {
        self.process.is_some()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.process.as_ref().unwrap().pid(), signal).unwrap();
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn try_call<T: FromRedisValue>(&self, words: &str) -> RedisResult<T> {
        command(words).query(&mut redis::Client::open(self.url())?.get_connection()?)
    }

    pub fn call<T: FromRedisValue>(&self, words: &str) -> T {
        self.try_call(words).unwrap()
    }

    pub fn reports(&self, words: &str, text: &str) -> bool {
        self.is_alive() && self.try_call::<String>(words).is_ok_and(|report| report.contains(text))
    }

    pub fn is_master(&self) -> bool {
        self.reports("INFO replication", "role:master")
    }
}

pub struct RedisServers {
    pub nodes: Vec<RedisServer>,
    pub sentinels: Vec<RedisServer>,
}

impl RedisServers {
    pub async fn from_env() -> Self {
        match std::env::var("TEST_TOPOLOGY").as_deref() {
            Ok("single") | Err(_) => Self::single().await,
            Ok("cluster") => Self::cluster(false).await,
            Ok("sentinel") => Self::sentinel().await,
            Ok(other) => panic!("TEST_TOPOLOGY cannot be {other}"),
        }
    }

    pub async fn single() -> Self {
        Self { nodes: vec![RedisServer::start("").await], sentinels: Vec::new() }
    }

    pub async fn sentinel() -> Self {
        let master = RedisServer::start("").await;
        let replica = RedisServer::start(&format!("replicaof 127.0.0.1 {}", master.port)).await;
        until("the replica is in sync", async || replica.reports("INFO replication", "master_link_status:up")).await;
        let watch = format!(
            "sentinel monitor main 127.0.0.1 {} 1\nsentinel down-after-milliseconds main 1500\nsentinel failover-timeout main 5000",
            master.port
        );
        let sentinel = RedisServer::start_with(&watch, &["--sentinel"]).await;
        until("the sentinel knows the replica", async || sentinel.reports("INFO sentinel", "slaves=1")).await;
        Self { nodes: vec![master, replica], sentinels: vec![sentinel] }
    }

    /// Three shards, whose masters come first in `nodes`.
    pub async fn cluster(with_replicas: bool) -> Self {
        let (mut nodes, mut buses) = (Vec::new(), Vec::new());
        for _ in 0..if with_replicas { 6 } else { 3 } {
            let bus = free_port();
            // Only a failover needs it short, and a stall that outlasts it takes the cluster down.
            let timeout_ms = if with_replicas { 2000 } else { 6000 };
            let config =
                format!("cluster-enabled yes\ncluster-node-timeout {timeout_ms}\ncluster-require-full-coverage no");
            nodes.push(RedisServer::start(&format!("{config}\ncluster-port {bus}")).await);
            buses.push(bus);
        }
        for (index, node) in nodes.iter().enumerate() {
            node.call::<()>(&format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1));
            if index < 3 {
                node.call::<()>(&format!(
                    "CLUSTER ADDSLOTSRANGE {} {}",
                    index * 16_384 / 3,
                    (index + 1) * 16_384 / 3 - 1
                ));
            }
        }
        for (index, node) in nodes.iter().enumerate() {
            for (other, bus) in nodes[..index].iter().zip(&buses) {
                node.call::<()>(&format!("CLUSTER MEET 127.0.0.1 {} {bus}", other.port));
            }
        }
        for (master, replica) in nodes.iter().zip(&nodes[3..]) {
            let follow = format!("CLUSTER REPLICATE {}", master.call::<String>("CLUSTER MYID"));
            until("the replica knows its master", async || replica.try_call::<()>(&follow).is_ok()).await;
            until("the replica is in sync", async || replica.reports("INFO replication", "master_link_status:up"))
                .await;
        }
        let formed = |node: &RedisServer| {
            node.reports("CLUSTER INFO", "cluster_state:ok")
                && node.reports("CLUSTER INFO", "cluster_slots_ok:16384")
                && node.call::<String>("CLUSTER NODES").matches("slave").count() == nodes.len() - 3
        };
        until("the cluster has formed", async || nodes.iter().all(formed)).await;
        Self { nodes, sentinels: Vec::new() }
    }

    pub fn args(&self) -> Vec<String> {
        let urls = |servers: &[RedisServer]| servers.iter().map(RedisServer::url).collect::<Vec<_>>().join(",");
        let nodes = urls(&self.nodes).replace("://", &format!("://{LOGIN}@"));
        match self.topology() {
            Topology::Single(_) => vec![format!("--redis={nodes}")],
            Topology::Cluster(_) => vec![format!("--redis-cluster={nodes}")],
            Topology::Sentinel { .. } => {
                vec![
                    format!("--redis-sentinel={}", urls(&self.sentinels)),
                    "--redis-master=main".into(),
                    format!("--redis-master-login={LOGIN}"),
                ]
            }
        }
    }

    pub fn topology(&self) -> Topology {
        let urls =
            |servers: &[RedisServer]| servers.iter().map(|server| server.url().parse().unwrap()).collect::<Vec<_>>();
        match (self.nodes.len(), self.sentinels.len()) {
            (1, _) => Topology::Single(urls(&self.nodes).remove(0)),
            (_, 0) => Topology::Cluster(urls(&self.nodes)),
            _ => Topology::Sentinel { sentinels: urls(&self.sentinels), master: "main".into(), login: None },
        }
    }

    /// Sends a command to every master.
    pub fn call_masters<T: FromRedisValue>(&self, words: &str) -> Vec<T> {
        self.nodes.iter().filter(|node| node.is_master()).map(|node| node.call(words)).collect()
    }

    /// Sends a command to the master that holds its key.
    pub fn call<T: FromRedisValue>(&self, words: &str) -> T {
        self.nodes.iter().filter(|node| node.is_master()).find_map(|node| node.try_call(words).ok()).unwrap()
    }

    pub fn empty(&self) {
        self.call_masters::<()>("FLUSHALL");
    }

    pub fn keys(&self, pattern: &str) -> Vec<String> {
        let mut keys = self.call_masters::<Vec<String>>(&format!("KEYS {pattern}")).concat();
        keys.sort();
        keys
    }
}
