//! A reader's place in the log, and whether the log still has all that follows it. No I/O.

use std::{fmt, str::FromStr};

/// An event's id is a cursor too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LogCursor {
    pub(super) id: i64,
    /// Orders expire whole, so the oldest events kept lie among some that are gone. This is the highest id that had
    /// expired when the cursor was given out, if that is past `id`: the reader never expected those.
    known_expired: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum LostCursor {
    #[error(
        "events after this cursor are no longer kept: read the dispatches again, then follow the log with no cursor"
    )]
    Expired,
    #[error(
        "this log never reached the cursor, as after a restore from a backup: read the dispatches again, then follow \
         the log with no cursor"
    )]
    Unknown,
}

impl LogCursor {
    pub(super) fn new(id: i64, expired: i64) -> Self {
        Self { id, known_expired: expired.max(id) }
    }

    /// `reached` is the id that the log wrote just before the first event that it has after this cursor.
    pub(super) fn check(self, reached: i64, expired: i64) -> Result<(), LostCursor> {
        if reached < self.id {
            Err(LostCursor::Unknown)
        } else if expired > self.known_expired {
            Err(LostCursor::Expired)
        } else {
            Ok(())
        }
    }
}

impl FromStr for LogCursor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (id, expired) = text.split_once('.').unwrap_or((text, "0"));
        let number = |digits: &str| digits.parse().ok().filter(|number| *number >= 0);
        let cursor = number(id).zip(number(expired)).map(|(id, expired)| Self::new(id, expired));
        cursor.ok_or("must be a `cursor` from this log, or the `id` in an order event's data")
    }
}

impl fmt::Display for LogCursor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.known_expired > self.id {
            true => write!(formatter, "{}.{}", self.id, self.known_expired),
            false => write!(formatter, "{}", self.id),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_is_told_only_of_events_that_expired_after_it_began() {
        let among_the_oldest: LogCursor = LogCursor::new(10, 50).to_string().parse().unwrap();
        assert_eq!(among_the_oldest.check(10, 50), Ok(()));
        assert_eq!(among_the_oldest.check(10, 51), Err(LostCursor::Expired));
        assert_eq!("10".parse::<LogCursor>().unwrap().check(10, 50), Err(LostCursor::Expired));
        assert_eq!("60".parse::<LogCursor>().unwrap().check(60, 50), Ok(()));
    }
}
