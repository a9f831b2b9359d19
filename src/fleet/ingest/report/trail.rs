//! Which reports may belong in a trail. No I/O.

use super::{Report, SECOND_US};
use crate::{
    fleet::{Accuracy, Settings, TrailFix, TrailMode},
    spatial::Position,
};

/// A fix that is older on arrival may be from an order that its rider has finished since.
const LATE_AFTER_US: i64 = 2 * SECOND_US;

impl Report {
    /// What to buffer, whatever the rider's status is now. Under [`TrailMode::Orders`] that leaves out a prompt fix
    /// that came alone: the script buffers one of those only for a busy rider, so that free riders cost nothing.
    pub(in crate::fleet::ingest) fn trail_fix(
        &self,
        settings: &Settings,
        arrived_us: i64,
        came_alone: bool,
    ) -> Option<TrailFix> {
        let position = self.position.filter(|_| !self.is_too_coarse(settings))?;
        let taken_us = self.taken_us(arrived_us).min(arrived_us);
        let area_left = settings.service_area.filter(|area| !area.contains(position));
        let needs_order = match settings.trails {
            TrailMode::Off => return None,
            TrailMode::Orders if came_alone && arrived_us - taken_us <= LATE_AFTER_US => return None,
            _ if area_left.is_some_and(|area| area.is_surely_swapped(position)) => return None,
            TrailMode::Orders => true,
            TrailMode::Always => area_left.is_some(),
        };
        Some(TrailFix { needs_order, ..self.trail_fix_at(position, taken_us) })
    }

    /// It needs an order, since an offer makes a rider busy too.
    pub(super) fn trail_fix_at(&self, position: Position, taken_us: i64) -> TrailFix {
        let (accuracy, source) = (Accuracy::new(self.readings.accuracy_m), self.source);
        TrailFix { at_ms: taken_us.div_euclid(1000), e7: position.to_e7(), accuracy, source, needs_order: true }
    }
}
