//! A token's claims, as Nearhand or a company's login service writes them.

use std::str::FromStr;

use compact_str::{CompactString, ToCompactString};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::{Identity, InvalidToken, Role, Scope, Token};
use crate::ids::{FleetId, InvalidName, RiderId};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claims {
    role: Role,
    /// Confines the token to one fleet.
    #[serde(skip_serializing_if = "Option::is_none")]
    fleet: Option<FleetId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sub: Option<Sub>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aud: Option<Audience>,
    #[serde(skip_serializing_if = "Option::is_none")]
    iat: Option<Number>,
    /// `iat` more finely.
    #[serde(skip_serializing_if = "Option::is_none")]
    iat_ms: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nbf: Option<Number>,
    exp: Number,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "`sub` must be text or an integer")]
enum Sub {
    Text(CompactString),
    Unsigned(u64),
    Signed(i64),
}

impl Sub {
    fn into_text(self) -> CompactString {
        match self {
            Self::Text(text) => text,
            Self::Unsigned(number) => number.to_compact_string(),
            Self::Signed(number) => number.to_compact_string(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "`aud` must be text or a list of texts")]
enum Audience {
    One(CompactString),
    Several(Vec<CompactString>),
}

impl Audience {
    fn includes(&self, ours: &str) -> bool {
        match self {
            Self::One(name) => name == ours,
            Self::Several(names) => names.iter().any(|name| name == ours),
        }
    }
}

impl Claims {
    pub fn new(role: Role, fleet: Option<FleetId>, rider: Option<RiderId>, at: Timestamp, ttl: SignedDuration) -> Self {
        Self {
            role,
            fleet,
            sub: rider.map(|id| Sub::Text(id.as_str().into())),
            aud: None,
            iat: Some(at.as_second().into()),
            iat_ms: Some(at.as_millisecond()),
            nbf: None,
            exp: at.as_second().saturating_add(ttl.as_secs()).into(),
        }
    }

    /// Sets `sub`: a restaurant's id, or the name by which a staff token can be revoked.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { sub: Some(Sub::Text(name.into())), ..self }
    }

    /// Checks all that does not depend on the time. A token that names no audience is for anyone with the secret.
    pub(super) fn into_token(self, our_audience: &str) -> Result<Token, InvalidToken> {
        if self.aud.is_some_and(|audience| !audience.includes(our_audience)) {
            return Err(InvalidToken::Claims(format!("`aud` does not name this service, which is `{our_audience}`")));
        }
        Ok(Token {
            identity: identity(self.role, self.fleet, self.sub.map(Sub::into_text))?,
            issued_ms: self.iat_ms.or_else(|| self.iat.as_ref().map(milliseconds)).unwrap_or(0),
            not_before_ms: self.nbf.as_ref().map_or(0, milliseconds),
            expires_ms: milliseconds(&self.exp),
        })
    }
}

fn identity(role: Role, fleet: Option<FleetId>, sub: Option<CompactString>) -> Result<Identity, InvalidToken> {
    let scope = |fleet: Option<FleetId>| fleet.map_or(Scope::Deployment, Scope::Fleet);
    let name = |sub: Option<CompactString>| sub.filter(|name| !name.is_empty()).map(String::from);
    Ok(match role {
        Role::Admin => Identity::Admin { scope: scope(fleet), name: name(sub) },
        Role::Dispatcher => Identity::Dispatcher { scope: scope(fleet), name: name(sub) },
        Role::Monitor => Identity::Monitor { scope: scope(fleet), name: name(sub) },
        Role::Rider => fleet_and_id(role, fleet, sub).map(|(fleet, id)| Identity::Rider { fleet, id })?,
        Role::Restaurant => fleet_and_id(role, fleet, sub).map(|(fleet, id)| Identity::Restaurant { fleet, id })?,
    })
}

fn fleet_and_id<Id: FromStr<Err = InvalidName>>(
    role: Role,
    fleet: Option<FleetId>,
    sub: Option<CompactString>,
) -> Result<(FleetId, Id), InvalidToken> {
    let (Some(fleet), Some(sub)) = (fleet, sub) else {
        return Err(InvalidToken::Claims(format!("a {role}'s token needs `fleet` and `sub`")));
    };
    let id = sub.parse().map_err(|error| InvalidToken::Claims(format!("a {role}'s `sub` {error}")))?;
    Ok((fleet, id))
}

fn milliseconds(seconds: &Number) -> i64 {
    seconds.as_f64().map_or(0, |seconds| (seconds * 1000.0) as i64)
}
