//! What a stretch of road takes.

use super::Journey;

/// Milliseconds in the high half and decimetres in the low. So one addition sums both, and of two equally quick routes
/// every search chooses the shorter.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(u64);

impl Cost {
    pub const ZERO: Self = Self(0);
    /// Adding to it leaves it as it is.
    pub const INFINITE: Self = Self(u64::MAX);
    pub const LARGEST_FINITE: Self = Self(u64::MAX - 1);

    pub fn new(seconds: f64, metres: f64) -> Self {
        Self::delay_ms((seconds * 1000.0).round() as u32) + Self(u64::from((metres * 10.0).round() as u32))
    }

    pub fn delay_ms(milliseconds: u32) -> Self {
        Self(u64::from(milliseconds) << 32)
    }

    pub fn seconds(self) -> f64 {
        f64::from((self.0 >> 32) as u32) / 1000.0
    }

    pub fn metres(self) -> f64 {
        f64::from(self.0 as u32) / 10.0
    }

    pub fn is_finite(self) -> bool {
        self != Self::INFINITE
    }

    #[must_use]
    pub fn share(self, share: f64) -> Self {
        Self::new(self.seconds() * share, self.metres() * share)
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl From<Cost> for Journey {
    fn from(cost: Cost) -> Self {
        if cost.is_finite() { Self::ByRoad { seconds: cost.seconds(), metres: cost.metres() } } else { Self::NoRoute }
    }
}
