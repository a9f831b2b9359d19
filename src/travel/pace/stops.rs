//! How long stops take.

use super::samples::{Samples, spread_around};

/// How long something usually takes, and from how many times that is known.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Typical {
    pub seconds: f64,
    pub count: usize,
}

/// Durations, which are compared by their ratios.
#[derive(Debug, Clone, Default)]
pub struct Durations<const KEPT: usize> {
    logarithms: Samples<KEPT>,
    usual_s: Option<f64>,
}

impl<const KEPT: usize> Durations<KEPT> {
    /// The result is pulled towards `expected_s`, as if by five more durations that spread about it as real stops do.
    pub fn add(&mut self, seconds: f64, expected_s: f64) {
        self.logarithms.push(seconds.ln());
        self.usual_s = Some(self.logarithms.with(spread_around(expected_s.ln(), 0.9, 5)).middle().exp());
    }

    pub fn or(&self, expected_s: f64) -> Typical {
        Typical { seconds: self.usual_s.unwrap_or(expected_s), count: self.logarithms.len() }
    }
}

/// How long after they said that kitchens have orders ready. One that is usually early is not counted on to be.
#[derive(Debug, Clone, Default)]
pub struct Delays<const KEPT: usize> {
    seconds: Samples<KEPT>,
    usual_s: Option<f64>,
}

impl<const KEPT: usize> Delays<KEPT> {
    pub fn add(&mut self, seconds: f64, expected_s: f64) {
        self.seconds.push(seconds);
        self.usual_s = Some(self.seconds.with([expected_s; 3]).middle().max(0.0));
    }

    pub fn or(&self, expected_s: f64) -> Typical {
        Typical { seconds: self.usual_s.unwrap_or(expected_s), count: self.seconds.len() }
    }
}

/// How one rider's times compare with what is expected of any rider.
#[derive(Debug, Clone, Default)]
pub struct Ratios {
    logarithms: Samples<40>,
    usual: Option<f64>,
}

impl Ratios {
    /// Luck differs more than riders do, so it is pulled towards 1 as if by nine more ratios, which vary by `reach`.
    pub fn add(&mut self, ratio: f64, reach: f64) {
        self.logarithms.push(ratio.ln());
        self.usual = Some(self.logarithms.with(spread_around(0.0, reach, 9)).middle().exp());
    }

    pub fn usual(&self) -> f64 {
        self.usual.unwrap_or(1.0)
    }

    pub fn count(&self) -> usize {
        self.logarithms.len()
    }
}
