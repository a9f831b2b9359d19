//! Refuses, at start, a Redis that would give wrong answers. Uses `INFO` alone, since hosts often block `CONFIG`.

use anyhow::{Context, bail, ensure};
use redis::InfoDict;

use super::Redis;

/// What a Redis is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Riders,
    /// Any eviction policy will do.
    CacheOnly,
}

pub async fn vet(redis: &Redis, purpose: Purpose) -> anyhow::Result<()> {
    let reports: Vec<InfoDict> = redis.query_masters(&redis::cmd("INFO")).await.context("reading Redis's INFO")?;
    reports.iter().try_for_each(|report| vet_report(report, purpose))
}

fn vet_report(report: &InfoDict, purpose: Purpose) -> anyhow::Result<()> {
    let version: String = report.get("redis_version").context("Redis's INFO does not give its version")?;
    let major = version.split('.').next().and_then(|major| major.parse::<u32>().ok());
    ensure!(major >= Some(7), "Redis {version} is too old: run Redis 7.0.7 or later, or Valkey");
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

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(version: &str, policy: &str, purpose: Purpose) -> anyhow::Result<()> {
        vet_report(&InfoDict::new(&format!("redis_version:{version}\r\nmaxmemory_policy:{policy}\r\n")), purpose)
    }

    #[test]
    fn versions_with_wrong_geo_results_are_refused() {
        for version in ["5.0.14", "6.2.6", "7.0.6"] {
            assert!(verdict(version, "noeviction", Purpose::Riders).unwrap_err().to_string().contains("7.0.7"));
        }
        for version in ["7.0.15", "8.2.1", "10.0.0"] {
            assert!(verdict(version, "volatile-lru", Purpose::Riders).is_ok());
        }
    }

    #[test]
    fn only_a_cache_may_evict_any_key() {
        assert!(verdict("7.2.4", "allkeys-lru", Purpose::Riders).is_err());
        assert!(verdict("7.2.4", "allkeys-lru", Purpose::CacheOnly).is_ok());
    }
}
