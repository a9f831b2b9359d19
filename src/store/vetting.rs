//! Refuses, at start, a Redis that would give wrong answers or could not run our scripts. It does without `CONFIG`
//! and `ACL`, which hosts often block.

use anyhow::{Context, bail, ensure};
use redis::InfoDict;

use super::{Redis, Topology, json, keys};

/// What a Redis is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Riders,
    /// Any eviction policy will do.
    CacheOnly,
}

/// When a command is needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Need {
    Always,
    ForRiders,
    /// Connecting, or reading `INFO`, has already failed if it is needed and missing.
    ToConnect,
    OnCluster,
}

/// Every command that we send, in the order of the ACL in `docs/operations.md`. Redis judges a whole call, so each has
/// sample arguments, in which `KEY` and `CHANNEL` stand for names of ours.
const COMMANDS: &[(&str, &str, Need)] = &[
    ("ping", "", Need::Always),
    ("info", "", Need::ToConnect),
    ("time", "", Need::ForRiders),
    ("select", "0", Need::ToConnect),
    ("eval", "script 1 KEY", Need::Always),
    ("evalsha", "hash 1 KEY", Need::Always),
    ("publish", "CHANNEL message", Need::Always),
    ("subscribe", "CHANNEL", Need::Always),
    ("get", "KEY", Need::Always),
    ("set", "KEY value", Need::Always),
    ("unlink", "KEY", Need::Always),
    ("rename", "KEY KEY", Need::Always),
    ("exists", "KEY", Need::Always),
    ("pexpire", "KEY 1", Need::Always),
    ("geoadd", "KEY 0 0 member", Need::ForRiders),
    ("geosearch", "KEY FROMLONLAT 0 0 BYRADIUS 1 m", Need::ForRiders),
    ("zadd", "KEY 0 member", Need::ForRiders),
    ("zrem", "KEY member", Need::ForRiders),
    ("zremrangebyrank", "KEY 0 0", Need::ForRiders),
    ("zcard", "KEY", Need::ForRiders),
    ("zcount", "KEY 0 0", Need::ForRiders),
    ("zrange", "KEY 0 0", Need::ForRiders),
    ("zscan", "KEY 0", Need::ForRiders),
    ("zmscore", "KEY member", Need::ForRiders),
    ("hget", "KEY field", Need::ForRiders),
    ("hmget", "KEY field", Need::ForRiders),
    ("hset", "KEY field value", Need::ForRiders),
    ("hdel", "KEY field", Need::ForRiders),
    ("hexists", "KEY field", Need::ForRiders),
    ("hrandfield", "KEY 1", Need::ForRiders),
    ("hincrby", "KEY field 1", Need::ForRiders),
    ("xadd", "KEY * field value", Need::ForRiders),
    ("xread", "STREAMS KEY 0", Need::ForRiders),
    ("xrange", "KEY - +", Need::ForRiders),
    ("xrevrange", "KEY + -", Need::ForRiders),
    ("xtrim", "KEY MINID 0", Need::ForRiders),
    ("cluster|slots", "", Need::ToConnect),
    ("asking", "", Need::OnCluster),
];

/// How Redis is about to be used.
#[derive(Clone, Copy)]
struct Usage {
    purpose: Purpose,
    as_cluster: bool,
}

pub async fn check_redis(redis: &Redis, topology: &Topology, purpose: Purpose) -> anyhow::Result<()> {
    let usage = Usage { purpose, as_cluster: matches!(topology, Topology::Cluster(_)) };
    let reports: Vec<InfoDict> = redis.query_masters(&redis::cmd("INFO")).await.context("reading Redis's INFO")?;
    reports.iter().try_for_each(|report| check_info(report, usage))?;
    check_scripting(redis, purpose).await?;
    check_commands(redis, usage).await
}

