//! HS256 JSON Web Tokens.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde::{Deserialize, Serialize};
use serde_json::Number;
use sha2::Sha256;

use super::Secret;
use crate::ids::{FleetId, RiderId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Admin,
    Dispatcher,
    Rider,
    Monitor,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claims {
    pub role: Role,
    /// Confines the token to one fleet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fleet: Option<FleetId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub: Option<RiderId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    iat: Option<Number>,
    /// `iat` more finely, so that a token issued just after a revocation is told from one issued just before.
    #[serde(skip_serializing_if = "Option::is_none")]
    iat_ms: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nbf: Option<Number>,
    exp: Number,
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidToken {
    #[error("the token is malformed, or was not signed with HS256 and this service's secret")]
    Signature,
    #[error("the token's claims are wrong: {0}")]
    Claims(String),
    #[error("the token has expired, or is not valid yet")]
    Expired,
    #[error("the token has been revoked")]
    Revoked,
}

fn milliseconds(seconds: &Number) -> i64 {
    seconds.as_f64().map_or(0, |seconds| (seconds * 1000.0) as i64)
}

impl Claims {
    pub fn new(role: Role, fleet: Option<FleetId>, sub: Option<RiderId>, at: Timestamp, ttl: SignedDuration) -> Self {
        let exp = at.as_second().saturating_add(ttl.as_secs()).into();
        Self { role, fleet, sub, iat: Some(at.as_second().into()), iat_ms: Some(at.as_millisecond()), nbf: None, exp }
    }

    /// The rider, if this is a rider's token.
    pub fn rider(&self) -> Option<(&FleetId, &RiderId)> {
        self.fleet.as_ref().zip(self.sub.as_ref()).filter(|_| self.role == Role::Rider)
    }

    pub fn reaches(&self, fleet: &FleetId) -> bool {
        self.role != Role::Monitor && self.fleet.as_ref().is_none_or(|own| own == fleet)
    }

    pub fn is_current(&self, now: Timestamp) -> bool {
        (self.nbf.as_ref().map_or(0, milliseconds)..milliseconds(&self.exp)).contains(&now.as_millisecond())
    }

    pub(super) fn issued_ms(&self) -> i64 {
        self.iat_ms.or_else(|| self.iat.as_ref().map(milliseconds)).unwrap_or(0)
    }
}

pub struct Signer {
    signing: EncodingKey,
    verifying: Vec<Hmac<Sha256>>,
}

impl Signer {
    /// Signs with `secret`, and also accepts what `previous` signed.
    pub fn new(secret: &Secret, previous: Option<&Secret>) -> anyhow::Result<Self> {
        let verifying = [secret].into_iter().chain(previous).map(|secret| Hmac::new_from_slice(secret.bytes()));
        Ok(Self { signing: EncodingKey::from_secret(secret.bytes())?, verifying: verifying.collect::<Result<_, _>>()? })
    }

    pub fn sign(&self, claims: &Claims) -> String {
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), claims, &self.signing)
            .expect("HMAC takes any key and claims")
    }

    /// The algorithm is fixed, so the header has no say and is not parsed. This runs for every ping,
    /// and `jsonwebtoken::decode` would set up the key, parse the header, and parse the claims twice.
    pub fn verify(&self, token: &str) -> Result<Claims, InvalidToken> {
        let (message, signature) = token.rsplit_once('.').ok_or(InvalidToken::Signature)?;
        let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).map_err(|_| InvalidToken::Signature)?;
        let signed = |key: &Hmac<Sha256>| key.clone().chain_update(message).verify_slice(&signature).is_ok();
        let (_, payload) =
            message.split_once('.').filter(|_| self.verifying.iter().any(signed)).ok_or(InvalidToken::Signature)?;
        let payload = BASE64_URL_SAFE_NO_PAD.decode(payload).map_err(|_| InvalidToken::Signature)?;
        let claims: Claims =
            serde_json::from_slice(&payload).map_err(|error| InvalidToken::Claims(error.to_string()))?;
        if claims.role == Role::Rider && claims.rider().is_none() {
            return Err(InvalidToken::Claims("a rider's token needs `fleet` and `sub`".into()));
        }
        Ok(claims)
    }
}
