//! How far one device had gone at each moment.

use super::{Point, jitter::without_jitter, jumps};

struct Reading {
    at_s: f64,
    metres: f64,
}

pub struct Odometer(Vec<Reading>);

impl Odometer {
    pub fn new(track: &[Point]) -> Self {
        let (mut readings, mut metres) = (Vec::new(), 0.0);
        // A jump that is left moved the track for good. Both sides count, and the jump does not.
        for run in jumps::without_outliers(track).chunk_by(jumps::is_possible) {
            let mut last: Option<Point> = None;
            for point in without_jitter(run) {
                metres += last.replace(point).map_or(0.0, |last| last.apart_m(&point));
                readings.push(Reading { at_s: point.at_s, metres });
            }
        }
        Self(readings)
    }

    pub fn total_m(&self) -> f64 {
        self.0.last().map_or(0.0, |last| last.metres)
    }

    pub fn reading_m(&self, at_s: f64) -> f64 {
        let (past, future) = self.0.split_at(self.0.partition_point(|reading| reading.at_s <= at_s));
        match (past.last(), future.first()) {
            (None, _) => 0.0,
            (Some(last), None) => last.metres,
            (Some(last), Some(next)) => {
                last.metres + (next.metres - last.metres) * (at_s - last.at_s) / (next.at_s - last.at_s)
            }
        }
    }
}
