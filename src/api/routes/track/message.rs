//! What the decoders make of a message, and all the messages of one request.

use jiff::Timestamp;

use crate::{
    fleet::{FixSource, Readings, Report},
    ids::RiderId,
    spatial::Position,
};

/// A day and a half of fixes a second apart. On reaching it, a backlog loses its older half.
const MAX_BACKLOG: usize = 1 << 17;

/// A fix or a heartbeat; `None` for a message of another kind; or why it is unusable.
pub type Message = Result<Option<Sighting>, Unusable>;

#[derive(Debug, Default)]
pub struct Sighting {
    pub position: Option<Position>,
    pub at: Option<Timestamp>,
    pub repeated_at: Option<Timestamp>,
    pub readings: Readings,
}

#[derive(Debug)]
pub enum Unusable {
    /// Nothing in it looks like a position.
    Shape,
    Value(String),
}

impl Unusable {
    #[expect(clippy::needless_pass_by_value, reason = "it is passed to map_err")]
    pub fn not_json(error: serde_json::Error) -> Self {
        Self::Value(format!("the message is not JSON: {error}"))
    }

    pub fn explain(self, expected_shape: &str) -> String {
        match self {
            Self::Shape => format!("the message has no lat and lon, and is not a heartbeat: expected {expected_shape}"),
            Self::Value(reason) => reason,
        }
    }
}

/// One request's messages, in memory that is bounded however many there are.
pub struct Messages {
    rider: RiderId,
    source: FixSource,
    pub received: usize,
    pub reports: Vec<Report>,
    pub ignored: usize,
    pub unusable: usize,
    pub last_unusable: Option<Unusable>,
}

impl Messages {
    pub fn from_rider(rider: RiderId, source: FixSource) -> Self {
        Self { rider, source, received: 0, reports: Vec::new(), ignored: 0, unusable: 0, last_unusable: None }
    }

    pub fn push(&mut self, message: Message) {
        self.received += 1;
        match message {
            Ok(Some(sighting)) => self.push_sighting(sighting),
            Ok(None) => self.ignored += 1,
            Err(reason) => {
                self.unusable += 1;
                self.last_unusable = Some(reason);
            }
        }
    }

    fn push_sighting(&mut self, Sighting { position, at, repeated_at, readings }: Sighting) {
        if self.reports.len() == MAX_BACKLOG {
            self.drop_older_half();
        }
        let (rider, source) = (self.rider.clone(), self.source);
        self.reports.push(Report { rider, position, recorded_at: at, sent_at: None, repeated_at, readings, source });
    }

    fn drop_older_half(&mut self) {
        // A fix with no time counts as taken on arrival. Among those, the sort keeps the order of the list.
        self.reports.sort_by_cached_key(|report| report.recorded_at.unwrap_or(Timestamp::MAX));
        self.ignored += self.reports.drain(..MAX_BACKLOG / 2).len();
    }
}
