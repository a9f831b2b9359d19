//! Gathers concurrent requests into shared round trips.

use std::{sync::Arc, time::Duration};

use tokio::sync::{Semaphore, mpsc, oneshot};

use super::{Error, Redis, Result, Sql};

#[derive(Clone, Copy)]
pub enum Backend {
    Redis,
    Sql,
}

impl Backend {
    /// Beyond these, requests gather into larger calls.
    fn calls_in_flight(self) -> usize {
        match self {
            Self::Redis => 4,
            Self::Sql => 2,
        }
    }

    async fn within_limit<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        match self {
            Self::Redis => tokio::time::timeout(Redis::TIMEOUT, work).await.map_err(|_| Error::Timeout("Redis"))?,
            Self::Sql => Sql::within(Duration::from_secs(4), work).await,
        }
    }
}

type Request<Job, Answer> = (Job, oneshot::Sender<Result<Answer>>);

/// Hands jobs to one function in batches. Nothing waits for a batch to fill: a lone job goes at once.
pub struct Batcher<Job, Answer> {
    backend: Backend,
    // Bounded by the number of requests that the API admits.
    queue: mpsc::UnboundedSender<Request<Job, Answer>>,
}

impl<Job: Send + 'static, Answer: Send + 'static> Batcher<Job, Answer> {
    /// `call` gets up to `batch_size` jobs, and returns their answers in order.
    pub fn new<Call>(backend: Backend, batch_size: usize, call: impl Fn(Vec<Job>) -> Call + Send + 'static) -> Self
    where
        Call: Future<Output = Result<Vec<Answer>>> + Send + 'static,
    {
        let (queue, mut requests) = mpsc::unbounded_channel::<Request<Job, Answer>>();
        tokio::spawn(async move {
            let slots = Arc::new(Semaphore::new(backend.calls_in_flight()));
            let mut batch = Vec::new();
            while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
                if requests.recv_many(&mut batch, batch_size).await == 0 {
                    return;
                }
                if batch.len() < batch_size {
                    // Lets the requests that have already been read from their sockets join.
                    tokio::task::yield_now().await;
                    let room = batch_size - batch.len();
                    batch.extend(std::iter::from_fn(|| requests.try_recv().ok()).take(room));
                }
                let (jobs, callers): (Vec<_>, Vec<_>) = batch.drain(..).filter(|(_, to)| !to.is_closed()).unzip();
                if jobs.is_empty() {
                    continue;
                }
                let answers = call(jobs);
                tokio::spawn(async move {
                    deliver(backend.within_limit(answers).await, callers);
                    drop(slot);
                });
            }
        });
        Self { backend, queue }
    }

    pub async fn submit(&self, job: Job) -> Result<Answer> {
        let (caller, answer) = oneshot::channel();
        self.queue.send((job, caller)).map_err(|_| Error::RedisUnreachable)?;
        self.backend
            .within_limit(async { answer.await.map_err(|_| Error::malformed("a call gave too few answers"))? })
            .await
    }
}

fn deliver<Answer>(answers: Result<Vec<Answer>>, callers: Vec<oneshot::Sender<Result<Answer>>>) {
    match answers {
        Ok(answers) => callers.into_iter().zip(answers).for_each(|(caller, answer)| drop(caller.send(Ok(answer)))),
        Err(error) => callers.into_iter().for_each(|caller| drop(caller.send(Err(error.clone())))),
    }
}
