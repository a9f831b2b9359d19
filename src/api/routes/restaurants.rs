//! Restaurants.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode, response::Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use validator::Validate;

use super::catalog::{Stored, delete, each_with_id, same_id};
use crate::{
    api::http::{
        access::{Admin, Caller, InPath, Staff},
        body::{Json, Payload, from_json},
        cached::Conditional,
        problem::{Problem, Result},
        query::{Cursor, NoQuery, Query, a_number, comma_separated, default_page, optional_point, paginate},
        upload::{LargeJson, MAX_BATCH},
    },
    app::App,
    auth::Subject,
    bounded::at_most,
    catalog::{Kind, Restaurant, RestaurantFields, RestaurantQuery, SortKey},
    fleet::MAX_RADIUS_M,
    ids::{RestaurantId, Tag},
};

/// Read a restaurant
#[utoipa::path(
    get, path = "/v1/restaurants/{id}", tag = "catalog",
    responses((status = OK, description = "The restaurant", body = Restaurant), (status = NOT_MODIFIED, description = "As `If-None-Match` has it"))
)]
pub async fn get_restaurant(
    State(app): State<Arc<App>>,
    caller: Caller,
    InPath(id): InPath<RestaurantId>,
    _: NoQuery,
    conditional: Conditional,
) -> Result<Response> {
    caller.require_to_speak_for(&id)?;
    let read = app.catalog.read(Kind::Restaurants, id.as_str()).await?;
    let body = read.entry.value.as_ref().map(|json| json.get().to_owned());
    Ok(conditional.answer_read(&read, body, Kind::Restaurants, id.as_str()))
}

/// Create or replace a restaurant
#[utoipa::path(
    put, path = "/v1/restaurants/{id}", tag = "catalog", request_body = RestaurantFields,
    responses((status = OK, description = "The restaurant", body = Restaurant))
)]
pub async fn put_restaurant(
    State(app): State<Arc<App>>,
    _: Admin,
    InPath(id): InPath<RestaurantId>,
    Json(fields): Json<RestaurantFields>,
) -> Result<Json<Restaurant>> {
    same_id(fields.id.as_ref(), &id)?;
    let restaurant = fields.into_restaurant(id)?;
    app.catalog.put_restaurants(std::slice::from_ref(&restaurant)).await?;
    Ok(Json(restaurant))
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"open": false}))]
pub struct RestaurantPatch {
    open: bool,
}

/// Open or close a restaurant
///
/// The restaurant may, and so may a dispatcher whose token is not confined to a fleet. Orders that are already placed go on.
#[utoipa::path(
    patch, path = "/v1/restaurants/{id}", tag = "catalog", request_body = RestaurantPatch,
    responses((status = OK, description = "The restaurant", body = Restaurant))
)]
pub async fn patch_restaurant(
    State(app): State<Arc<App>>,
    caller: Caller,
    InPath(id): InPath<RestaurantId>,
    Payload(body): Payload,
) -> Result<Json<Restaurant>> {
    caller.require_to_speak_for(&id)?;
    if caller.restaurant().is_none() {
        caller.require_unconfined()?;
    }
    let RestaurantPatch { open } = from_json(&body)?;
    app.catalog.set_open(&id, open).await?;
    app.catalog.current_restaurant(&id).await?.map(Json).ok_or_else(|| Problem::not_found("restaurant", id))
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"restaurants": [{"id": "42", "name": "Tacos", "lat": 37.5665, "lon": 126.978}]}))]
pub struct RestaurantBatch {
    #[serde(deserialize_with = "at_most::<MAX_BATCH, _, _>")]
    #[schema(max_items = 10_000)]
    restaurants: Vec<RestaurantFields>,
}

