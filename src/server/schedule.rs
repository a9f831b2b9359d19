//! Ways to repeat work in the background. A panic is a failed run like any other, and ends no job.

use std::{collections::HashMap, hash::Hash, panic::AssertUnwindSafe, time::Duration};

use futures_util::FutureExt;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use crate::store::{Error, Result, Sql};

/// So that a job with no pause of its own does not spin while it fails.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(200);

/// Counts a job's failures, and logs when they begin and end rather than each one.
struct Outcomes {
    job: &'static str,
    is_failing: bool,
}

impl Outcomes {
    fn new(job: &'static str) -> Self {
        metrics::counter!("nearhand_job_failures_total", "task" => job).increment(0);
        Self { job, is_failing: false }
    }

    fn record(&mut self, outcome: &Result<()>) {
        let job = self.job;
        match outcome {
            Err(error) => {
                metrics::counter!("nearhand_job_failures_total", "task" => job).increment(1);
                if !self.is_failing {
                    tracing::warn!(job, %error, "a background job is failing");
                }
            }
            Ok(()) if self.is_failing => tracing::info!(job, "a background job has recovered"),
            Ok(()) => (),
        }
        self.is_failing = outcome.is_err();
    }
}

async fn catching_panics<T>(run: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(run).catch_unwind().await.unwrap_or(Err(Error::Panicked))
}

/// Runs `work` for ever, resting for `pause` after each run.
pub async fn repeat<Run: Future<Output = Result<()>>>(job: &'static str, pause: Duration, work: impl Fn() -> Run) {
    let mut outcomes = Outcomes::new(job);
    loop {
        let outcome = catching_panics(async { work().await }).await;
        outcomes.record(&outcome);
        sleep(if outcome.is_ok() { pause } else { pause.max(PAUSE_AFTER_FAILURE) }).await;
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
    let mut outcomes = Outcomes::new(job);
    let mut running: HashMap<Key, AbortOnDropHandle<Result<()>>> = HashMap::new();
    loop {
        let mut outcome = Ok(());
        for (_, task) in running.extract_if(|_, task| task.is_finished()).collect::<Vec<_>>() {
            outcome = outcome.and(task.await.unwrap_or(Err(Error::Panicked)));
        }
        let keys = catching_panics(async { briefly(due()).await }).await;
        for key in keys.iter().flatten() {
            running.entry(key.clone()).or_insert_with(|| AbortOnDropHandle::new(tokio::spawn(work(key.clone()))));
        }
        outcomes.record(&outcome.and(keys.map(drop)));
        sleep(pause).await;
    }
}

#[cfg(test)]
mod tests {
    use metrics_exporter_prometheus::PrometheusBuilder;
    use tokio::sync::Semaphore;

    use super::*;

    /// Runs a job whose every run panics, until it has begun its third, and returns the metrics.
    async fn metrics_after_two_panics(job: impl AsyncFnOnce(&'static Semaphore)) -> String {
        let recorder = PrometheusBuilder::new().build_recorder();
        let _recording = metrics::set_default_local_recorder(&recorder);
        let runs: &Semaphore = Box::leak(Box::new(Semaphore::new(0)));
        tokio::select! {
            biased;
            _ = runs.acquire_many(3) => recorder.handle().render(),
            () = job(runs) => panic!("the job ended"),
        }
    }

    async fn panics(runs: &Semaphore) -> Result<()> {
        runs.add_permits(1);
        tokio::task::yield_now().await;
        panic!("on purpose");
    }

    #[tokio::test]
    async fn a_panic_counts_as_a_failure_and_the_job_runs_again() {
        let pause = Duration::from_millis(1);
        let repeated = metrics_after_two_panics(async |runs| repeat("a", pause, || panics(runs)).await).await;
        assert!(repeated.contains("nearhand_job_failures_total{task=\"a\"} 2"), "{repeated}");
        let due = || async { Ok(vec![1]) };
        let keyed = metrics_after_two_panics(async |runs| for_each_due("b", pause, due, |_| panics(runs)).await).await;
        assert!(keyed.contains("nearhand_job_failures_total{task=\"b\"} 2"), "{keyed}");
    }
}
