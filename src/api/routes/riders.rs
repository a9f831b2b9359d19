//! Reading, changing and deleting riders.

use std::{collections::HashMap, sync::Arc};

use axum::{extract::State, response::Response};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use validator::Validate;

use super::{dispatches::actor_of, search::FixView};
use crate::{
    api::http::{
        access::{Caller, FleetStaff, RiderOrStaff},
        body::{Json, present},
        problem::{Problem, Result},
        query::NoQuery,
        upload::{LargeJson, MAX_BATCH},
    },
    app::App,
    bounded::at_most,
    dispatch::{DispatchView, Etas, Order, Patience, RiderChange, StopView, TripView, Whereabouts},
    fleet::{
        BeingDeleted, ChosenStatus, Contact, Fleet, LastPosition, ProfileChange, Refusal, Rider, RiderProfile, Status,
    },
    ids::{FleetId, MAX_TAGS, OrderId, RiderId, Tag},
};

/// While the rider is online, it also has the fields of `Fix`.
#[derive(Serialize, ToSchema)]
pub struct RiderDetail {
    id: RiderId,
    fleet: FleetId,
    name: Option<String>,
    phone: Option<String>,
    online: bool,
    #[serde(flatten)]
    fix: Option<FixView>,
    status: Status,
    /// Staff have taken it off the road.
    suspended: bool,
    /// The end of its shift.
    available_until: Option<Timestamp>,
    /// How many offers in a row it has let lapse. Any action of its own, or setting its `status`, clears this.
    missed_offers: u32,
    vehicle: Option<String>,
    tags: Vec<String>,
    /// The most orders that it may hold, if fewer than the fleet's `max_orders`.
    capacity: Option<u8>,
    /// The most that it can have on board, in the units of orders' `size`.
    max_size: Option<u32>,
    /// Where it has yet to go, in riding order.
    stops: Vec<StopView>,
    /// The orders taken from it after pickup. It is offered nothing until their next riders have collected them.
    handing_over: Vec<OrderId>,
    /// Its offer if it has one, and else the order of its next stop.
    #[schema(value_type = Option<DispatchView>)]
    dispatch: Option<Box<RawValue>>,
    last_seen_at: Option<Timestamp>,
    /// While it is offline: its last fix, for 24 hours or while it holds an order.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_position: Option<LastPosition>,
    /// Shown by `GET` alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_refusal: Option<Refusal>,
}

impl RiderDetail {
    async fn new(
        etas: Etas<'_>,
        patience: Patience,
        profile: RiderProfile,
        contact: Contact,
        online: Option<&Rider>,
        mut last_refusal: Option<Refusal>,
    ) -> Self {
        let seen_ms = online.map_or(profile.last_seen_ms, |rider| rider.seen_ms);
        // An offline rider has no fix to compare with, but it may have been on the map since.
        if let Some(refusal) = &mut last_refusal
            && online.is_none()
            && seen_ms > refusal.at.as_millisecond()
        {
            refusal.mark_overtaken();
        }
        let at = online.map(|rider| Whereabouts { position: rider.position, readings: rider.readings });
        let TripView { dispatch, stops } = match &profile.dispatch {
            Some(copy) => etas.show_trip(&profile.id, copy, at, patience).await,
            None => TripView::default(),
        };
        Self {
            fleet: etas.fleet.id().clone(),
            name: contact.name,
            phone: contact.phone,
            online: online.is_some(),
            fix: online.map(FixView::of),
            status: profile.status(),
            suspended: profile.suspended,
            available_until: profile.available_until(),
            missed_offers: profile.missed_offers,
            last_position: profile.last_position.filter(|_| online.is_none()),
            vehicle: profile.traits.vehicle().map(String::from),
            tags: profile.traits.tags().map(String::from).collect(),
            capacity: profile.capacity,
            max_size: profile.max_size,
            stops,
            handing_over: profile.handing_over,
            dispatch,
            last_seen_at: Timestamp::from_millisecond(seen_ms).ok().filter(|_| seen_ms > 0),
            last_refusal,
            id: profile.id,
        }
    }

    /// Of many riders, each with its position if it is online. It waits for no route.
    pub(super) async fn of_all(
        app: &App,
        fleet: &Arc<Fleet>,
        riders: Vec<(RiderProfile, Option<Rider>)>,
    ) -> Result<Vec<Self>> {
        let ids: Vec<_> = riders.iter().map(|(profile, _)| &profile.id).collect();
        let contacts = fleet.riders.contacts.of(&ids).await?;
        let etas = Etas { fleet, travel: &app.travel };
        let mut details = Vec::with_capacity(riders.len());
        for (profile, online) in riders {
            let contact = contacts.get(&profile.id).cloned().unwrap_or_default();
            details.push(Self::new(etas, Patience::None, profile, contact, online.as_ref(), None).await);
        }
        Ok(details)
    }
}

