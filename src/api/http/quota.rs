//! Keeps one caller from using up what all share: the queue of requests, and the connections.
//!
//! Requests, streams and large uploads are counted apart, so that a rider's streams never keep out its pings.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::{BuildHasher, Hash},
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering::Relaxed},
    },
};

use foldhash::quality::RandomState;
use parking_lot::Mutex;

use super::{
    capacity::max_connections,
    problem::{Problem, Result},
};
use crate::auth::{Identity, Token};

/// A restaurant has the same allowances as a rider.
const RIDER_REQUESTS: u16 = 64;
/// A phone that changes networks leaves streams behind, which take most of a minute to be noticed.
const RIDER_STREAMS: usize = 16;

static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
/// Requests under way, by a hash of the rider. A ping takes no lock, riders seldom share a slot, and it never grows.
static REQUESTS: [AtomicU16; 1 << 16] = [const { AtomicU16::new(0) }; 1 << 16];
static STREAMS: LazyLock<Mutex<Counts>> = LazyLock::new(Mutex::default);
static LARGE_UPLOADS: LazyLock<Mutex<Counts>> = LazyLock::new(Mutex::default);

/// How many of something are in use, by a hash of the holder and in all.
#[derive(Default)]
struct Counts {
    by_holder: HashMap<u64, usize>,
    total: usize,
}

/// One unit of a caller's allowance, given back when dropped.
pub struct Quota(Held);

enum Held {
    Nothing,
    Request(&'static AtomicU16),
    Counted { counts: &'static Mutex<Counts>, holder: u64 },
}

impl Quota {
    pub fn for_request(token: &Token) -> Result<Self> {
        match &token.identity {
            Identity::Rider { .. } | Identity::Restaurant { .. } => Self::for_counted_request(&token.identity),
            // One back end may speak for a whole fleet, so only `--max-in-flight` bounds it.
            Identity::Admin { .. } | Identity::Dispatcher { .. } | Identity::Monitor { .. } => Ok(Self(Held::Nothing)),
        }
    }

    fn for_counted_request(holder: &Identity) -> Result<Self> {
        let under_way = &REQUESTS[HASHER.hash_one(holder) as usize % REQUESTS.len()];
        let others = under_way.fetch_add(1, Relaxed);
        let quota = Self(Held::Request(under_way));
        if others >= RIDER_REQUESTS {
            return Err(overloaded(format!("a {} may have {RIDER_REQUESTS} requests under way", holder.role())));
        }
        Ok(quota)
    }

    pub fn for_stream(token: &Token) -> Result<Self> {
        let (quota, most) = match &token.identity {
            Identity::Rider { .. } | Identity::Restaurant { .. } => {
                (Self::take(&STREAMS, &token.identity, RIDER_STREAMS), RIDER_STREAMS)
            }
            Identity::Admin { .. } | Identity::Dispatcher { .. } | Identity::Monitor { .. } => {
                let most = max_connections() / 4;
                (Self::take(&STREAMS, token, most), most)
            }
        };
        let quota = quota.ok_or_else(|| overloaded(format!("this token may have {most} streams open")))?;
        // A stream keeps its connection for good, so some connections are kept for requests.
        let all_streams = max_connections() * 3 / 4;
        let open_streams = STREAMS.lock().total;
        if open_streams > all_streams {
            return Err(overloaded(format!("this instance may have {all_streams} streams open")));
        }
        Ok(quota)
    }

    pub fn for_large_upload(rider: &Identity) -> Result<Self> {
        Self::take(&LARGE_UPLOADS, rider, 1).ok_or_else(|| overloaded("a rider may have one large upload under way"))
    }

    fn take(counts: &'static Mutex<Counts>, holder: impl Hash, most: usize) -> Option<Self> {
        let holder = HASHER.hash_one(holder);
        let mut locked = counts.lock();
        let held = locked.by_holder.entry(holder).or_default();
        if *held >= most {
            return None;
        }
        *held += 1;
        locked.total += 1;
        Some(Self(Held::Counted { counts, holder }))
    }
}

impl Drop for Quota {
    fn drop(&mut self) {
        match self.0 {
            Held::Nothing => {}
            Held::Request(under_way) => {
                under_way.fetch_sub(1, Relaxed);
            }
            Held::Counted { counts, holder } => counts.lock().give_back(holder),
        }
    }
}

impl Counts {
    fn give_back(&mut self, holder: u64) {
        self.total -= 1;
        if let Entry::Occupied(mut held) = self.by_holder.entry(holder) {
            *held.get_mut() -= 1;
            if *held.get() == 0 {
                held.remove();
            }
        }
    }
}

fn overloaded(limit: impl std::fmt::Display) -> Problem {
    Problem::unavailable("overloaded", limit)
}
