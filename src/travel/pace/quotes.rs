//! How far deliveries have been from their quotes, in units of each quote's own spread.

use super::samples::{Samples, spread_around};

/// What to add to the time that a quote works out, as multiples of its spread.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct QuoteMargins {
    pub likeliest: f64,
    pub nine_in_ten: f64,
    pub count: usize,
}

#[derive(Debug, Clone)]
pub struct QuoteErrors {
    pub margins: QuoteMargins,
    errors: Samples<500>,
}

impl Default for QuoteErrors {
    fn default() -> Self {
        Self { margins: QuoteMargins { likeliest: 0.0, nine_in_ten: 1.0, count: 0 }, errors: Samples::default() }
    }
}

impl QuoteErrors {
    /// The quick deliveries of an evening are heard of first, so a few dozen must not undo what is assumed.
    const ASSUMED: usize = 50;
    /// For the same reason, a margin that suits 90 in 100 of those heard of is kept about 87 times.
    const AIM: usize = 92;

    pub fn add(&mut self, spreads: f64) {
        self.errors.push(spreads);
        let all = self.errors.with(spread_around(0.0, 1.0, Self::ASSUMED));
        self.margins =
            QuoteMargins { likeliest: all.middle(), nine_in_ten: all.percentile(Self::AIM), count: self.errors.len() };
    }
}