/// Read a rider
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/riders/{id}", tag = "riders",
    responses((status = OK, description = "The rider", body = RiderDetail))
)]
pub async fn get_rider(
    State(app): State<Arc<App>>,
    RiderOrStaff(_caller, fleet, id): RiderOrStaff,
    _: NoQuery,
) -> Result<Json<RiderDetail>> {
    let (profile, online, refusal) =
        fleet.riders.describe(&id).await?.ok_or_else(|| Problem::not_found("rider", &id))?;
    let etas = Etas { fleet: &fleet, travel: &app.travel };
    let contact = fleet.riders.contacts.of(&[&id]).await?.remove(&id).unwrap_or_default();
    Ok(Json(RiderDetail::new(etas, Patience::Full, profile, contact, online.as_ref(), refusal).await))
}

/// A field that is left out keeps its value.
#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[expect(clippy::option_option, reason = "absent and null differ in a merge")]
#[schema(example = json!({"status": "available"}))]
pub struct RiderPatch {
    /// Needed in a batch.
    id: Option<RiderId>,
    /// `null` takes it away. For staff.
    #[serde(default, deserialize_with = "line_of_text::<100, _>")]
    #[schema(value_type = Option<String>, max_length = 100)]
    name: Option<Option<String>>,
    /// `null` takes it away. For staff.
    #[serde(default, deserialize_with = "line_of_text::<40, _>")]
    #[schema(value_type = Option<String>, max_length = 40)]
    phone: Option<Option<String>>,
    /// While the rider is busy, the status that it returns to.
    status: Option<ChosenStatus>,
    /// A suspended rider is offered nothing, and loses any open offer. For staff.
    suspended: Option<bool>,
    /// The end of its shift: it is offered nothing that it cannot pick up by then, and then turns `unavailable`.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Timestamp>)]
    available_until: Option<Option<Timestamp>>,
    /// `null` takes it away.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Tag>)]
    vehicle: Option<Option<Tag>>,
    /// Replaces them all.
    #[serde(default, deserialize_with = "some_tags")]
    #[schema(max_items = 32, nullable = false)]
    tags: Option<Vec<Tag>>,
    /// Lowers the fleet's `max_orders` for this rider, and `null` takes that away. For staff.
    #[serde(default, deserialize_with = "capacity")]
    #[schema(value_type = Option<u8>, minimum = 1, maximum = 5)]
    capacity: Option<Option<u8>>,
    /// The most that it can have on board, in the units of orders' `size`. `null` is no limit. For staff.
    #[serde(default, deserialize_with = "max_size")]
    #[schema(value_type = Option<u32>, maximum = 1_000_000_000)]
    max_size: Option<Option<u32>>,
}

#[expect(clippy::option_option, reason = "absent and null differ in a merge")]
fn max_size<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Option<u32>>, D::Error> {
    match Option::<u32>::deserialize(from)? {
        Some(size) if size > Order::MAX_SIZE => {
            Err(serde::de::Error::custom(format!("must be at most {}", Order::MAX_SIZE)))
        }
        size => Ok(Some(size)),
    }
}

#[expect(clippy::option_option, reason = "absent and null differ in a merge")]
fn capacity<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Option<u8>>, D::Error> {
    match Option::<u8>::deserialize(from)? {
        Some(0 | 6..) => Err(serde::de::Error::custom("must be from 1 to 5")),
        capacity => Ok(Some(capacity)),
    }
}

/// Blank text is taken as null.
#[expect(clippy::option_option, reason = "absent and null differ in a merge")]
fn line_of_text<'de, const MOST: usize, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<Option<Option<String>>, D::Error> {
    match Option::<String>::deserialize(from)?.as_deref().map(str::trim) {
        Some(text) if text.chars().count() > MOST || text.contains(char::is_control) => {
            Err(serde::de::Error::custom(format!("must be one line of at most {MOST} characters")))
        }
        text => Ok(Some(text.filter(|text| !text.is_empty()).map(String::from))),
    }
}

fn some_tags<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Vec<Tag>>, D::Error> {
    at_most::<MAX_TAGS, _, _>(from).map(Some)
}

