//! Readings and times as phones give them, on the native routes and the trackers' alike.

use jiff::Timestamp;

use crate::fleet::Readings;

const MAX_ACCURACY_M: f64 = 1e8;
const MAX_SPEED_MPS: f64 = 1e4;
/// As seconds this is in the year 5138, and as milliseconds in 1973.
const FIRST_MILLISECOND_COUNT: f64 = 1e11;

/// The names under which platforms and their wrappers say that a position was faked.
pub const MOCK_FLAGS: &[&str] =
    &["mock", "mocked", "isMock", "is_mock", "isMocked", "is_mocked", "isFromMockProvider", "isSimulatedBySoftware"];

#[derive(Debug, Default, Clone, Copy)]
pub struct RawReadings {
    pub accuracy_m: Option<f64>,
    pub speed_mps: Option<f64>,
    pub heading_deg: Option<f64>,
    pub mock: bool,
}

impl RawReadings {
    /// A reading that is out of range is unknown: phones send -1 for one that they lack.
    pub fn checked(self) -> Readings {
        let up_to = |most: f64, reading: Option<f64>| {
            reading.filter(|value| (0.0..=most).contains(value)).map(|value| value as f32)
        };
        // A huge accuracy is still a coarse fix, and must not pass for an unknown one.
        let accuracy_m = self.accuracy_m.map(|metres| metres.clamp(-1.0, MAX_ACCURACY_M));
        Readings {
            accuracy_m: up_to(MAX_ACCURACY_M, accuracy_m),
            speed_mps: up_to(MAX_SPEED_MPS, self.speed_mps),
            heading_deg: up_to(360.0, self.heading_deg),
            mock: self.mock,
        }
    }
}

/// A phone may write a number with the decimal comma of its language.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()
}

pub fn is_true(text: &str) -> bool {
    text == "1" || text.eq_ignore_ascii_case("true")
}

/// Seconds or milliseconds since 1970, or RFC 3339.
pub fn time(text: &str) -> Option<Timestamp> {
    let Some(count) = text.parse::<f64>().ok().filter(|count| count.is_finite()) else { return text.parse().ok() };
    let milliseconds = if count < FIRST_MILLISECOND_COUNT { count * 1e3 } else { count };
    Timestamp::from_millisecond(milliseconds as i64).ok()
}
