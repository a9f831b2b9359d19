//! Gathers concurrent requests into shared round trips.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::sync::{Notify, Semaphore, mpsc, oneshot};

use super::{Error, Redis, Result, Sql, time_limit::within_running_time};

/// This many jobs are worth a round trip to Redis, so they wait for no more.
const FEW_FOR_REDIS: usize = 12;

#[derive(Clone, Copy)]
pub enum Backend {
    Redis,
    Sql,
}

impl Backend {
    /// Beyond these, requests gather into larger calls.
    fn calls_in_flight(self) -> usize {
        match self {
            Self::Redis => 3,
            Self::Sql => 2,
        }
    }

    /// The most jobs that one call should take, when this many are queued or in flight.
    fn share_of(self, jobs: usize) -> usize {
        match self {
            // If one call took them all, Redis and the service would each sit idle while the other worked.
            Self::Redis => FEW_FOR_REDIS.max(jobs / (self.calls_in_flight() + 1)),
            // A transaction costs much the same whatever it holds.
            Self::Sql => usize::MAX,
        }
    }

    async fn within_limit<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        match self {
            Self::Redis => within_running_time(Redis::TIMEOUT, pin!(work)).await.ok_or(Error::Timeout("Redis"))?,
            Self::Sql => Sql::within(Duration::from_secs(4), work).await,
        }
    }
}

type Request<Job, Answer> = (Job, oneshot::Sender<Result<Answer>>);

/// Hands jobs to one function in batches. Nothing waits for a batch to fill: a lone job goes at once.
pub struct Batcher<Job, Answer> {
    // Bounded by the number of requests that the API admits.
    queue: mpsc::UnboundedSender<Request<Job, Answer>>,
    load: Arc<Load>,
}

/// How many jobs there are, and so how many the next call takes.
struct Load {
    backend: Backend,
    batch_size: usize,
    queued: AtomicUsize,
    in_flight: AtomicUsize,
    batch_filled: Notify,
}

impl Load {
    fn next_batch_size(&self) -> usize {
        self.backend.share_of(self.queued.load(Relaxed) + self.in_flight.load(Relaxed)).min(self.batch_size)
    }

    fn is_batch_full(&self) -> bool {
        self.queued.load(Relaxed) >= self.next_batch_size()
    }

    /// Lets the requests that have already been read from their sockets join, until the batch is full.
    async fn gather(&self) {
        if !self.is_batch_full() {
            tokio::select! {
                () = self.batch_filled.notified() => (),
                () = tokio::task::yield_now() => (),
            }
        }
    }
}

impl<Job: Send + 'static, Answer: Send + 'static> Batcher<Job, Answer> {
    /// `call` gets up to `batch_size` jobs, and returns their answers in order.
    pub fn new<Call>(backend: Backend, batch_size: usize, call: impl Fn(Vec<Job>) -> Call + Send + 'static) -> Self
    where
        Call: Future<Output = Result<Vec<Answer>>> + Send + 'static,
    {
        let (queue, requests) = mpsc::unbounded_channel();
        let (queued, in_flight, batch_filled) = Default::default();
        let load = Arc::new(Load { backend, batch_size, queued, in_flight, batch_filled });
        tokio::spawn(Self::make_calls(requests, Arc::clone(&load), call));
        Self { queue, load }
    }

    pub async fn submit(&self, job: Job) -> Result<Answer> {
        let (caller, answer) = oneshot::channel();
        self.load.queued.fetch_add(1, Relaxed);
        self.queue.send((job, caller)).map_err(|_| Error::RedisUnreachable)?;
        if self.load.is_batch_full() {
            self.load.batch_filled.notify_waiters();
        }
        let answer = async { answer.await.map_err(|_| Error::malformed("a call gave too few answers"))? };
        self.load.backend.within_limit(answer).await
    }

    /// Runs until the batcher is dropped.
    async fn make_calls<Call>(
        mut requests: mpsc::UnboundedReceiver<Request<Job, Answer>>,
        load: Arc<Load>,
        call: impl Fn(Vec<Job>) -> Call,
    ) where
        Call: Future<Output = Result<Vec<Answer>>> + Send + 'static,
    {
        let slots = Arc::new(Semaphore::new(load.backend.calls_in_flight()));
        while let Ok(slot) = Arc::clone(&slots).acquire_owned().await
            && let Some(first) = requests.recv().await
        {
            load.gather().await;
            let size = load.next_batch_size();
            let mut batch = Vec::with_capacity(size.min(requests.len() + 1));
            batch.push(first);
            batch.extend(std::iter::from_fn(|| requests.try_recv().ok()).take(size - 1));
            load.queued.fetch_sub(batch.len(), Relaxed);
            batch.retain(|(_, caller)| !caller.is_closed());
            if batch.is_empty() {
                continue;
            }
            load.in_flight.fetch_add(batch.len(), Relaxed);
            let (jobs, callers): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
            let (answers, load) = (call(jobs), Arc::clone(&load));
            tokio::spawn(async move {
                let answers = load.backend.within_limit(answers).await;
                load.in_flight.fetch_sub(callers.len(), Relaxed);
                deliver(answers, callers);
                drop(slot);
            });
        }
    }
}

fn deliver<Answer>(answers: Result<Vec<Answer>>, callers: Vec<oneshot::Sender<Result<Answer>>>) {
    match answers {
        Ok(answers) => callers.into_iter().zip(answers).for_each(|(caller, answer)| drop(caller.send(Ok(answer)))),
        Err(error) => callers.into_iter().for_each(|caller| drop(caller.send(Err(error.clone())))),
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::try_join_all;
    use parking_lot::Mutex;

    use super::*;

    /// The size of each call that a burst of jobs is sent in.
    async fn calls_for(backend: Backend, jobs: usize) -> Vec<usize> {
        let sizes = Arc::new(Mutex::new(Vec::new()));
        let noted = Arc::clone(&sizes);
        let batcher = Batcher::new(backend, 100, move |jobs: Vec<usize>| {
            noted.lock().push(jobs.len());
            std::future::ready(Ok(jobs))
        });
        let answers = try_join_all((0..jobs).map(|job| batcher.submit(job))).await.unwrap();
        assert!(answers.into_iter().eq(0..jobs));
        sizes.lock().clone()
    }

    #[tokio::test]
    async fn a_burst_goes_to_redis_in_several_calls_and_to_sql_in_one() {
        assert_eq!(calls_for(Backend::Redis, 1).await, [1]);
        assert_eq!(calls_for(Backend::Redis, 30).await, [12, 12, 6]);
        assert_eq!(calls_for(Backend::Sql, 30).await, [30]);
        assert_eq!(calls_for(Backend::Redis, 1000).await.into_iter().max(), Some(100));
    }
}