impl From<RiderPatch> for ProfileChange {
    fn from(
        RiderPatch { name, phone, status, suspended, available_until, vehicle, tags, capacity, max_size, .. }: RiderPatch,
    ) -> Self {
        Self { name, phone, status, suspended, available_until, vehicle, tags, capacity, max_size }
    }
}

/// Change a rider, creating it if need be
///
/// A rider's own token may set only `status` and `available_until`.
#[utoipa::path(
    patch, path = "/v1/fleets/{fleet}/riders/{id}", tag = "riders", request_body = RiderPatch,
    responses((status = OK, description = "The rider", body = RiderDetail))
)]
pub async fn patch_rider(
    State(app): State<Arc<App>>,
    RiderOrStaff(caller, fleet, id): RiderOrStaff,
    Json(patch): Json<RiderPatch>,
) -> Result<Json<RiderDetail>> {
    caller.require_still_valid(&app)?;
    let RiderPatch { name, phone, vehicle, tags, suspended, capacity, max_size, id: _, status: _, available_until: _ } =
        &patch;
    let is_for_staff = name.is_some()
        || phone.is_some()
        || vehicle.is_some()
        || tags.is_some()
        || suspended.is_some()
        || capacity.is_some()
        || max_size.is_some();
    if caller.rider().is_some() && is_for_staff {
        return Err(Problem::forbidden("a rider may set only its own status and available_until"));
    }
    super::catalog::same_id(patch.id.as_ref(), &id)?;
    let changed = change(&app, &caller, &fleet, vec![(id.clone(), patch.into())]).await?.pop();
    changed.map(Json).ok_or_else(|| Problem::not_found("rider", id))
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"riders": [{"id": "42", "vehicle": "bike", "tags": ["insulated"]}]}))]
pub struct RiderPatches {
    #[serde(deserialize_with = "at_most::<MAX_BATCH, _, _>")]
    #[schema(max_items = 10_000)]
    riders: Vec<RiderPatch>,
}

#[derive(Serialize, ToSchema)]
pub struct RiderDetails {
    /// One for each change, in order.
    riders: Vec<RiderDetail>,
}

/// Change many riders, all or none
#[utoipa::path(
    patch, path = "/v1/fleets/{fleet}/riders", tag = "riders", request_body = RiderPatches,
    responses((status = OK, description = "The riders", body = RiderDetails))
)]
pub async fn patch_riders(
    State(app): State<Arc<App>>,
    FleetStaff(caller, fleet): FleetStaff,
    LargeJson(patches, reservation): LargeJson<RiderPatches>,
) -> Result<Response> {
    let changes = patches.riders.into_iter().enumerate().map(|(index, mut patch)| {
        let id = patch.id.take().ok_or_else(|| Problem::invalid(format!("riders[{index}].id"), "is missing"))?;
        Ok((id, patch.into()))
    });
    let riders = change(&app, &caller, &fleet, changes.collect::<Result<_>>()?).await?;
    Ok(reservation.answer(&RiderDetails { riders }))
}

async fn change(
    app: &App,
    caller: &Caller,
    fleet: &Arc<Fleet>,
    changes: Vec<(RiderId, ProfileChange)>,
) -> Result<Vec<RiderDetail>> {
    let mut profiles = fleet.riders.change(&changes).await?.map_err(|BeingDeleted(id)| {
        Problem::conflict("rider_being_deleted", format!("the rider `{id}` is being deleted"))
    })?;
    let if_busy = |(id, change): &(RiderId, ProfileChange)| {
        profiles.get(id)?.dispatch.as_ref()?;
        Some(RiderChange {
            rider: id.clone(),
            shift_end: change.available_until.flatten(),
            has_new_traits: change.vehicle.is_some() || change.tags.is_some(),
            has_new_size: change.max_size.is_some(),
            actor: actor_of(caller),
        })
    };
    let to_busy_riders: Vec<_> = changes.iter().filter_map(if_busy).collect();
    let reviewed: Vec<_> = to_busy_riders.iter().map(|change| change.rider.clone()).collect();
    app.dispatchers.of(fleet).review_riders(to_busy_riders).await?;
    for profile in fleet.profiles.changed_among(&reviewed).await? {
        profiles.insert(profile.id.clone(), profile);
    }
    let online = fleet.positions.online(&profiles.keys().cloned().collect::<Vec<_>>()).await?;
    let online: HashMap<_, _> = online.iter().map(|rider| (&rider.id, rider)).collect();
    let with_position = |(id, _): &(RiderId, _)| Some((profiles.get(id)?.clone(), online.get(id).copied().cloned()));
    RiderDetail::of_all(app, fleet, changes.iter().filter_map(with_position).collect()).await
}
