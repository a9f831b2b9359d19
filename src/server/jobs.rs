//! Every background job, and how often it runs. Any number of instances may run them all at once.

use std::{sync::Arc, time::Duration};

use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

use super::schedule::{briefly, for_each_due, repeat};
use crate::{
    app::App,
    cache::Sampler,
    catalog,
    dispatch::{Job, search},
    ids::FleetId,
    records::{
        self, Recorder, erasure, report,
        trails::{self, Trails},
    },
    store::{Result, Sql, deployment::BEAT_PERIOD, parse_or_report, polling::POLL_PERIOD, relay},
    webhooks::Route,
};

/// For a job that waits by itself until it has work.
const NO_PAUSE: Duration = Duration::ZERO;

const SAMPLE_PERIOD: Duration = Duration::from_secs(5);
const INDEXING_TIMEOUT: Duration = Duration::from_secs(30);

pub fn start(app: &Arc<App>) -> JoinSet<()> {
    let mut jobs = JoinSet::new();
    macro_rules! spawn {
        ($app:ident => $job:expr) => {{
            let $app = Arc::clone(app);
            jobs.spawn(async move { $job.await });
        }};
    }
    spawn!(app => repeat("deployment", BEAT_PERIOD, || briefly(app.heartbeat())));
    spawn!(app => repeat("fleets", POLL_PERIOD, || briefly(app.fleets.refresh())));
    spawn!(app => repeat("revocations", POLL_PERIOD, || briefly(app.revocations.refresh())));
    spawn!(app => repeat("metrics", Duration::from_secs(1), || async {
        app.metrics.run_upkeep();
        Ok(())
    }));
    spawn!(app => for_each_due("relay", POLL_PERIOD, || relay::pending_topics(&app.sql), |topic| relay(Arc::clone(&app), topic)));
    spawn!(app => for_each_due("upkeep", POLL_PERIOD, || fleet_ids(&app), |id| maintain(Arc::clone(&app), id)));
    for (name, job, pause) in [
        ("matching", Job::Matcher, Duration::from_millis(50)),
        ("deadlines", Job::Deadlines, Duration::from_millis(50)),
        ("rider_checks", Job::RiderChecks, POLL_PERIOD),
        ("routing", Job::Routing, POLL_PERIOD),
        ("rescheduling", Job::Rescheduling, POLL_PERIOD),
    ] {
        let app = Arc::clone(app);
        jobs.spawn(async move {
            let due = || app.dispatchers.due(job, &app.fleets);
            for_each_due(name, pause, due, |id| dispatch(Arc::clone(&app), job, id)).await;
        });
    }
    spawn!(app => repeat("paces", Duration::from_secs(2), || briefly(app.travel.paces.exchange())));
    spawn!(app => repeat("shifts", POLL_PERIOD, || briefly(app.fleets.end_shifts())));
    spawn!(app => repeat("last_positions", Duration::from_secs(5), || briefly(app.fleets.forget_old_positions())));
    spawn!(app => repeat("event_bus", POLL_PERIOD, || app.fleets.event_hub().listen()));
    spawn!(app => repeat("retention", Duration::from_secs(5), || app.retention.delete_expired(&app.deployment)));
    spawn!(app => for_each_due(
        "trails",
        Duration::from_secs(1),
        || trails::fleets_due(&app.deployment, &app.fleets, app.retention.of_fixes()),
        |id| write_trails(Arc::clone(&app), id),
    ));
    spawn!(app => repeat("backfill", Duration::from_secs(5), || backfill(&app)));
    spawn!(app => repeat("search_index", Duration::from_secs(5), || index_orders(&app)));
    spawn!(app => repeat("report_days", Duration::from_secs(5), || report::add_up_past_days(&app.deployment)));
    spawn!(app => repeat("samples", NO_PAUSE, || async {
        // The pause comes first, since an instance that has just started has yet to count its riders.
        sleep(SAMPLE_PERIOD).await;
        briefly(records::take_sample(&app.deployment, &app.fleets)).await
    }));
    spawn!(app => repeat("fleet_deletion", Duration::from_secs(1), || erasure::finish_fleet_deletions(&app.deployment)));
    spawn!(app => repeat("cache_bus", POLL_PERIOD, || async { Err(app.catalog.cache().listen().await?.await) }));
    spawn!(app => repeat("catalog", Duration::ZERO, || async {
        drop(timeout(POLL_PERIOD, app.catalog.cache().invalidated()).await);
        app.catalog.follow().await
    }));
    spawn!(app => for_each_due("order_webhooks", POLL_PERIOD / 2, || app.webhooks.routes_with_order_events(), |route| send_order_events(Arc::clone(&app), route)));
    spawn!(app => for_each_due("rider_webhooks", POLL_PERIOD * 2, || async { Ok(app.webhooks.routes_of_rider_events(&app.fleets)) }, |route| send_rider_events(Arc::clone(&app), route)));
    spawn!(app => repeat("webhook_backlog", Duration::from_secs(5), || briefly(app.webhooks.measure_backlog())));
    spawn!(app => repeat("webhook_tidying", Duration::from_secs(2), || briefly(app.webhooks.tidy())));
    spawn!(app => for_each_due("push", POLL_PERIOD, || app.push.subscriptions.fleets_due(), |id| push(Arc::clone(&app), id)));
    spawn!(app => repeat("push_expiry", Duration::from_mins(1), || briefly(app.push.forget_expired())));
    let sampler = Sampler::new(Arc::clone(app.catalog.cache()));
    jobs.spawn(async move { repeat("cache_sampler", Duration::from_secs(2), || sampler.sample()).await });
    jobs
}

