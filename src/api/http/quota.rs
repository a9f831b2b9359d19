//! Keeps one rider from filling the queue that all riders share.

use std::{
    hash::{BuildHasher, Hash, RandomState},
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering::Relaxed},
    },
};

use super::problem::{Problem, Result};

const REQUESTS_AT_ONCE: u16 = 64;

/// Requests under way, by a hash of the rider. Riders seldom share a slot, and the table never grows.
static UNDER_WAY: [AtomicU16; 1 << 16] = [const { AtomicU16::new(0) }; 1 << 16];
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

pub struct RiderTurn {
    under_way: &'static AtomicU16,
    weight: u16,
}

impl RiderTurn {
    pub fn take(rider: impl Hash) -> Result<Self> {
        Self::weighing(rider, 1)
    }

    /// For a large upload, of which a rider may have one at a time.
    pub fn take_large(rider: impl Hash) -> Result<Self> {
        Self::weighing(rider, REQUESTS_AT_ONCE / 2)
    }

    fn weighing(rider: impl Hash, weight: u16) -> Result<Self> {
        let turn = Self { under_way: &UNDER_WAY[HASHER.hash_one(rider) as usize % UNDER_WAY.len()], weight };
        if turn.under_way.fetch_add(weight, Relaxed) + weight <= REQUESTS_AT_ONCE {
            return Ok(turn);
        }
        let limit = format!("a rider may have {REQUESTS_AT_ONCE} requests under way, and one large upload");
        Err(Problem::unavailable("overloaded", limit))
    }
}

impl Drop for RiderTurn {
    fn drop(&mut self) {
        self.under_way.fetch_sub(self.weight, Relaxed);
    }
}
