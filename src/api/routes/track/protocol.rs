//! Chooses the decoder for a request. Its content decides, since an app may be pointed at another app's route.

use super::{
    fields::Fields,
    json,
    message::{Messages, Unusable},
    osmand,
};
use crate::{fleet::FixSource, ids::RiderId};

/// The protocol that a route is named after.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Osmand,
    Owntracks,
    Geolocation,
}

impl Protocol {
    pub fn expected_shape(self) -> &'static str {
        match self {
            Self::Osmand => "lat=…&lon=… in the query or a form",
            Self::Owntracks => r#"{"_type": "location", "lat": …, "lon": …}"#,
            Self::Geolocation => r#"{"location": {"coords": {"latitude": …, "longitude": …}}}"#,
        }
    }

    fn source(self) -> FixSource {
        match self {
            Self::Owntracks => FixSource::OwnTracks,
            Self::Osmand | Self::Geolocation => FixSource::OtherTracker,
        }
    }

    pub fn decode(self, rider: RiderId, query: &str, body: &[u8]) -> Messages {
        let mut messages = Messages::from_rider(rider, self.source());
        let body = body.trim_ascii();
        let in_query = Fields::of_forms([query.as_bytes()]);
        match body.first() {
            Some(b'{' | b'[') if in_query.has_position() => messages.push(osmand::decode(&in_query)),
            Some(b'{' | b'[') => match str::from_utf8(body) {
                Ok(text) => json::decode(text, &mut messages),
                Err(_) => messages.push(Err(Unusable::Value("the message is not UTF-8".into()))),
            },
            // OwnTracks posts empty bodies in the ordinary course of things.
            None if self == Self::Owntracks && !in_query.has_position() => messages.push(Ok(None)),
            _ => messages.push(osmand::decode(&Fields::of_forms([query.as_bytes(), body]))),
        }
        messages
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        spatial::Position,
        test_support::{damaged, seeded},
    };

    const SAMPLES: &[&str] = &[
        "id=1&lat=1.5&lon=2&timestamp=1798761600&speed=10&bearing=90&accuracy=5&speed_unit=kmh",
        "location=1,5,2,5&timestamp=2027-01-01 10:00:00&hdop=3&valid=true",
        r#"{"_type":"location","lat":1.5,"lon":2,"tst":1798761600,"created_at":1798761900,"vel":36,"cog":1,"acc":9}"#,
        r#"{"location":[{"timestamp":"2027-01-01T10:00:00Z","coords":{"latitude":1,"longitude":2,"speed":3,"heading":-1}}]}"#,
        r#"{"data":[{"lat":1,"lng":2,"accuracy":4,"mock":true}]}"#,
    ];

    fn decode(body: &str) -> Messages {
        Protocol::Geolocation.decode("ann".parse().unwrap(), "", body.as_bytes())
    }

    #[test]
    fn an_endless_backlog_keeps_its_newest_fixes() {
        let newest_first: Vec<_> = (0..140_000).rev().map(|at| format!(r#"{{"lat":1,"lon":1,"time":{at}}}"#)).collect();
        let messages = decode(&format!("[{}]", newest_first.join(",")));
        assert_eq!((messages.received, messages.ignored, messages.reports.len()), (140_000, 65_536, 74_464));
        let times = messages.reports.iter().map(|report| report.recorded_at.unwrap().as_second());
        assert_eq!(times.filter(|&at| at >= 140_000 - 65_536).count(), 65_536);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_message_gives_sane_values_or_a_reason(text in damaged(SAMPLES)) {
            let messages = decode(&text);
            prop_assert_eq!(messages.received, messages.reports.len() + messages.ignored + messages.unusable);
            for report in messages.reports {
                prop_assert!(report.position.is_none_or(|at| Position::reported(at.lat(), at.lon()).is_ok()));
                let readings = [report.readings.accuracy_m, report.readings.speed_mps, report.readings.heading_deg];
                prop_assert!(readings.iter().flatten().all(|reading| (0.0..=1e8).contains(reading)));
            }
        }
    }
}
