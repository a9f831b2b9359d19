//! Nearest riders, and riders in a viewport.

mod filters;
pub mod nearest;
pub mod viewport;

use std::{collections::BTreeSet, sync::Arc};

use futures_util::future::try_join_all;
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use crate::{
    api::http::{access::FleetStaff, problem::Result},
    app::App,
    fleet::{Fleet, Found, Rider, Search, Status, Traits},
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
}

#[derive(Serialize, ToSchema)]
struct FoundRider<'a> {
    id: &'a RiderId,
    fleet: &'a FleetId,
    #[serde(flatten)]
    fix: FixView,
    /// From the point, or from the centre of the box.
    distance_m: f64,
    status: Status,
    vehicle: Option<&'a str>,
    #[serde(serialize_with = "tags_of")]
    #[schema(value_type = Vec<String>)]
    tags: &'a Traits,
}

impl<'a> FoundRider<'a> {
    fn of(fleet: &'a FleetId, Found { rider, distance_m }: &'a Found) -> Self {
        Self {
            id: &rider.id,
            fleet,
            fix: FixView::of(rider),
            distance_m: shown_m(*distance_m),
            status: rider.status,
            vehicle: rider.traits.vehicle(),
            tags: &rider.traits,
        }
    }
}

/// To the centimetre.
pub fn shown_m(distance_m: f64) -> f64 {
    (distance_m * 100.0).round() / 100.0
}

fn tags_of<S: Serializer>(traits: &Traits, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(traits.tags())
}

/// The fleet in the path and those in `also`, once each.
async fn fleets_of(app: &App, FleetStaff(caller, fleet): FleetStaff, also: &[FleetId]) -> Result<Vec<Arc<Fleet>>> {
    if also.is_empty() {
        return Ok(vec![fleet]);
    }
    let ids: BTreeSet<_> = also.iter().chain([fleet.id()]).collect();
    Box::pin(try_join_all(ids.into_iter().map(|id| caller.fleet(app, id)))).await
}

/// Searches of one or more fleets.
#[derive(Default)]
struct Results(Vec<(Arc<Fleet>, Vec<Found>)>);

impl Results {
    async fn of(fleets: Vec<Arc<Fleet>>, search: &Search) -> Result<Self> {
        let found = match fleets.as_slice() {
            [only] => vec![only.search.find(search).await?],
            several => Box::pin(try_join_all(several.iter().map(|fleet| fleet.search.find(search)))).await?,
        };
        Ok(Self(fleets.into_iter().zip(found).collect()))
    }

    /// The nearest `limit` of them all, and whether there were more.
    fn nearest(&self, limit: usize) -> (Vec<FoundRider<'_>>, bool) {
        let mut all: Vec<_> =
            self.0.iter().flat_map(|(fleet, found)| found.iter().map(|found| (fleet.id(), found))).collect();
        all.sort_by(|(_, a), (_, b)| a.nearest_first(b));
        let views = all.iter().take(limit).map(|(fleet, found)| FoundRider::of(fleet, found));
        (views.collect(), all.len() > limit)
    }
}