/// Create or replace many restaurants, all or none
#[utoipa::path(
    post, path = "/v1/restaurants", tag = "catalog", request_body = RestaurantBatch,
    responses((status = OK, description = "How many", body = Stored))
)]
pub async fn post_restaurants(
    State(app): State<Arc<App>>,
    _: Admin,
    LargeJson(batch, _reservation): LargeJson<RestaurantBatch>,
) -> Result<Json<Stored>> {
    let read = |fields: RestaurantFields, id| Ok(fields.into_restaurant(id)?);
    let restaurants = each_with_id("restaurants", batch.restaurants, |fields| fields.id.clone(), read)?;
    app.catalog.put_restaurants(&restaurants).await?;
    Ok(Json(Stored { stored: restaurants.len() }))
}

/// Delete a restaurant
///
/// It also revokes its tokens, in every fleet.
#[utoipa::path(delete, path = "/v1/restaurants/{id}", tag = "catalog", responses((status = NO_CONTENT, description = "Deleted")))]
pub async fn delete_restaurant(
    State(app): State<Arc<App>>,
    _: Admin,
    InPath(id): InPath<RestaurantId>,
    _: NoQuery,
) -> Result<StatusCode> {
    app.revocations.revoke_for_good(&Subject::DeletedRestaurant(id.clone())).await?;
    delete(&app, Kind::Restaurants, id.as_str()).await
}

#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RestaurantsQuery {
    #[serde(alias = "latitude")]
    lat: Option<f64>,
    #[serde(alias = "longitude", alias = "lng")]
    lon: Option<f64>,
    /// Any distance unless given.
    #[validate(range(min = 0.0, max = MAX_RADIUS_M), custom(function = a_number))]
    #[param(minimum = 0, maximum = 200_000)]
    radius_m: Option<f64>,
    open: Option<bool>,
    #[validate(custom(function = a_number))]
    min_rating: Option<f64>,
    /// Comma-separated. A restaurant must have them all.
    #[serde(default, deserialize_with = "comma_separated")]
    #[validate(length(max = 32))]
    #[param(value_type = Option<String>)]
    tags: Vec<Tag>,
    /// Text in the name, in any letter case.
    q: Option<String>,
    /// If true, only those with an active zone that covers the point.
    delivers: Option<bool>,
    #[serde(default = "default_page")]
    #[validate(range(min = 1, max = 1000))]
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: usize,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor<SortKey>>,
}

#[derive(Serialize, ToSchema)]
struct RestaurantList<'a> {
    restaurants: Vec<ListedRestaurant<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ListedRestaurant<'a> {
    #[serde(flatten)]
    restaurant: &'a Restaurant,
    /// From the point, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    distance_m: Option<f64>,
}

/// List restaurants, nearest first if a point is given
#[utoipa::path(
    get, path = "/v1/restaurants", tag = "catalog", params(RestaurantsQuery),
    responses((status = OK, description = "A page", body = RestaurantList), (status = NOT_MODIFIED, description = "As `If-None-Match` has it"))
)]
pub async fn list_restaurants(
    State(app): State<Arc<App>>,
    _: Staff,
    Query(query): Query<RestaurantsQuery>,
    conditional: Conditional,
) -> Result<Response> {
    let RestaurantsQuery { lat, lon, radius_m, open, min_rating, tags, q, delivers, limit, cursor } = query;
    let point = optional_point(lat, lon)?;
    let delivers = delivers == Some(true);
    if point.is_none() && (delivers || radius_m.is_some()) {
        return Err(Problem::invalid(if delivers { "delivers" } else { "radius_m" }, "needs lat and lon"));
    }
    let in_name = q.map(|text| text.to_lowercase());
    let after = cursor.map(|Cursor(key)| key).unwrap_or_default();
    let query = RestaurantQuery { point, radius_m, delivers, open, min_rating, tags, in_name, after, limit: limit + 1 };
    let found = app.catalog.find_restaurants(&query);
    let mut page: Vec<_> = found.iter().collect();
    let next_cursor = paginate(&mut page, limit, |listed| listed.sort_key());
    let restaurants = page.into_iter().map(|listed| {
        let restaurant = listed.restaurant();
        ListedRestaurant {
            restaurant,
            distance_m: point.map(|point| super::search::shown_m(point.distance_m(restaurant.position))),
        }
    });
    Ok(conditional.answer_list(&RestaurantList { restaurants: restaurants.collect(), next_cursor }))
}
