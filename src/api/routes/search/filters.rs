//! The filters that both searches take.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    api::http::problem::{Problem, Result},
    app::App,
    fleet::Status,
    ids::ZoneId,
    spatial::Area,
};

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum StatusFilter {
    Available,
    Unavailable,
    Busy,
    Any,
}

impl StatusFilter {
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Available => Some(Status::Available),
            Self::Unavailable => Some(Status::Unavailable),
            Self::Busy => Some(Status::Busy),
            Self::Any => None,
        }
    }
}

/// `None` for an inactive zone, which covers no point.
pub fn area_of(app: &App, id: &ZoneId) -> Result<Option<Arc<Area>>> {
    let zones = app.zones.read();
    let zone = zones.get(id).ok_or_else(|| Problem::not_found("zone", id))?;
    Ok(zone.active.then(|| Arc::clone(&zone.area)))
}

/// Declares a query with the filters that both searches share. `serde(flatten)` would let unknown parameters through.
macro_rules! with_filters {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Deserialize, Validate, IntoParams)]
        #[serde(deny_unknown_fields)]
        #[into_params(parameter_in = Query)]
        pub struct $name {
            $($own)*
            vehicle: Option<Tag>,
            /// Comma-separated. A rider must have them all.
            #[serde(default, deserialize_with = "comma_separated")]
            #[validate(length(max = 32))]
            #[param(value_type = Option<String>)]
            tags: Vec<Tag>,
            /// Comma-separated ids of riders to pass over.
            #[serde(default, deserialize_with = "comma_separated")]
            #[param(value_type = Option<String>)]
            exclude: Vec<RiderId>,
            /// Only riders whose position is in this zone. An inactive zone holds none.
            zone: Option<ZoneId>,
            /// Comma-separated fleets to search as well, up to 16.
            #[serde(default, deserialize_with = "comma_separated")]
            #[validate(length(max = 16))]
            #[param(value_type = Option<String>)]
            also: Vec<FleetId>,
        }

        impl $name {
            /// `None` if no rider can match.
            fn filter(&mut self, app: &App, usual: StatusFilter) -> Result<Option<Filter>> {
                let zone = match self.zone.as_ref().map(|id| area_of(app, id)).transpose()? {
                    Some(None) => return Ok(None),
                    zone => zone.flatten(),
                };
                Ok(Some(Filter {
                    status: self.status.unwrap_or(usual).status(),
                    vehicle: self.vehicle.take(),
                    tags: std::mem::take(&mut self.tags),
                    exclude: self.exclude.drain(..).collect(),
                    zone,
                }))
            }
        }
    };
}

pub(super) use with_filters;
