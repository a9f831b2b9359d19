//! The benchmarks. Everything runs on loopback and shares this machine, so only ratios from one run mean anything.
//!
//! Arguments name the parts to run. The default is `riders cache dispatch quotes deliveries webhooks roads`; the others
//! are `corners`, `fleets`, `places`, `trails`, `overload` and `soak`.
//!
//! | Variable | Sets |
//! | --- | --- |
//! | `TILE38` | the path of a `tile38-server` to compare with |
//! | `TEST_BINARY` | the path of a `nearhand` to measure, such as an earlier release, in place of this one |
//! | `ROWS` | only the rows of `riders`, `deliveries`, `fleets` or `corners` whose names hold this text |
//! | `ROADS` | the path of an `.osm.pbf` extract, without which `roads` is skipped; its `ROWS` are `start-up`, `preparation`, `accuracy`, `round` and `serving` |
//! | `ADDRESSES` | extracts whose addresses `places` looks for, separated by commas; without it, it makes up a million. `MISSES=1` lists what is not found. |
//! | `ROUNDS` | how many times each row is measured, in turn with its rivals (3) |
//! | `FIXES` | how many stored fixes `trails` reads among (50,000,000) |
//! | `MINUTES` | the length of the soak (20) |

#![allow(clippy::unwrap_used)]

mod cache;
mod corners;
mod deliveries;
mod dispatch;
mod fleets;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/integration/harness/mod.rs"]
mod harness;
mod load;
mod overload;
mod places;
mod quotes;
mod report;
mod riders;
mod roads;
mod soak;
mod subject;
mod tile38;
mod trails;
mod webhooks;
mod wire;
mod world;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn is_wanted(row: &str) -> bool {
    row.contains(&std::env::var("ROWS").unwrap_or_default())
}

// One thread, so that the load generator takes one core at most.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let files = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let enough = rustix::process::Rlimit { current: Some(files.maximum.unwrap_or(u64::MAX).min(8192)), ..files };
    rustix::process::setrlimit(rustix::process::Resource::Nofile, enough).unwrap();

    let mut parts: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    if parts.is_empty() {
        parts = ["riders", "cache", "dispatch", "quotes", "deliveries", "webhooks", "roads"].map(String::from).into();
    }
    for part in parts {
        match part.as_str() {
            "riders" => Box::pin(riders::run()).await,
            "cache" => Box::pin(cache::run()).await,
            "dispatch" => Box::pin(dispatch::run()).await,
            "quotes" => Box::pin(quotes::run()).await,
            "deliveries" => Box::pin(deliveries::run()).await,
            "roads" => Box::pin(roads::run()).await,
            "webhooks" => Box::pin(webhooks::run()).await,
            "corners" => Box::pin(corners::run()).await,
            "fleets" => Box::pin(fleets::run()).await,
            "overload" => Box::pin(overload::run()).await,
            "places" => Box::pin(places::run()).await,
            "trails" => Box::pin(trails::run()).await,
            "soak" => Box::pin(soak::run()).await,
            other => {
                panic!("`{other}` is not a part: benches/bench/main.rs lists them")
            }
        }
    }
}
