//! Restaurants and zones, as they are given and as they are shown.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use validator::{Validate, ValidationError};

use crate::{
    bounded::at_most,
    ids::{MAX_TAGS, RestaurantId, Tag, ZoneId},
    spatial::{Area, BoundingBox, InvalidArea, InvalidPosition, Position, Zone, circle, outline_as_wkt},
};

const MAX_NAME_CHARS: u64 = 256;

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Restaurant {
    pub id: RestaurantId,
    pub name: String,
    #[serde(flatten)]
    pub position: Position,
    pub open: bool,
    pub rating: Option<f64>,
    pub tags: Vec<Tag>,
    /// The zones that it delivers to.
    pub zone_ids: Vec<ZoneId>,
    /// How long it takes to make an order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prep_s: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<String>,
}

/// `latitude`, `longitude` and `lng` are accepted too.
#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"name": "Tacos", "lat": 37.5665, "lon": 126.978, "rating": 4.5, "tags": ["vegan"]}))]
pub struct RestaurantFields {
    /// Needed in a batch.
    pub id: Option<RestaurantId>,
    #[validate(length(min = 1, max = MAX_NAME_CHARS), custom(function = storable))]
    #[schema(min_length = 1, max_length = 256)]
    pub name: String,
    #[serde(alias = "latitude")]
    #[schema(minimum = -85.051_128_78, maximum = 85.051_128_78)]
    pub lat: f64,
    #[serde(alias = "longitude", alias = "lng")]
    #[schema(minimum = -180, maximum = 180)]
    pub lon: f64,
    /// True unless given.
    pub open: Option<bool>,
    /// On whatever scale you use.
    #[validate(range(min = 0.0, max = 100.0))]
    #[schema(minimum = 0, maximum = 100)]
    pub rating: Option<f64>,
    #[serde(default, deserialize_with = "at_most::<MAX_TAGS, _, _>")]
    #[validate(length(max = 32))]
    #[schema(max_items = 32)]
    pub tags: Vec<Tag>,
    /// The zones that it delivers to. They need not exist yet.
    #[serde(default, deserialize_with = "at_most::<256, _, _>")]
    #[validate(length(max = 256))]
    #[schema(max_items = 256)]
    pub zone_ids: Vec<ZoneId>,
    /// How long it takes to make an order. It gives a `ready_at` to an order that has none.
    #[validate(range(max = 86_400))]
    #[schema(maximum = 86_400)]
    pub prep_s: Option<u32>,
    /// Its orders show this to their riders.
    #[validate(length(max = 500), custom(function = storable))]
    #[schema(max_length = 500)]
    pub address: Option<String>,
    /// And this.
    #[validate(length(max = 100), custom(function = storable))]
    #[schema(max_length = 100)]
    pub phone: Option<String>,
}

impl RestaurantFields {
    pub fn into_restaurant(self, id: RestaurantId) -> Result<Restaurant, InvalidPosition> {
        let Self { name, lat, lon, open, rating, tags, zone_ids, prep_s, address, phone, .. } = self;
        Ok(Restaurant {
            id,
            name,
            position: Position::reported(lat, lon)?,
            open: open.unwrap_or(true),
            rating,
            tags,
            zone_ids,
            prep_s,
            address,
            phone,
        })
    }
}

/// PostgreSQL's text cannot hold a NUL.
fn storable(name: &str) -> Result<(), ValidationError> {
    match name.contains('\0') {
        true => Err(ValidationError::new("nul").with_message("must not hold a NUL character".into())),
        false => Ok(()),
    }
}

#[derive(Debug, Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"name": "Centre", "centre": {"lat": 37.5665, "lon": 126.978}, "radius_m": 3000}))]
pub struct ZoneFields {
    /// Needed in a batch.
    pub id: Option<ZoneId>,
    #[validate(length(min = 1, max = MAX_NAME_CHARS), custom(function = storable))]
    #[schema(min_length = 1, max_length = 256)]
    pub name: String,
    /// A Polygon or a multi-polygon, wound either way: a GeoJSON object, or WKT or hex WKB in a string.
    #[schema(value_type = Option<crate::spatial::schema::ZoneGeometry>)]
    pub geometry: Option<Box<RawValue>>,
    /// With `radius_m`, in place of `geometry`: a circle, which is stored as a polygon. `center` is accepted too.
    #[serde(alias = "center")]
    pub centre: Option<Position>,
    #[schema(minimum = 10, maximum = 200_000)]
    pub radius_m: Option<f64>,
    /// True unless given.
    pub active: Option<bool>,
    /// Ignored, so that a zone can be put back as it was read.
    #[schema(value_type = Option<BoundingBox>)]
    pub bbox: Option<serde::de::IgnoredAny>,
}

impl ZoneFields {
    pub fn into_zone(self, id: ZoneId) -> Result<Zone, InvalidArea> {
        let geometry = match (&self.geometry, self.centre, self.radius_m) {
            (Some(json), None, None) => {
                let in_string = serde_json::from_str::<String>(json.get());
                in_string.as_deref().unwrap_or(json.get()).parse()?
            }
            (None, Some(centre), Some(radius_m)) => circle(centre, radius_m)?,
            _ => return Err(InvalidArea::Unspecified),
        };
        let area = Area::new(geometry)?;
        Ok(Zone { id, name: self.name, active: self.active.unwrap_or(true), area: Arc::new(area) })
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Zone)]
pub struct ZoneRecord {
    pub id: ZoneId,
    name: String,
    active: bool,
    bbox: BoundingBox,
    /// GeoJSON, or WKT with `format=wkt`. A list leaves it out unless asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<crate::spatial::schema::ZoneGeometry>)]
    geometry: Option<Box<RawValue>>,
}

impl ZoneRecord {
    pub fn of(zone: &Zone, with_geometry: bool) -> Self {
        let geometry = with_geometry.then(|| serde_json::value::to_raw_value(&zone.area.to_geojson()).ok()).flatten();
        Self { id: zone.id.clone(), name: zone.name.clone(), active: zone.active, bbox: zone.area.bounds(), geometry }
    }

    pub fn into_wkt(self) -> Result<Self, InvalidArea> {
        let wkt = outline_as_wkt(self.geometry.as_deref().map_or("", RawValue::get))?;
        Ok(Self { geometry: serde_json::value::to_raw_value(&wkt).ok(), ..self })
    }
}
