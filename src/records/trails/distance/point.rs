//! A fix in the form in which it is measured.

use crate::fleet::{Accuracy, TrailFix};

#[derive(Clone, Copy)]
pub struct Point {
    pub at_s: f64,
    /// Metres from the Earth's centre, in which means and short distances need no trigonometry.
    pub place: [f64; 3],
    /// About two fixes in three are within this distance of the truth.
    pub accuracy_m: f64,
}

impl From<&TrailFix> for Point {
    fn from(fix: &TrailFix) -> Self {
        Self { at_s: fix.at_ms as f64 / 1000.0, place: fix.position().in_space(), accuracy_m: fix.accuracy.metres() }
    }
}

impl Point {
    pub fn apart_m(&self, other: &Self) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.place[axis] - other.place[axis]);
        (x * x + y * y + z * z).sqrt()
    }

    /// As much of the distance as the errors of the two do not explain.
    pub fn surely_apart_m(&self, other: &Self) -> f64 {
        (self.apart_m(other) - self.worst_error_m() - other.worst_error_m()).max(0.0)
    }

    /// One coarse fix in three is further out than its accuracy, and hardly any twice as far. Most fixes of the finest
    /// accuracy are much better than that.
    fn worst_error_m(&self) -> f64 {
        2.0 * self.accuracy_m - Accuracy::default().metres()
    }

    /// A share of the way to another, in place and time.
    pub fn towards(&self, other: &Self, share: f64) -> Self {
        let between = |own: f64, others: f64| own + (others - own) * share;
        let place = [0, 1, 2].map(|axis| between(self.place[axis], other.place[axis]));
        Self { at_s: between(self.at_s, other.at_s), place, accuracy_m: self.accuracy_m.min(other.accuracy_m) }
    }

    pub fn later_by(&self, seconds: f64) -> Self {
        Self { at_s: self.at_s + seconds, ..*self }
    }

    pub fn seconds_until(&self, later: &Self) -> f64 {
        later.at_s - self.at_s
    }
}
