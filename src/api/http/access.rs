//! Extractors that authenticate the caller, and say in a handler's signature who may call it.

use std::{fmt::Display, str::FromStr, sync::Arc};

use axum::{
    extract::{FromRequestParts, RawPathParams},
    http::request::Parts,
};

pub use super::caller::Caller;
use super::problem::{Problem, Result};
use crate::{
    app::App,
    fleet::Fleet,
    ids::{FleetId, RiderId},
};

/// An admin of what all fleets share.
pub struct Admin;

impl FromRequestParts<Arc<App>> for Admin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        caller.require_admin()?;
        caller.require_unconfined()?;
        Ok(Self)
    }
}

/// A dispatcher or an admin.
pub struct Staff(pub Caller);

impl FromRequestParts<Arc<App>> for Staff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        caller.require_staff()?;
        Ok(Self(caller))
    }
}

/// Staff, a rider or a restaurant, of the fleet in the path. The handler must show each only what is its own.
pub struct Participant(pub Caller, pub Arc<Fleet>);

impl FromRequestParts<Arc<App>> for Participant {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        Self::of_fleet_in_path(caller, parts, app).await
    }
}

impl Participant {
    async fn of_fleet_in_path(caller: Caller, parts: &mut Parts, app: &App) -> Result<Self> {
        let id: FleetId =
            path_parameter(parts, 0).await.map_err(|_| Problem::not_found("fleet at", parts.uri.path()))?;
        let fleet = caller.fleet(app, &id).await?;
        Ok(Self(caller, fleet))
    }
}

/// Staff or a rider, of the fleet in the path.
pub struct Member(pub Caller, pub Arc<Fleet>);

impl FromRequestParts<Arc<App>> for Member {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Participant(caller, fleet) = Participant::from_request_parts(parts, app).await?;
        caller.require_rider_or_staff()?;
        Ok(Self(caller, fleet))
    }
}

/// Staff or a restaurant, of the fleet in the path.
pub struct RestaurantOrStaff(pub Caller, pub Arc<Fleet>);

impl FromRequestParts<Arc<App>> for RestaurantOrStaff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Participant(caller, fleet) = Participant::from_request_parts(parts, app).await?;
        caller.require_restaurant_or_staff()?;
        Ok(Self(caller, fleet))
    }
}

/// A [`Participant`], who if a rider may give its token as `?token=`, since a browser's `EventSource` sends no headers.
pub struct StreamParticipant(pub Participant);

impl FromRequestParts<Arc<App>> for StreamParticipant {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let mut query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let in_query = query.find(|(name, _)| name == "token").map(|(_, token)| token.into_owned());
        let Some(token) = in_query else { return Participant::from_request_parts(parts, app).await.map(Self) };
        let caller = Caller::authenticate(&token, app)?;
        // Proxies log addresses, and a staff token opens far more than a rider's.
        if caller.rider().is_none() {
            return Err(Problem::forbidden("only a rider's token may be in the query: send this one as a header"));
        }
        Participant::of_fleet_in_path(caller, parts, app).await.map(Self)
    }
}

/// Staff of the fleet in the path.
pub struct FleetStaff(pub Caller, pub Arc<Fleet>);

impl FromRequestParts<Arc<App>> for FleetStaff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Member(caller, fleet) = Member::from_request_parts(parts, app).await?;
        caller.require_staff()?;
        Ok(Self(caller, fleet))
    }
}

/// The rider in the path, or staff of its fleet.
pub struct RiderOrStaff(pub Caller, pub Arc<Fleet>, pub RiderId);

impl FromRequestParts<Arc<App>> for RiderOrStaff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Member(caller, fleet) = Member::from_request_parts(parts, app).await?;
        let id = path_parameter(parts, 1).await?;
        match caller.rider() {
            Some(own) if *own == id => {}
            Some(_) => return Err(Problem::forbidden("a rider's token reaches only that rider")),
            None => caller.require_staff()?,
        }
        Ok(Self(caller, fleet, id))
    }
}

/// The path's parameter at `INDEX`.
pub struct InPath<T, const INDEX: usize = 0>(pub T);

impl<S: Send + Sync, T: FromStr<Err: Display>, const INDEX: usize> FromRequestParts<S> for InPath<T, INDEX> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        path_parameter(parts, INDEX).await.map(Self)
    }
}

async fn path_parameter<T: FromStr<Err: Display>>(parts: &mut Parts, index: usize) -> Result<T> {
    let parameters = RawPathParams::from_request_parts(parts, &()).await.map_err(Problem::unparsable)?;
    let (name, text) = parameters.iter().nth(index).unwrap_or_default();
    text.parse().map_err(|error| Problem::invalid(name, error))
}
