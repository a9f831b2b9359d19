//! Extractors that authenticate the caller, and say in a handler's signature who may call it.

use std::{fmt::Display, str::FromStr, sync::Arc};

use axum::{
    extract::{FromRequestParts, RawPathParams},
    http::{HeaderMap, StatusCode, header, request::Parts},
};

use super::{
    problem::{Problem, Result},
    quota::RiderTurn,
};
use crate::{
    app::App,
    auth::{Claims, Role},
    fleet::Fleet,
    ids::{FleetId, RiderId},
};

/// Anyone with a valid token.
pub struct Caller {
    pub claims: Claims,
    _turn: Option<RiderTurn>,
}

/// The credentials in an `Authorization` header of the given scheme.
pub fn credentials<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, credentials) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
}

impl Caller {
    pub fn with_token(app: &App, token: Option<&str>) -> Result<Self> {
        let missing = || Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", "send `Authorization: Bearer <token>`");
        let claims = app.signer.verify(token.ok_or_else(missing)?)?;
        app.revocations.admit(&claims)?;
        let turn = claims.rider().map(RiderTurn::take).transpose()?;
        Ok(Self { claims, _turn: turn })
    }

    pub fn require(&self, roles: &[Role]) -> Result<()> {
        if self.claims.role == Role::Admin || roles.contains(&self.claims.role) {
            return Ok(());
        }
        Err(Problem::forbidden(format!("the role {} may not do this", crate::store::json(&self.claims.role))))
    }

    /// The rider, if the caller is one.
    pub fn rider(&self) -> Option<&RiderId> {
        self.claims.rider().map(|(_, rider)| rider)
    }

    pub fn require_reach(&self, fleet: &FleetId) -> Result<()> {
        if self.claims.reaches(fleet) {
            Ok(())
        } else {
            Err(Problem::forbidden(format!("this token does not reach the fleet `{fleet}`")))
        }
    }

    /// Refuses before it looks, so that a token learns nothing of fleets beyond its reach.
    pub async fn fleet(&self, app: &App, id: &FleetId) -> Result<Arc<Fleet>> {
        self.require_reach(id)?;
        app.fleets.get(id).await?.ok_or_else(|| Problem::not_found("fleet", id))
    }
}

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        Self::with_token(app, credentials(&parts.headers, "Bearer"))
    }
}

/// An admin of what all fleets share.
pub struct Admin;

impl FromRequestParts<Arc<App>> for Admin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        caller.require(&[])?;
        match caller.claims.fleet {
            Some(_) => Err(Problem::forbidden("the catalog is shared, and this token is confined to one fleet")),
            None => Ok(Self),
        }
    }
}

/// A dispatcher or an admin.
pub struct Staff(pub Caller);

impl FromRequestParts<Arc<App>> for Staff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        caller.require(&[Role::Dispatcher]).map(|()| Self(caller))
    }
}

/// Staff or a rider, of the fleet in the path.
pub struct Member(pub Caller, pub Arc<Fleet>);

impl FromRequestParts<Arc<App>> for Member {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        let id: FleetId =
            path_parameter(parts, 0).await.map_err(|_| Problem::not_found("fleet at", parts.uri.path()))?;
        let fleet = caller.fleet(app, &id).await?;
        Ok(Self(caller, fleet))
    }
}

/// Staff of the fleet in the path.
pub struct FleetStaff(pub Caller, pub Arc<Fleet>);

impl FromRequestParts<Arc<App>> for FleetStaff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Member(caller, fleet) = Member::from_request_parts(parts, app).await?;
        caller.require(&[Role::Dispatcher]).map(|()| Self(caller, fleet))
    }
}

/// The rider in the path, or staff of its fleet.
pub struct RiderOrStaff(pub Caller, pub Arc<Fleet>, pub RiderId);

impl FromRequestParts<Arc<App>> for RiderOrStaff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Member(caller, fleet) = Member::from_request_parts(parts, app).await?;
        let id = path_parameter(parts, 1).await?;
        if caller.rider().is_some_and(|own| *own != id) {
            return Err(Problem::forbidden("a rider's token reaches only that rider"));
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