fn check_info(report: &InfoDict, Usage { purpose, as_cluster }: Usage) -> anyhow::Result<()> {
    let version: String = report.get("redis_version").context("Redis's INFO does not give its version")?;
    let major = version.split('.').next().and_then(|major| major.parse::<u32>().ok());
    ensure!(major >= Some(7), "Redis {version} is too old: run Redis 7.0.7 or later, or Valkey");
    if report.get("cluster_enabled") == Some(1) && !as_cluster {
        match purpose {
            Purpose::Riders => bail!("this is a node of a Redis Cluster: give it to --redis-cluster, not --redis"),
            Purpose::CacheOnly => bail!("this is a node of a Redis Cluster, and --cache-redis takes a single server"),
        }
    }
    if purpose == Purpose::CacheOnly {
        return Ok(());
    }
    ensure!(version != "7.0.6", "Redis 7.0.6 gives wrong GEOSEARCH results: run Redis 7.0.7 or later, or Valkey");
    match report.get::<String>("maxmemory_policy") {
        Some(policy) if policy.starts_with("allkeys-") => bail!(
            "Redis's maxmemory-policy is {policy}, which can evict every rider at once: set it to noeviction or a \
             volatile-* policy, and use --cache-redis if the cache should have a Redis that evicts"
        ),
        _ => Ok(()),
    }
}

/// Each script needs one thing more than the last, so the first to fail shows what is missing.
async fn check_scripting(redis: &Redis, purpose: Purpose) -> anyhow::Result<()> {
    let run = async |script: &str| redis.query_masters::<redis::Value>(redis::cmd("EVAL").arg(script).arg(0)).await;
    run("return 1").await.context("this Redis does not run Lua scripts for us: allow EVAL and EVALSHA")?;
    run("#!lua flags=no-writes,allow-oom\nreturn 1")
        .await
        .context("this Redis does not take scripts with `#!lua` flags: run Redis 7.0.7 or later, or Valkey")?;
    if purpose == Purpose::Riders {
        run("#!lua flags=no-writes\nreturn redis.call('TIME')")
            .await
            .context("this Redis refuses TIME inside a script, which is the clock that all instances share")?;
    }
    Ok(())
}

async fn check_commands(redis: &Redis, usage: Usage) -> anyhow::Result<()> {
    let needed = COMMANDS.iter().filter(|(_, _, need)| match need {
        Need::Always => true,
        Need::ForRiders => usage.purpose == Purpose::Riders,
        Need::OnCluster => usage.as_cluster,
        Need::ToConnect => false,
    });
    let calls: Vec<_> = needed.map(|(name, arguments, _)| sample_call(name, arguments)).collect();
    let mut ask = redis::cmd("EVAL");
    ask.arg(include_str!("refused_commands.lua")).arg(0).arg(json(&calls));
    let by_master: Vec<Vec<String>> = redis.query_masters(&ask).await.context("asking Redis what it allows")?;
    match by_master.iter().find(|refused| !refused.is_empty()) {
        Some(refused) => bail!(
            "Redis does not allow this user +{}: add that to its ACL, for the keys ~nearhand:* and the channels \
             &nearhand:*",
            refused.join(" +")
        ),
        None => Ok(()),
    }
}

fn sample_call<'a>(name: &'a str, arguments: &'a str) -> Vec<&'a str> {
    let arguments = arguments.split_whitespace().map(|word| match word {
        "KEY" => keys::DEPLOYMENT,
        "CHANNEL" => keys::CACHE_CHANNEL,
        other => other,
    });
    std::iter::once(name).chain(arguments).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(version: &str, policy: &str, purpose: Purpose) -> anyhow::Result<()> {
        let report = InfoDict::new(&format!("redis_version:{version}\r\nmaxmemory_policy:{policy}\r\n"));
        check_info(&report, Usage { purpose, as_cluster: false })
    }

    #[test]
    fn versions_with_wrong_geo_results_are_refused() {
        for version in ["5.0.14", "6.2.6", "7.0.6"] {
            assert!(check(version, "noeviction", Purpose::Riders).unwrap_err().to_string().contains("7.0.7"));
        }
        for version in ["7.0.15", "8.2.1", "10.0.0"] {
            assert!(check(version, "volatile-lru", Purpose::Riders).is_ok());
        }
    }

    #[test]
    fn only_a_cache_may_evict_any_key() {
        assert!(check("7.2.4", "allkeys-lru", Purpose::Riders).is_err());
        assert!(check("7.2.4", "allkeys-lru", Purpose::CacheOnly).is_ok());
    }

    #[test]
    fn the_manual_allows_exactly_the_commands_that_are_checked() {
        let manual = include_str!("../../docs/operations.md");
        let acl = manual.lines().find(|line| line.starts_with("user nearhand ")).unwrap();
        let allowed: Vec<_> = acl.split(' ').filter_map(|rule| rule.strip_prefix('+')).collect();
        let checked: Vec<_> = COMMANDS.iter().map(|(name, ..)| *name).collect();
        assert_eq!(allowed, checked);
    }
}
