//! The sender of a request, and what it is permitted to do.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, StatusCode, request::Parts},
};
use headers::{Authorization, HeaderMapExt, authorization::Bearer};

use super::{
    problem::{Problem, Result},
    quota::Quota,
};
use crate::{
    app::App,
    auth::{Identity, Lifetime, Role, Scope, Token},
    fleet::Fleet,
    ids::{FleetId, RestaurantId, RiderId},
};

/// Anyone with a valid token. Keep it for as long as its request or stream lasts, since it holds that one's quota.
pub struct Caller {
    token: Token,
    _quota: Quota,
}

pub fn missing_token() -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", "send `Authorization: Bearer <token>`")
}

pub fn bearer_token(headers: &HeaderMap) -> Option<Authorization<Bearer>> {
    headers.typed_get()
}

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        Self::authenticate(bearer_token(&parts.headers).ok_or_else(missing_token)?.token(), app)
    }
}

impl Caller {
    pub fn authenticate(token: &str, app: &App) -> Result<Self> {
        let token = app.signer.verify(token)?;
        app.revocations.admit(&token)?;
        Self::admitted(token)
    }

    /// For a token that `Revocations::admit` has just passed.
    pub fn admitted(token: Token) -> Result<Self> {
        Ok(Self { _quota: Quota::for_request(&token)?, token })
    }

    /// Counts this as one of the token's streams from now on, and no longer as one of its requests.
    pub fn into_stream(self) -> Result<Self> {
        Ok(Self { _quota: Quota::for_stream(&self.token)?, token: self.token })
    }

    /// False once the token has expired or been revoked.
    pub fn is_still_valid(&self, app: &App) -> bool {
        app.revocations.admit(&self.token).is_ok()
    }

    /// For a request that would bring a deleted rider back. Call it once the body has come, which can take longer than
    /// a deletion waits.
    pub fn require_still_valid(&self, app: &App) -> Result<()> {
        Ok(app.revocations.admit(&self.token)?)
    }

    pub fn lifetime(&self) -> Lifetime {
        self.token.lifetime()
    }

    pub fn identity(&self) -> &Identity {
        &self.token.identity
    }

    /// The role, and the rider's or the restaurant's id or the staff token's name. A name is any text at all.
    pub fn actor(&self) -> (Role, Option<&str>) {
        (self.identity().role(), self.identity().name())
    }

    /// The rider, if the caller is one. `None` does not make it staff: [`Self::require_staff`] says that.
    pub fn rider(&self) -> Option<&RiderId> {
        self.identity().rider().map(|(_, id)| id)
    }

    /// The restaurant, if the caller is one.
    pub fn restaurant(&self) -> Option<&RestaurantId> {
        self.identity().restaurant().map(|(_, id)| id)
    }

    pub fn require_admin(&self) -> Result<()> {
        match self.identity() {
            Identity::Admin { .. } => Ok(()),
            Identity::Dispatcher { .. }
            | Identity::Rider { .. }
            | Identity::Restaurant { .. }
            | Identity::Monitor { .. } => Err(self.wrong_role("`admin`")),
        }
    }

    pub fn require_staff(&self) -> Result<()> {
        match self.identity() {
            Identity::Admin { .. } | Identity::Dispatcher { .. } => Ok(()),
            Identity::Rider { .. } | Identity::Restaurant { .. } | Identity::Monitor { .. } => {
                Err(self.wrong_role("`admin` or `dispatcher`"))
            }
        }
    }

    pub fn require_rider_or_staff(&self) -> Result<()> {
        if self.rider().is_some() { Ok(()) } else { self.require_staff() }
    }

    pub fn require_restaurant_or_staff(&self) -> Result<()> {
        if self.restaurant().is_some() { Ok(()) } else { self.require_staff() }
    }

    /// Staff, or this very restaurant.
    pub fn require_to_speak_for(&self, restaurant: &RestaurantId) -> Result<()> {
        match self.restaurant() {
            Some(own) if own == restaurant => Ok(()),
            Some(_) => Err(Problem::forbidden("a restaurant's token reaches only that restaurant")),
            None => self.require_staff(),
        }
    }

    /// Refuses a restaurant that gives any of these fields or parameters, each with whether it is given.
    pub fn keep_from_restaurants(&self, fields: &[(&str, bool)]) -> Result<()> {
        match fields.iter().find(|(_, is_given)| *is_given && self.restaurant().is_some()) {
            Some((field, _)) => Err(Problem::forbidden(format!("a restaurant's token may not give `{field}`"))),
            None => Ok(()),
        }
    }

    /// A monitor or an admin.
    pub fn require_monitor(&self) -> Result<()> {
        match self.identity() {
            Identity::Admin { .. } | Identity::Monitor { .. } => Ok(()),
            Identity::Dispatcher { .. } | Identity::Rider { .. } | Identity::Restaurant { .. } => {
                Err(self.wrong_role("`admin` or `monitor`"))
            }
        }
    }

    /// For what all fleets share. It says nothing of the role.
    pub fn require_unconfined(&self) -> Result<()> {
        let is_unconfined = match self.identity() {
            Identity::Admin { scope, .. } | Identity::Dispatcher { scope, .. } | Identity::Monitor { scope, .. } => {
                *scope == Scope::Deployment
            }
            Identity::Rider { .. } | Identity::Restaurant { .. } => false,
        };
        if !is_unconfined {
            return Err(Problem::forbidden("all fleets share this, and the token is confined to one"));
        }
        Ok(())
    }

    /// Whether the caller is staff, a rider or a restaurant of this fleet.
    pub fn reaches(&self, fleet: &FleetId) -> bool {
        match self.identity() {
            Identity::Admin { scope, .. } | Identity::Dispatcher { scope, .. } => scope.includes(fleet),
            Identity::Rider { fleet: own, .. } | Identity::Restaurant { fleet: own, .. } => own == fleet,
            Identity::Monitor { .. } => false,
        }
    }

    pub fn require_reach(&self, fleet: &FleetId) -> Result<()> {
        if !self.reaches(fleet) {
            return Err(Problem::forbidden(format!("this token does not reach the fleet `{fleet}`")));
        }
        Ok(())
    }

    /// Refuses before it looks, so that a token learns nothing of fleets beyond its reach.
    pub async fn fleet(&self, app: &App, id: &FleetId) -> Result<Arc<Fleet>> {
        self.require_reach(id)?;
        app.fleets.get(id).await?.ok_or_else(|| Problem::not_found("fleet", id))
    }

    fn wrong_role(&self, needed: &str) -> Problem {
        let (role, _) = self.actor();
        Problem::forbidden(format!("the role `{role}` may not do this: it needs {needed}"))
    }
}