#[expect(clippy::unused_async, reason = "other sources of keys ask SQL")]
async fn fleet_ids(app: &App) -> Result<Vec<FleetId>> {
    Ok(app.fleets.all().iter().map(|fleet| fleet.id().clone()).collect())
}

async fn relay(app: Arc<App>, topic: String) -> Result<()> {
    if topic == catalog::TOPIC {
        return app.catalog.relay().await;
    }
    let Some(id) = parse_or_report("changes", &topic) else { return Ok(()) };
    let Some(fleet) = app.fleets.get(&id).await? else { return Ok(()) };
    fleet.relay.flush().await
}

async fn dispatch(app: Arc<App>, job: Job, id: FleetId) -> Result<()> {
    let Some(fleet) = app.fleets.get(&id).await? else { return Ok(()) };
    app.dispatchers.of(&fleet).run(job, &app.fleets).await
}

async fn send_order_events(app: Arc<App>, route: Route) -> Result<()> {
    app.webhooks.send_order_events(&route, &app.draining).await
}

async fn send_rider_events(app: Arc<App>, route: Route) -> Result<()> {
    let Some(fleet) = app.fleets.get(&route.fleet).await? else { return Ok(()) };
    app.webhooks.send_rider_events(&route, &fleet, &app.draining).await
}

async fn push(app: Arc<App>, id: FleetId) -> Result<()> {
    let Some(fleet) = app.fleets.get(&id).await? else { return Ok(()) };
    app.push.follow_log(&fleet, &app.revocations).await
}

async fn write_trails(app: Arc<App>, id: FleetId) -> Result<()> {
    let Some(fleet) = app.fleets.get(&id).await? else { return Ok(()) };
    let trails = Trails::new(&app.deployment, &fleet);
    fleet.deleted.run_until_cancelled(Box::pin(trails.work(app.retention.of_fixes()))).await.unwrap_or(Ok(()))
}

async fn backfill(app: &App) -> Result<()> {
    for fleet in briefly(records::fleets_to_backfill(&app.sql)).await? {
        let recorder = Recorder::new(app.sql.clone(), fleet);
        while !app.sql.until_failover(recorder.backfill_some()).await? {}
    }
    Ok(())
}

/// Fleets take turns, a segment at a time.
async fn index_orders(app: &App) -> Result<()> {
    loop {
        let fleets = briefly(search::fleets_to_index(&app.sql)).await?;
        if fleets.is_empty() {
            return Ok(());
        }
        for fleet in fleets {
            Sql::within(INDEXING_TIMEOUT, Recorder::new(app.sql.clone(), fleet).index_some()).await?;
        }
    }
}

/// Looks after one fleet's part of Redis until the fleet is deleted.
async fn maintain(app: Arc<App>, id: FleetId) -> Result<()> {
    let Some(fleet) = app.fleets.get(&id).await? else { return Ok(()) };
    let upkeep = async {
        tokio::join!(
            repeat("check", NO_PAUSE, || fleet.rebuilder.make_ready_when_due()),
            repeat("rebuild", NO_PAUSE, || fleet.rebuilder.finish_rebuild()),
            repeat("reconcile", NO_PAUSE, || fleet.rebuilder.reconcile()),
            repeat("reindex", NO_PAUSE, || fleet.rebuilder.reindex_traits()),
            repeat("sweep", NO_PAUSE, || fleet.sweeper.sweep_and_wait()),
        )
    };
    fleet.deleted.run_until_cancelled(Box::pin(upkeep)).await;
    app.dispatchers.forget_deleted();
    Ok(())
}
