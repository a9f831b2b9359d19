//! One posted fix, under our field names or those of a browser, Android or iOS.

use std::fmt;

use jiff::Timestamp;
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess},
};
use serde_json::value::RawValue;
use utoipa::{PartialSchema, ToSchema, openapi};
use validator::Validate;

use crate::{
    api::http::{
        phone::{self, MOCK_FLAGS, RawReadings},
        problem::{Problem, Result},
    },
    fleet::{FixSource, Report},
    ids::RiderId,
    spatial::Position,
};

/// Phones send many fields that are of no use here, so an unknown one is ignored unless it is a letter away from these.
const OUR_FIELDS: &[&str] =
    &["rider_id", "recorded_at", "timestamp", "sent_at", "accuracy_m", "speed_mps", "heading_deg"];

/// One fix. A browser's `{coords, timestamp}`, and the field names of Android's `Location` and iOS's `CLLocation`, are
/// accepted too. A reading that is negative or out of range is unknown, and other fields are ignored.
#[derive(Validate, ToSchema)]
#[schema(example = json!({"lat": 37.5665, "lon": 126.978, "accuracy_m": 8}))]
pub struct Location {
    /// Needed in a batch.
    rider_id: Option<RiderId>,
    #[schema(minimum = -85.051_128_78, maximum = 85.051_128_78)]
    lat: f64,
    #[schema(minimum = -180, maximum = 180)]
    lon: f64,
    /// When the fix was taken, by the phone's clock. A missing or future time counts as the moment of arrival.
    recorded_at: Option<PhoneTime>,
    /// When the request was sent, by the same clock. It corrects that clock's error.
    sent_at: Option<PhoneTime>,
    accuracy_m: Option<f64>,
    speed_mps: Option<f64>,
    heading_deg: Option<f64>,
    /// Whether the phone says that the position is faked.
    mock: Option<bool>,
}

impl Location {
    /// `in_path` is the rider that the route names, if it does.
    pub fn into_report(self, in_path: Option<&RiderId>) -> Result<Report> {
        let rider = match (self.rider_id, in_path) {
            (Some(named), Some(own)) if named != *own => {
                return Err(Problem::invalid("rider_id", "must match the path"));
            }
            (Some(named), _) => named,
            (None, Some(own)) => own.clone(),
            (None, None) => return Err(Problem::invalid("rider_id", "is missing")),
        };
        let Self { accuracy_m, speed_mps, heading_deg, .. } = self;
        let is_on_own_clock = self.recorded_at.is_some() && self.sent_at.is_none();
        Ok(Report {
            rider,
            position: Some(Position::reported(self.lat, self.lon)?),
            recorded_at: self.recorded_at.map(|time| time.0),
            sent_at: self.sent_at.map(|time| time.0),
            repeated_at: None,
            readings: RawReadings { accuracy_m, speed_mps, heading_deg, mock: self.mock == Some(true) }.checked(),
            source: if is_on_own_clock { FixSource::Posted } else { FixSource::PostedOnOurClock },
        })
    }
}

