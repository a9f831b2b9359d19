//! What became of a report, and how that is explained to a person.

use super::{Report, report::SLOW_CLOCK_S};
use crate::fleet::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Applied,
    Superseded,
    TooOld,
    TooCoarse,
    Heartbeat,
    /// With no position to keep alive, it did nothing.
    #[strum(serialize = "heartbeat")]
    HeartbeatWhileOffline,
    /// `swapped` if exchanging latitude and longitude would put it inside.
    #[strum(serialize = "rejected")]
    OutsideServiceArea {
        swapped: bool,
    },
}

impl Outcome {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it leaves the rider's last refusal as it was.
    pub(super) fn needs_no_explaining(self) -> bool {
        matches!(self, Self::Applied | Self::Superseded | Self::Heartbeat)
    }

    /// Why the fix is an error, which its sender should put right.
    pub fn rejection(self) -> Option<&'static str> {
        match self {
            Self::OutsideServiceArea { swapped: false } => Some("lat and lon are outside the fleet's service_area"),
            Self::OutsideServiceArea { swapped: true } => {
                Some("lat and lon are outside the fleet's service_area, and would be inside it if they were swapped")
            }
            _ => None,
        }
    }

    /// Why the report did not put its rider on the map, unless a newer one had.
    pub(super) fn explain(self, report: &Report, settings: &Settings, arrived_us: i64) -> Option<String> {
        match self {
            Self::Applied | Self::Superseded | Self::Heartbeat => None,
            Self::TooOld => Some(explain_age(report, settings, arrived_us)),
            Self::TooCoarse => {
                let (accuracy_m, most_m) = (report.readings.accuracy_m?, settings.max_accuracy_m);
                Some(format!("accuracy {accuracy_m} m, over this fleet's {most_m} m (max_accuracy_m)"))
            }
            Self::HeartbeatWhileOffline => {
                Some("a message with no lat and lon came while the rider was offline, so it has no position".into())
            }
            Self::OutsideServiceArea { .. } => {
                let [west, south, east, north] = settings.service_area?.into();
                Some(format!("{}; the area is [{west}, {south}, {east}, {north}]", self.rejection()?))
            }
        }
    }
}

fn explain_age(report: &Report, settings: &Settings, arrived_us: i64) -> String {
    let age_s = (arrived_us - report.taken_us(arrived_us)) / 1_000_000;
    if report.is_freshly_repeated(settings, arrived_us) {
        let most_s = settings.max_fix_age_s;
        return format!("the phone repeats a fix that is {age_s} s old, over this fleet's {most_s} s (max_fix_age_s)");
    }
    let most_s = i64::from(settings.stale_after_s) + SLOW_CLOCK_S;
    format!(
        "the fix was {age_s} s old on arrival, over this fleet's {most_s} s (stale_after_s + {SLOW_CLOCK_S} s): \
         it was held back, or the phone's clock is slow"
    )
}
