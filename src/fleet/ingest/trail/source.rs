//! How a fix came, which is all that is known of the device that took it. No I/O.

/// Fixes from different sources may be on different clocks. The first is on the right one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FixSource {
    /// Posted to the API, with `sent_at` or with no time at all, as the rider's page does.
    PostedOnOurClock,
    /// Posted to the API, with a time that cannot be checked. It also stands for a source that was not stored.
    #[default]
    Posted,
    OwnTracks,
    OtherTracker,
}

impl FixSource {
    /// From its lowest two bits.
    pub fn from_code(code: u8) -> Self {
        match code % 4 {
            0 => Self::Posted,
            1 => Self::PostedOnOurClock,
            2 => Self::OwnTracks,
            _ => Self::OtherTracker,
        }
    }

    /// The stored form.
    pub fn code(self) -> u8 {
        match self {
            Self::Posted => 0,
            Self::PostedOnOurClock => 1,
            Self::OwnTracks => 2,
            Self::OtherTracker => 3,
        }
    }
}
