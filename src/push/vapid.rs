//! The key by which push services know that a push is from this deployment (RFC 8292).
//!
//! It is kept in SQL, and not derived from the secret, so that changing the secret ends no subscription.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use aws_lc_rs::{
    error::Unspecified,
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use moka::sync::Cache;
use serde_json::json;

use crate::store::Sql;

const VALID_FOR: SignedDuration = SignedDuration::from_hours(12);
/// Apple asks that a token be renewed no more than once an hour.
const REUSED_FOR: Duration = Duration::from_hours(6);
const MOST_TOKENS: u64 = 1_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Parties {
    /// The push service's origin.
    pub audience: String,
    pub contact: String,
}

pub struct Vapid {
    key: EcdsaKeyPair,
    public_key: String,
    authorizations: Cache<Parties, Arc<str>>,
}

impl Vapid {
    /// Of instances that start together, the first to write its key wins.
    pub async fn load_or_create(sql: &Sql) -> anyhow::Result<Self> {
        let new = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING)?.to_pkcs8v1()?;
        let insert = sqlx::query("INSERT INTO push_key (only_row, pkcs8) VALUES (1, $1) ON CONFLICT DO NOTHING");
        sql.write(insert.bind(new.as_ref().to_vec())).await?;
        let pkcs8: Vec<u8> = sqlx::query_scalar("SELECT pkcs8 FROM push_key").fetch_one(sql.pool()).await?;
        let key = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &pkcs8)
            .context("reading the table push_key: delete its row to have a new key made")?;
        let authorizations = Cache::builder().max_capacity(MOST_TOKENS).time_to_live(REUSED_FOR).build();
        Ok(Self { public_key: BASE64_URL_SAFE_NO_PAD.encode(key.public_key()), key, authorizations })
    }

    pub fn public_key(&self) -> &str {
        &self.public_key
    }

    /// The value of a push's `Authorization` header.
    pub fn authorization(&self, parties: &Parties) -> Result<Arc<str>, Unspecified> {
        self.authorizations.try_get_with_by_ref(parties, || self.sign(parties)).map_err(|_| Unspecified)
    }

    fn sign(&self, Parties { audience, contact }: &Parties) -> Result<Arc<str>, Unspecified> {
        // The host's clock, as the push service compares this with its own.
        let expires_s = (Timestamp::now() + VALID_FOR).as_second();
        let parts = [json!({"typ": "JWT", "alg": "ES256"}), json!({"aud": audience, "exp": expires_s, "sub": contact})];
        let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = BASE64_URL_SAFE_NO_PAD.encode(self.key.sign(&SystemRandom::new(), signed.as_bytes())?);
        Ok(format!("vapid t={signed}.{signature}, k={}", self.public_key).into())
    }
}
