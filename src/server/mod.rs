//! Runs the service: its connections, its background jobs, and their orderly end.

mod connections;
mod jobs;
mod schedule;

use std::{sync::Arc, time::Duration};

use tokio::{
    net::TcpListener,
    time::{Instant, timeout, timeout_at},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{api, app::App, records::trails};

/// How long requests under way may take to finish.
const GRACE: Duration = Duration::from_secs(6);
/// How long trails may take to reach SQL after that. They also have whatever time the requests leave.
const GRACE_FOR_TRAILS: Duration = Duration::from_secs(1);

/// Serves until `shutdown` resolves. Readiness then drops, and new requests are still taken for the time that it
/// resolved to, so that a load balancer can notice.
pub async fn run(listener: TcpListener, app: Arc<App>, shutdown: impl Future<Output = Duration>) {
    let mut jobs = jobs::start(&app);
    let (open, closing) = (TaskTracker::new(), CancellationToken::new());
    let notice = async {
        let notice = shutdown.await;
        tracing::info!("shutting down");
        app.draining.cancel();
        tokio::time::sleep(notice).await;
    };
    // Spawned, because the thread that blocks on the runtime is not one of its workers.
    let accepting =
        tokio::spawn(connections::accept(listener, api::router(Arc::clone(&app)), open.clone(), closing.clone()));
    notice.await;
    accepting.abort();
    closing.cancel();
    open.close();
    let requests_end = Instant::now() + GRACE;
    if timeout_at(requests_end, open.wait()).await.is_err() {
        tracing::warn!(connections = open.len(), "closing connections that are still busy");
    }
    // Before the jobs stop, since one that is cut short leaves its lease to run out.
    let saving_trails = Box::pin(trails::empty_buffers(&app.deployment, &app.fleets));
    if timeout_at(requests_end + GRACE_FOR_TRAILS, saving_trails).await.is_err() {
        tracing::warn!("there was no time to move the latest fixes of trails out of Redis");
    }
    jobs.shutdown().await;
    drop(timeout(Duration::from_secs(1), app.deployment.leave()).await);
    app.close().await;
}
