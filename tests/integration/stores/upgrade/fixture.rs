//! Fills a test's stores with what an earlier release left in its own.

use std::{fs, path::Path};

use jiff::{SignedDuration, Timestamp};

use crate::harness::{RedisServers, Stack, run_sql};

/// Every time in a fixture is this close to the moment that it was recorded.
const FIXTURE_SPAN: SignedDuration = SignedDuration::from_hours(24);
/// The rows of this fleet keep their times, since fixes that are packed into hours cannot move by less than an hour.
const FLEET_LEFT_IN_THE_PAST: &str = "'past'";

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Database {
    Sqlite,
    Postgres,
}

pub struct Fixture {
    pub format: u8,
    pub database: Database,
}

impl Fixture {
    pub fn read(&self, extension: &str) -> String {
        let file = format!("tests/fixtures/format-{}/{}.{extension}", self.format, self.database);
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap()
    }

    /// New stores that hold it, as if it had been recorded just now.
    pub async fn restore(&self) -> Stack {
        let stack = Stack::of(RedisServers::from_env().await, self.database == Database::Postgres).await;
        let url = match self.database {
            Database::Sqlite => format!("{}?mode=rwc", stack.database),
            Database::Postgres => stack.database.clone(),
        };
        run_sql(&url, &brought_to_the_present(&self.read("sql"))).await.unwrap();
        restore_keys(&stack.redis, &self.read("redis"));
        stack
    }
}

fn brought_to_the_present(dump: &str) -> String {
    let recorded: Timestamp = dump.lines().next().unwrap().strip_prefix("-- Recorded at ").unwrap().parse().unwrap();
    // The header has whole seconds, so the dump may hold times up to a second after it.
    let age = SignedDuration::from_secs(Timestamp::now().duration_since(recorded).as_secs() - 1);
    let shift = Shift { recorded, age };
    let is_batch = |line: &str| line.replace("public.", "").starts_with("INSERT INTO trail_batches ");
    let shift_line = |line: &str| match line {
        _ if line.contains(FLEET_LEFT_IN_THE_PAST) => line.to_owned(),
        _ if is_batch(line) => shift.times(&shift.fixes(line)),
        _ => shift.times(line),
    };
    dump.split_inclusive('\n').map(shift_line).collect()
}

struct Shift {
    recorded: Timestamp,
    age: SignedDuration,
}

impl Shift {
    /// Times are RFC 3339, or milliseconds since 1970.
    fn times(&self, line: &str) -> String {
        let shifted =
            |time: Timestamp| (time.duration_since(self.recorded).abs() < FIXTURE_SPAN).then(|| time + self.age);
        let as_text = |word: &str| Some(shifted(word.parse().ok()?)?.to_string());
        let as_number = |word: &str| {
            Some(shifted(Timestamp::from_millisecond(word.parse().ok()?).ok()?)?.as_millisecond().to_string())
        };
        let line = replace_words(line, |letter| letter == '"', as_text);
        replace_words(&line, |letter| !letter.is_ascii_alphanumeric(), as_number)
    }

    /// A batch's last column is its fixes in hexadecimal. Each starts with its microseconds, and ends with its rider.
    fn fixes(&self, line: &str) -> String {
        const RIDER_LENGTH_AT: usize = 17;
        let hex = line.rsplit('\'').nth(1).unwrap().trim_start_matches("\\x");
        let (mut bytes, mut start) = (from_hex(hex), 0);
        while start < bytes.len() {
            let time = bytes[start..].first_chunk_mut().unwrap();
            *time = (f64::from_le_bytes(*time) + self.age.as_secs_f64() * 1e6).to_le_bytes();
            start += RIDER_LENGTH_AT + 1 + usize::from(bytes[start + RIDER_LENGTH_AT]);
        }
        line.replace(hex, &to_hex(&bytes))
    }
}

fn replace_words(text: &str, ends_word: fn(char) -> bool, replacement: impl Fn(&str) -> Option<String>) -> String {
    let replace = |piece: &str| {
        let word = piece.trim_end_matches(ends_word);
        replacement(word).map_or_else(|| piece.to_owned(), |new| new + &piece[word.len()..])
    };
    text.split_inclusive(ends_word).map(replace).collect()
}

fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

pub fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat()
}

fn restore_keys(redis: &RedisServers, keys: &str) {
    for line in keys.lines() {
        let [key, ttl_ms, hex] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let restore = redis::cmd("RESTORE").arg(key).arg(ttl_ms).arg(from_hex(hex)).take();
        let mut connections = redis.nodes.iter().map(|node| redis::Client::open(node.url()).unwrap());
        assert!(connections.any(|mut node| restore.exec(&mut node).is_ok()), "no node took {key}");
    }
}
