//! Logs, and the list of every metric.

use std::io::IsTerminal;

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use strum::VariantNames;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use crate::events::State;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Logs to standard error. Libraries are held to errors, since their own logs can show URLs and values.
pub fn install_logs(format: LogFormat, level: tracing::Level) {
    let targets = Targets::new().with_target("nearhand", level).with_default(tracing::Level::ERROR);
    let lines = fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(targets).with(lines).init();
}

enum Kind {
    /// With its one label and that label's values, if they are known beforehand. They start at zero, so that a rate
    /// sees the first increase.
    Counter(&'static str, &'static [&'static str]),
    Gauge,
    Histogram,
}

const PLAIN: Kind = Kind::Counter("", &[]);

const METRICS: &[(&str, Kind, &str)] = &[
    ("nearhand_http_requests_total", Kind::Counter("route", &[]), "Requests by route pattern, method and status"),
    ("nearhand_http_request_seconds", Kind::Histogram, "Time to answer, by route pattern"),
    (
        "nearhand_fixes_total",
        Kind::Counter(
            "outcome",
            &["applied", "superseded", "too_old", "too_coarse", "heartbeat", "rejected", "ignored"],
        ),
        "Messages from phones, by outcome",
    ),
    ("nearhand_riders_online", Kind::Gauge, "Riders online in all fleets, by status; every instance reports the same"),
    (
        "nearhand_trail_dropped_bytes_total",
        PLAIN,
        "Fixes left out of trails because the buffer was full, at about 30 bytes each",
    ),
    ("nearhand_swept_riders_total", PLAIN, "Riders taken offline by this instance's sweeps"),
    ("nearhand_sweep_lag_seconds", Kind::Histogram, "How long a stale rider waited to be swept"),
    ("nearhand_search_widenings_total", PLAIN, "Extra GEOSEARCH rounds"),
    ("nearhand_tiled_searches_total", PLAIN, "Searches too big for one command"),
    (
        "nearhand_road_profiles_prepared",
        Kind::Gauge,
        "Profiles of the road graph that are ready for long journeys, of 4",
    ),
    (
        "nearhand_osrm_requests_total",
        Kind::Counter("outcome", &["answered", "failed", "rejected"]),
        "Requests to OSRM; the circuit breaker rejects",
    ),
    ("nearhand_redis_seconds", Kind::Histogram, "Round trips to Redis"),
    (
        "nearhand_redis_errors_total",
        Kind::Counter("kind", &["unreachable", "io", "timeout", "refused"]),
        "Failed Redis commands",
    ),
    ("nearhand_changes_pending", Kind::Gauge, "Committed changes that have yet to reach Redis"),
    ("nearhand_unreadable_rows_total", PLAIN, "Times that a stored row was passed over because it could not be read"),
    ("nearhand_copies_mended_total", PLAIN, "Rider profiles that Redis had lost or missed"),
    ("nearhand_dispatch_changes_total", Kind::Counter("state", State::VARIANTS), "Dispatches that entered each state"),
    (
        "nearhand_dispatch_wait_seconds",
        Kind::Histogram,
        "From when an order needed a rider, and was ready, to its offer",
    ),
    (
        "nearhand_eta_error_seconds",
        Kind::Histogram,
        "How far each drop-off was from the time estimated at pickup, by profile and side",
    ),
    ("nearhand_dispatches_waiting", Kind::Gauge, "Orders looking for a rider now; every instance reports the same"),
    ("nearhand_matching_round_seconds", Kind::Histogram, "Time to go through one fleet's waiting orders"),
    (
        "nearhand_cache_reads_total",
        Kind::Counter("layer", &["memory", "redis", "collapsed", "origin", "bypass"]),
        "Cached reads, by the layer that answered",
    ),
    (
        "nearhand_cache_loads_total",
        Kind::Counter("outcome", &["loaded", "failed", "rejected"]),
        "Loads from SQL; the circuit breaker rejects",
    ),
    ("nearhand_cache_refreshes_total", Kind::Counter("cause", &["early", "stale"]), "Background refreshes"),
    ("nearhand_cache_refresh_failures_total", PLAIN, "Background refreshes that failed"),
    ("nearhand_cache_stale_answers_total", PLAIN, "Reads answered past the soft expiry"),
    (
        "nearhand_cache_lock_events_total",
        Kind::Counter("event", &["won", "waited", "timed_out", "extended", "lost"]),
        "What became of cache locks and of those waiting for them",
    ),
    ("nearhand_cache_corrupt_entries_total", PLAIN, "Entries deleted because they did not decode"),
    ("nearhand_cache_invalidation_lag_seconds", Kind::Histogram, "From a change in SQL to the deletion of its entry"),
    ("nearhand_cache_invalidation_failures_total", PLAIN, "Attempts to invalidate that Redis failed"),
    (
        "nearhand_cache_divergence_ratio",
        Kind::Gauge,
        "The share of the last 100 sampled entries that differed from SQL",
    ),
    ("nearhand_catalog_unusable_rows_total", PLAIN, "Rows written by other programs that Nearhand cannot use"),
    (
        "nearhand_pushes_total",
        Kind::Counter("outcome", &["delivered", "gone", "refused", "unavailable", "dropped"]),
        "Pushes to riders' phones, by how each ended",
    ),
    (
        "nearhand_webhook_attempts_total",
        Kind::Counter("outcome", &["delivered", "refused", "unavailable"]),
        "Requests to webhook destinations",
    ),
    (
        "nearhand_webhook_backlog",
        Kind::Gauge,
        "Order events that destinations have yet to accept; every instance reports the same",
    ),
    (
        "nearhand_webhook_backlog_age_seconds",
        Kind::Gauge,
        "The age of the oldest of those events; every instance reports the same",
    ),
    ("nearhand_job_failures_total", Kind::Counter("task", &[]), "Failed runs of background jobs"),
];

const BUCKETS_S: [f64; 17] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, 60.0, 300.0, 1800.0];

pub fn install_metrics() -> anyhow::Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new().set_buckets(&BUCKETS_S)?.install_recorder()?;
    for &(name, ref kind, help) in METRICS {
        match *kind {
            Kind::Counter(label, values) => {
                metrics::describe_counter!(name, help);
                for &value in values {
                    metrics::counter!(name, label => value).increment(0);
                }
                if label.is_empty() {
                    metrics::counter!(name).increment(0);
                }
            }
            Kind::Gauge => metrics::describe_gauge!(name, help),
            Kind::Histogram => metrics::describe_histogram!(name, help),
        }
    }
    Ok(handle)
}
