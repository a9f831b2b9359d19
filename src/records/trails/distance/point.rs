//! A fix in the form in which it is measured.

use crate::fleet::TrailFix;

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
        (self.apart_m(other) - self.accuracy_m - other.accuracy_m).max(0.0)
    }

    pub fn seconds_until(&self, later: &Self) -> f64 {
        later.at_s - self.at_s
    }
}
