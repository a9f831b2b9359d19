//! The token in a customer's link. It is no JWT and names no role, so no route but `GET /v1/follow` can accept it.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::Signer;
use crate::ids::{FleetId, OrderId};

/// Keeps a link's signature from being that of any JWT, whose text has no line break.
const PURPOSE: &str = "nearhand link\n";
/// Half of the HMAC is still beyond guessing, and keeps a link short enough for a text message.
const SIGNATURE_BYTES: usize = 16;

/// The one order that a link shows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub fleet: FleetId,
    pub order_id: OrderId,
    /// Tells the order from a later one that is given the same id.
    pub created_ms: i64,
    /// How many of the order's links had been replaced before this one.
    pub version: u32,
}

impl Link {
    fn from_payload(payload: &str) -> Option<Self> {
        let (fleet, rest) = payload.split_once(',')?;
        let (order_id, rest) = rest.split_once(',')?;
        let (created_ms, version) = rest.split_once(',').unwrap_or((rest, "0"));
        Some(Self {
            fleet: fleet.parse().ok()?,
            order_id: order_id.parse().ok()?,
            created_ms: created_ms.parse().ok()?,
            version: version.parse().ok()?,
        })
    }
}

impl Signer {
    /// The same link always gets the same token.
    pub fn sign_link(&self, link: &Link) -> String {
        let version = if link.version == 0 { String::new() } else { format!(",{}", link.version) };
        let payload = format!("{},{},{}{version}", link.fleet, link.order_id, link.created_ms);
        let signature = link_mac(self.current_key(), &payload).finalize().into_bytes();
        let parts = [payload.as_bytes(), &signature[..SIGNATURE_BYTES]];
        parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".")
    }

    pub fn verify_link(&self, token: &str) -> Option<Link> {
        let (payload, signature) = token.split_once('.')?;
        let payload = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()?;
        let signature: [u8; SIGNATURE_BYTES] = BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?.try_into().ok()?;
        let made_it = |key| link_mac(key, &payload).verify_truncated_left(&signature).is_ok();
        self.accepted_keys().iter().any(made_it).then(|| Link::from_payload(&payload))?
    }
}

fn link_mac(key: &Hmac<Sha256>, payload: &str) -> Hmac<Sha256> {
    key.clone().chain_update(PURPOSE).chain_update(payload)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, prop_assert_eq, proptest};

    use super::*;
    use crate::auth::Secret;

    fn secret(letter: &str) -> Secret {
        Secret::new(letter.repeat(32)).unwrap()
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn a_link_opens_only_whole_and_under_its_secret(id in "[a-z.é /]{1,40}", created_ms in any::<i64>(), version in 0_u32..3, at in any::<usize>()) {
            let link = Link { fleet: FleetId::default(), order_id: id.parse().unwrap(), created_ms, version };
            let signer = Signer::new(&secret("a"), None).unwrap();
            let token = signer.sign_link(&link);
            prop_assert_eq!(signer.verify_link(&token), Some(link.clone()));
            prop_assert_eq!(Signer::new(&secret("b"), Some(&secret("a"))).unwrap().verify_link(&token), Some(link));
            prop_assert_eq!(Signer::new(&secret("b"), None).unwrap().verify_link(&token), None);
            prop_assert!(signer.verify(&token).is_err());

            let at = at % token.len();
            let mut altered = token.clone();
            altered.replace_range(at..=at, if &token[at..=at] == "A" { "B" } else { "A" });
            prop_assert_eq!(signer.verify_link(&altered), None);
            prop_assert_eq!(signer.verify_link(&token[..at]), None);
        }
    }
}
