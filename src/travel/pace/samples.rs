//! The latest of some values, and figures of them that a few wild ones do not move.

use std::collections::VecDeque;

/// The last `KEPT` values, oldest first.
#[derive(Debug, Clone, Default)]
pub struct Samples<const KEPT: usize>(VecDeque<f32>);

impl<const KEPT: usize> Samples<KEPT> {
    pub fn push(&mut self, value: f64) {
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back(value as f32);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// With the values that were assumed before there were any, which count for less as real ones come.
    pub fn with(&self, assumed: impl IntoIterator<Item = f64>) -> Sorted {
        self.0.iter().copied().map(f64::from).chain(assumed).collect()
    }
}

/// At least one value, the least first.
pub struct Sorted(Vec<f64>);

impl FromIterator<f64> for Sorted {
    fn from_iter<Values: IntoIterator<Item = f64>>(values: Values) -> Self {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }
}

impl Sorted {
    /// The mean of the middle third, which is as robust as the median and jumps less.
    pub fn middle(&self) -> f64 {
        let third = self.0.len() / 3;
        let middle = &self.0[third..self.0.len() - third];
        middle.iter().sum::<f64>() / middle.len() as f64
    }

    /// The value that so many in a hundred do not exceed, for under 100.
    pub fn percentile(&self, per_cent: usize) -> f64 {
        self.0[self.0.len() * per_cent / 100]
    }
}

/// So many values, evenly spaced, of which the middle eight in ten are within `reach` of `centre`.
pub fn spread_around(centre: f64, reach: f64, count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| centre + reach * ((index as f64 + 0.5) / count as f64 - 0.5) / 0.4)
}
