//! A rider as searches list it.

#[cfg(test)]
use std::sync::LazyLock;

use serde::{Serialize, Serializer};
use utoipa::ToSchema;

#[cfg(test)]
use crate::api::openapi::conformance::Fields;
use crate::{
    api::http::json_object::JsonObject,
    fleet::{Found, Rider, Status, Traits},
    ids::{FleetId, RiderId},
};

/// A rider's last fix.
#[derive(Serialize, ToSchema)]
#[schema(as = Fix)]
pub struct FixView {
    lat: f64,
    lon: f64,
    /// The age of the fix.
    age_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    accuracy_m: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    speed_mps: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading_deg: Option<f32>,
    /// There, and true, if the phone says that an app made the position up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    mock: bool,
}

impl FixView {
    pub fn of(Rider { position, age_ms, readings, .. }: &Rider) -> Self {
        let crate::fleet::Readings { accuracy_m, speed_mps, heading_deg, mock } = *readings;
        Self { lat: position.lat(), lon: position.lon(), age_ms: *age_ms, accuracy_m, speed_mps, heading_deg, mock }
    }

    fn write(&self, to: &mut JsonObject) {
        // The edge of the map has an eighth decimal.
        to.decimal::<8>("lat", self.lat);
        to.decimal::<7>("lon", self.lon);
        to.field("age_ms", &self.age_ms);
        to.optional("accuracy_m", self.accuracy_m);
        to.optional("speed_mps", self.speed_mps);
        to.optional("heading_deg", self.heading_deg);
        to.optional("mock", self.mock.then_some(true));
    }
}

#[derive(ToSchema)]
pub(super) struct FoundRider<'a> {
    pub id: &'a RiderId,
    fleet: &'a FleetId,
    #[serde(flatten)]
    fix: FixView,
    /// From the point, or from the centre of the box.
    distance_m: f64,
    status: Status,
    vehicle: Option<&'a str>,
    #[schema(value_type = Vec<String>)]
    tags: &'a Traits,
}

impl<'a> FoundRider<'a> {
    /// Room for a usual one.
    pub const JSON_BYTES: usize = 192;

    pub fn of(fleet: &'a FleetId, Found { rider, distance_m }: &'a Found) -> Self {
        Self {
            id: &rider.id,
            fleet,
            fix: FixView::of(rider),
            distance_m: *distance_m,
            status: rider.status,
            vehicle: rider.traits.vehicle(),
            tags: &rider.traits,
        }
    }

    pub fn lon_and_lat(&self) -> [f64; 2] {
        [self.fix.lon, self.fix.lat]
    }

    pub fn write(&self, to: &mut JsonObject) {
        to.text("id", self.id.as_str());
        to.text("fleet", self.fleet.as_str());
        self.fix.write(to);
        to.decimal::<2>("distance_m", self.distance_m);
        to.text("status", self.status.name());
        to.field("vehicle", &self.vehicle);
        to.field("tags", &TagList(self.tags));
    }
}

/// To the centimetre.
pub fn shown_m(distance_m: f64) -> f64 {
    (distance_m * 100.0).round() / 100.0
}

struct TagList<'a>(&'a Traits);

impl Serialize for TagList<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.tags())
    }
}

#[cfg(test)]
impl FoundRider<'static> {
    pub fn example(fields: Fields) -> Self {
        static ID: LazyLock<RiderId> = LazyLock::new(|| "ann".parse().unwrap());
        static FLEET: LazyLock<FleetId> = LazyLock::new(FleetId::default);
        static TRAITS: LazyLock<Traits> = LazyLock::new(|| Traits::new(None, ["insulated"]));
        let has_all = fields == Fields::All;
        let reading = has_all.then_some(1.5);
        let fix = FixView {
            lat: 1.5,
            lon: 2.0,
            age_ms: 3,
            accuracy_m: reading,
            speed_mps: reading,
            heading_deg: reading,
            mock: has_all,
        };
        let vehicle = has_all.then_some("bike");
        Self { id: &ID, fleet: &FLEET, fix, distance_m: 4.0, status: Status::Available, vehicle, tags: &TRAITS }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{option, prelude::*};
    use serde_json::Value;

    use super::*;

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn a_fix_is_the_same_in_a_search_as_on_a_rider(
            e7 in (-850_511_287..=850_511_287, -1_800_000_000..=1_800_000_000),
            [accuracy_m, speed_mps, heading_deg] in [(); 3].map(|()| option::of(0.0..360.0_f32)),
            (age_ms, mock) in any::<(u64, bool)>(),
        ) {
            let [lat, lon] = [e7.0, e7.1].map(|units| f64::from(units) / 1e7);
            let fix = FixView { lat, lon, age_ms, accuracy_m, speed_mps, heading_deg, mock };
            let mut in_search = JsonObject::with_capacity(0);
            fix.write(&mut in_search);
            let [in_search, on_rider] = [in_search.into_bytes(), serde_json::to_vec(&fix).unwrap()]
                .map(|json| serde_json::from_slice::<Value>(&json).unwrap());
            prop_assert_eq!(in_search, on_rider);
        }
    }
}
