//! How many connections this process can hold.

use std::sync::LazyLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

const WANTED_CONNECTIONS: u64 = 50_000;
/// Files kept back from clients, for Redis and the database.
const RESERVED_FILES: u64 = 256;

/// The first call raises the limit on open files as far as is needed and allowed.
pub fn max_connections() -> usize {
    static MAX_CONNECTIONS: LazyLock<u64> = LazyLock::new(|| {
        let files = raise_file_limit(WANTED_CONNECTIONS + RESERVED_FILES);
        files.saturating_sub(RESERVED_FILES).max(files / 2)
    });
    *MAX_CONNECTIONS as usize
}

/// Returns the limit that is now in force.
fn raise_file_limit(wanted: u64) -> u64 {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let allowed = wanted.min(maximum.unwrap_or(u64::MAX));
    match setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum }) {
        Ok(()) => allowed,
        Err(_) => current.unwrap_or(allowed),
    }
}
