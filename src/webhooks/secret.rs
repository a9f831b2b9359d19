//! The keys that sign webhooks.

use std::str::FromStr;

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// The least that Standard Webhooks allows.
const MIN_BYTES: usize = 24;

/// One key, or several while receivers move from one to another.
#[derive(Clone)]
pub struct WebhookSecret(Vec<Hmac<Sha256>>);

impl WebhookSecret {
    /// The value of the `webhook-signature` header.
    pub(super) fn sign(&self, id: &str, timestamp: i64, body: &[u8]) -> String {
        let prefix = format!("{id}.{timestamp}.");
        let sign = |key: &Hmac<Sha256>| {
            let signature = key.clone().chain_update(&prefix).chain_update(body).finalize().into_bytes();
            format!("v1,{}", BASE64_STANDARD.encode(signature))
        };
        self.0.iter().map(sign).collect::<Vec<_>>().join(" ")
    }
}

impl FromStr for WebhookSecret {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let keys = text.split_whitespace().map(parse_key).collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(!keys.is_empty(), "it is not set");
        Ok(Self(keys))
    }
}

fn parse_key(text: &str) -> anyhow::Result<Hmac<Sha256>> {
    let encoded = text.strip_prefix("whsec_").context("it does not start with whsec_")?;
    // The decoder's own error would quote a part of the key.
    let key = BASE64_STANDARD.decode(encoded).ok().context("what follows whsec_ is not base64")?;
    ensure!(key.len() >= MIN_BYTES, "it holds fewer than {MIN_BYTES} bytes");
    Hmac::new_from_slice(&key).ok().context("it cannot be used as a key")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use standardwebhooks::Webhook;

    use super::*;

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn each_key_signs_as_the_standards_own_library_does(
            keys in prop::collection::vec(prop::collection::vec(any::<u8>(), 24..=64), 1..3),
            body in ".*",
        ) {
            let keys: Vec<_> = keys.iter().map(|key| format!("whsec_{}", BASE64_STANDARD.encode(key))).collect();
            let theirs = |key: &String| Webhook::new(key).unwrap().sign("default_7", 99, body.as_bytes()).unwrap();
            let ours = keys.join(" ").parse::<WebhookSecret>().unwrap().sign("default_7", 99, body.as_bytes());
            prop_assert_eq!(ours, keys.iter().map(theirs).collect::<Vec<_>>().join(" "));
        }
    }
}
