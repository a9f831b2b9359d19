//! Runs the service: its connections, its background jobs, and their orderly end.

mod connections;
mod jobs;
mod schedule;

use std::{sync::Arc, time::Duration};

use tokio::{net::TcpListener, time::timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{api, app::App};

/// How long requests under way may take to finish.
const GRACE: Duration = Duration::from_secs(6);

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
    if timeout(GRACE, open.wait()).await.is_err() {
        tracing::warn!(connections = open.len(), "closing connections that are still busy");
    }
    jobs.shutdown().await;
    drop(timeout(Duration::from_secs(1), app.deployment.leave()).await);
    app.close().await;
}
