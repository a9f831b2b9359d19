//! HS256 JSON Web Tokens: signing, verifying, and the time for which one holds.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use sha2::Sha256;

use super::{Claims, Identity, Secret};

/// How far ahead of the shared clock the clock of a token's issuer may run.
const LEEWAY_MS: i64 = 60_000;

/// A token whose signature and claims are sound. It may still have expired or been revoked.
#[derive(Debug, Clone, Hash)]
pub struct Token {
    pub identity: Identity,
    /// 0 if the token does not say, so that any revocation covers it.
    pub(super) issued_ms: i64,
    pub(super) not_before_ms: i64,
    pub(super) expires_ms: i64,
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidToken {
    #[error("the token is malformed, or was not signed with HS256 and this service's secret")]
    Signature,
    #[error("the token's claims are wrong: {0}")]
    Claims(String),
    #[error("the token has expired")]
    Expired,
    #[error("the token is not valid yet: its `nbf` or `iat` is {ahead_s} s ahead, so check its issuer's clock")]
    NotYetValid { ahead_s: i64 },
    #[error("the token has been revoked")]
    Revoked,
}

/// All that is needed to tell later whether a token that was valid still is.
#[derive(Debug, Clone, Copy)]
pub struct Lifetime {
    pub issued_ms: i64,
    pub expires_ms: i64,
}

impl Token {
    pub fn lifetime(&self) -> Lifetime {
        Lifetime { issued_ms: self.issued_ms, expires_ms: self.expires_ms }
    }

    pub(super) fn check_time(&self, now_ms: i64) -> Result<(), InvalidToken> {
        if now_ms >= self.expires_ms {
            return Err(InvalidToken::Expired);
        }
        // `iat` counts too, since a token dated far ahead would outlive every revocation until then.
        let ahead_ms = self.not_before_ms.max(self.issued_ms).saturating_sub(now_ms);
        if ahead_ms > LEEWAY_MS {
            return Err(InvalidToken::NotYetValid { ahead_s: ahead_ms / 1000 });
        }
        Ok(())
    }
}

pub struct Signer {
    signing: EncodingKey,
    /// The current secret's first.
    verifying: Vec<Hmac<Sha256>>,
    audience: String,
}

impl Signer {
    pub const DEFAULT_AUDIENCE: &str = "nearhand";

    /// Signs with `secret`, and also accepts what `previous` signed.
    pub fn new(secret: &Secret, previous: Option<&Secret>) -> anyhow::Result<Self> {
        let verifying = [secret].into_iter().chain(previous).map(|secret| Hmac::new_from_slice(secret.bytes()));
        Ok(Self {
            signing: EncodingKey::from_secret(secret.bytes())?,
            verifying: verifying.collect::<Result<_, _>>()?,
            audience: Self::DEFAULT_AUDIENCE.into(),
        })
    }

    /// Sets the name that a token's `aud` must include, if it has one.
    #[must_use]
    pub fn with_audience(self, audience: String) -> Self {
        Self { audience, ..self }
    }

    pub fn sign(&self, claims: &Claims) -> String {
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), claims, &self.signing)
            .expect("HMAC takes any key and claims")
    }

    pub fn verify(&self, token: &str) -> Result<Token, InvalidToken> {
        let payload = self.signed_payload(token).ok_or(InvalidToken::Signature)?;
        let claims: Claims =
            serde_json::from_slice(&payload).map_err(|error| InvalidToken::Claims(error.to_string()))?;
        claims.into_token(&self.audience)
    }

    pub(super) fn current_key(&self) -> &Hmac<Sha256> {
        &self.verifying[0]
    }

    pub(super) fn accepted_keys(&self) -> &[Hmac<Sha256>] {
        &self.verifying
    }

    /// The algorithm is fixed, so the header has no say and is not parsed. This runs for every ping,
    /// and `jsonwebtoken::decode` would set up the key, parse the header, and parse the claims twice.
    fn signed_payload(&self, token: &str) -> Option<Vec<u8>> {
        let (message, signature) = token.rsplit_once('.')?;
        let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?;
        let made_it = |key: &Hmac<Sha256>| key.clone().chain_update(message).verify_slice(&signature).is_ok();
        if !self.verifying.iter().any(made_it) {
            return None;
        }
        let (_header, payload) = message.split_once('.')?;
        BASE64_URL_SAFE_NO_PAD.decode(payload).ok()
    }
}