impl<'de> Deserialize<'de> for Location {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut found = Found::default();
        from.deserialize_map(&mut found)?;
        Ok(Self {
            rider_id: found.rider_id,
            lat: found.lat.ok_or_else(|| de::Error::missing_field("lat"))?,
            lon: found.lon.ok_or_else(|| de::Error::missing_field("lon"))?,
            recorded_at: found.recorded_at,
            sent_at: found.sent_at,
            accuracy_m: found.readings.accuracy_m,
            speed_mps: found.readings.speed_mps,
            heading_deg: found.readings.heading_deg,
            mock: Some(found.readings.mock),
        })
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Field {
    #[serde(alias = "latitude")]
    Lat,
    #[serde(alias = "longitude", alias = "lng")]
    Lon,
    #[serde(alias = "riderId")]
    RiderId,
    #[serde(alias = "recordedAt", alias = "timestamp", alias = "time")]
    RecordedAt,
    #[serde(alias = "sentAt")]
    SentAt,
    #[serde(alias = "accuracy", alias = "horizontalAccuracy")]
    AccuracyM,
    #[serde(alias = "speed")]
    SpeedMps,
    #[serde(alias = "heading", alias = "bearing", alias = "course")]
    HeadingDeg,
    /// An object that holds more of these fields.
    #[serde(alias = "coordinate", alias = "sourceInformation")]
    Coords,
    Other(String),
}

/// The fields read so far, from the fix and the objects inside it.
#[derive(Default)]
struct Found {
    rider_id: Option<RiderId>,
    lat: Option<f64>,
    lon: Option<f64>,
    recorded_at: Option<PhoneTime>,
    sent_at: Option<PhoneTime>,
    readings: RawReadings,
}

impl<'de> de::Visitor<'de> for &mut Found {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(field) = object.next_key()? {
            match field {
                Field::Lat => set_once(&mut self.lat, "lat", Some(object.next_value()?))?,
                Field::Lon => set_once(&mut self.lon, "lon", Some(object.next_value()?))?,
                Field::RiderId => set_once(&mut self.rider_id, "rider_id", object.next_value()?)?,
                Field::RecordedAt => set_once(&mut self.recorded_at, "recorded_at", object.next_value()?)?,
                Field::SentAt => set_once(&mut self.sent_at, "sent_at", object.next_value()?)?,
                Field::AccuracyM => self.readings.accuracy_m = phone::number(text(object.next_value()?)),
                Field::SpeedMps => self.readings.speed_mps = phone::number(text(object.next_value()?)),
                Field::HeadingDeg => self.readings.heading_deg = phone::number(text(object.next_value()?)),
                Field::Coords => object.next_value_seed(&mut *self)?,
                Field::Other(name) if MOCK_FLAGS.contains(&name.as_str()) => {
                    self.readings.mock |= phone::is_true(text(object.next_value()?));
                }
                Field::Other(name) => object.next_value_seed(UnknownField(&name))?,
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Found {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

/// A field may come under two of its names, as long as they agree.
fn set_once<T: PartialEq, E: de::Error>(slot: &mut Option<T>, name: &'static str, value: Option<T>) -> Result<(), E> {
    match (&*slot, value) {
        (Some(first), Some(second)) if *first != second => return Err(E::duplicate_field(name)),
        (None, value) => *slot = value,
        (Some(_), _) => {}
    }
    Ok(())
}

fn text(value: &RawValue) -> &str {
    value.get().trim_matches('"')
}

/// Skips the value of the field that it names, unless that name looks like a typing mistake.
struct UnknownField<'a>(&'a str);

impl<'de> DeserializeSeed<'de> for UnknownField<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        let is_one_letter_away =
            |ours: &str| ours.len().abs_diff(self.0.len()) <= 1 && strsim::osa_distance(ours, self.0) == 1;
        match OUR_FIELDS.iter().find(|ours| is_one_letter_away(ours)) {
            Some(meant) => Err(de::Error::custom(format!("unknown field, perhaps meant as `{meant}`"))),
            None => IgnoredAny::deserialize(from).map(drop),
        }
    }
}

#[derive(PartialEq)]
struct PhoneTime(Timestamp);

const TIME_FORMATS: &str = "RFC 3339, or seconds or milliseconds since 1970";

impl<'de> Deserialize<'de> for PhoneTime {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = <&RawValue>::deserialize(from)?;
        // Some JSON writers escape the `+` of an offset.
        let unescaped = || phone::time(&serde_json::from_str::<String>(value.get()).ok()?);
        let time = phone::time(text(value)).or_else(unescaped);
        time.map(Self).ok_or_else(|| de::Error::custom(format!("must be {TIME_FORMATS}")))
    }
}

impl ToSchema for PhoneTime {}

impl PartialSchema for PhoneTime {
    fn schema() -> openapi::RefOr<openapi::Schema> {
        let date_time = openapi::SchemaFormat::KnownFormat(openapi::KnownFormat::DateTime);
        let text = openapi::ObjectBuilder::new().schema_type(openapi::Type::String).format(Some(date_time));
        openapi::OneOfBuilder::new().item(text).item(f64::schema()).description(Some(TIME_FORMATS)).into()
    }
}
