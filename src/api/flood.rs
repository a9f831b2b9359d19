//! Keeps one rider from filling the queue that all riders share.

use std::{
    hash::{BuildHasher, RandomState},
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

pub struct RiderTurn(&'static AtomicU16);

impl RiderTurn {
    pub fn take(rider: impl std::hash::Hash) -> Result<Self> {
        let turn = Self(&UNDER_WAY[HASHER.hash_one(rider) as usize % UNDER_WAY.len()]);
        if turn.0.fetch_add(1, Relaxed) < REQUESTS_AT_ONCE {
            return Ok(turn);
        }
        Err(Problem::unavailable("overloaded", format!("this rider has {REQUESTS_AT_ONCE} requests under way already")))
    }
}

impl Drop for RiderTurn {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
