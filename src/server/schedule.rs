//! Ways to repeat work in the background.

use std::{collections::HashMap, hash::Hash, time::Duration};

use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use crate::store::{Result, Sql};

/// Counts a job's failures, and logs when they begin and end rather than each one.
pub struct Watch {
    job: &'static str,
    failing: bool,
}

impl Watch {
    pub fn new(job: &'static str) -> Self {
        metrics::counter!("nearhand_job_failures_total", "task" => job).increment(0);
        Self { job, failing: false }
    }

    pub fn note<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let (job, was_failing) = (self.job, std::mem::replace(&mut self.failing, outcome.is_err()));
        match &outcome {
            Err(error) => {
                metrics::counter!("nearhand_job_failures_total", "task" => job).increment(1);
                if !was_failing {
                    tracing::warn!(job, %error, "a background job is failing");
                }
            }
            Ok(_) if was_failing => tracing::info!(job, "a background job has recovered"),
            Ok(_) => (),
        }
        outcome.ok()
    }
}

/// Runs `work` for ever, resting for `pause` after each run.
pub async fn repeat<Run: Future<Output = Result<()>>>(job: &'static str, pause: Duration, work: impl Fn() -> Run) {
    let mut watch = Watch::new(job);
    loop {
        watch.note(work().await);
        sleep(pause).await;
    }
}

/// Gives up on a short query, so that a connection that has stalled does not hold its job for ever.
pub async fn briefly<T>(query: impl Future<Output = Result<T>>) -> Result<T> {
    Sql::within(Duration::from_secs(5), query).await
}

/// Asks `due` for keys, and starts `work` for each that has none running. One slow key delays no other.
pub async fn for_each_due<Key, Due, Work>(
    job: &'static str,
    pause: Duration,
    due: impl Fn() -> Due,
    work: impl Fn(Key) -> Work,
) where
    Key: Clone + Eq + Hash,
    Due: Future<Output = Result<Vec<Key>>>,
    Work: Future<Output = Result<()>> + Send + 'static,
{
    let mut watch = Watch::new(job);
    let mut running: HashMap<Key, AbortOnDropHandle<Result<()>>> = HashMap::new();
    loop {
        let mut outcome = Ok(());
        for (_, task) in running.extract_if(|_, task| task.is_finished()).collect::<Vec<_>>() {
            outcome = outcome.and(task.await.unwrap_or(Ok(())));
        }
        let keys = briefly(due()).await;
        for key in keys.iter().flatten() {
            running.entry(key.clone()).or_insert_with(|| AbortOnDropHandle::new(tokio::spawn(work(key.clone()))));
        }
        watch.note(outcome.and(keys));
        sleep(pause).await;
    }
}
