//! A push service on loopback, and a browser behind it that checks and decrypts what it is sent.

use aws_lc_rs::{
    aead::{AES_128_GCM, Aad, LessSafeKey, Nonce, UnboundKey},
    agreement::{self, ECDH_P256, PrivateKey, UnparsedPublicKey},
    hmac,
    signature::{self, ECDSA_P256_SHA256_FIXED},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use crate::{
    harness::eventually,
    webhooks::receiver::{Delivery, Receiver},
};

pub struct Phone {
    pub service: Receiver,
    key: PrivateKey,
    auth: [u8; 16],
    read: usize,
}

pub struct Push {
    pub message: Value,
    pub ttl_s: i64,
    /// The sender's, which has signed it.
    pub key: String,
    pub claims: Value,
}

impl Phone {
    pub async fn new() -> Self {
        let key = PrivateKey::generate(&ECDH_P256).unwrap();
        Self { service: Receiver::start().await, key, auth: rand::random(), read: 0 }
    }

    pub fn origin(&self) -> &str {
        self.service.url.trim_end_matches("/hooks")
    }

    pub fn subscription(&self) -> Value {
        let keys = json!({
            "p256dh": BASE64_URL_SAFE_NO_PAD.encode(self.key.compute_public_key().unwrap()),
            "auth": BASE64_URL_SAFE_NO_PAD.encode(self.auth),
        });
        json!({"endpoint": self.service.url, "expirationTime": null, "keys": keys})
    }

    pub fn requests(&self) -> usize {
        let record = self.service.record.lock();
        record.accepted.len() + record.failed.len()
    }

    pub async fn next(&mut self) -> Push {
        let next = async || self.service.record.lock().accepted.get(self.read).cloned();
        let Delivery { headers, body, .. } = eventually("a push comes", next).await;
        self.read += 1;
        let header = |name: &str| headers[name].to_str().unwrap();
        assert_eq!([header("content-encoding"), header("urgency")], ["aes128gcm", "high"]);
        let (token, key) = header("authorization").strip_prefix("vapid t=").unwrap().split_once(", k=").unwrap();
        let (signed, signature) = token.rsplit_once('.').unwrap();
        let signer = signature::UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, bytes(key));
        signer.verify(signed.as_bytes(), &bytes(signature)).unwrap();
        let claims = serde_json::from_slice(&bytes(signed.split_once('.').unwrap().1)).unwrap();
        Push { message: self.decrypt(&body), ttl_s: header("ttl").parse().unwrap(), key: key.into(), claims }
    }

    /// The next push's kind and order.
    pub async fn hears(&mut self) -> String {
        let Push { message, .. } = self.next().await;
        format!("{} {}", message["kind"].as_str().unwrap(), message["order_id"].as_str().unwrap())
    }

    /// As section 3.4 of RFC 8291 spells it out.
    fn decrypt(&self, body: &[u8]) -> Value {
        let mac = |key: &[u8], data: &[u8]| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), data).as_ref().to_vec();
        let (salt, sender, mut record) = (&body[..16], &body[21..86], body[86..].to_vec());
        let extract = |secret: &[u8]| Ok(mac(&self.auth, secret));
        let combined = agreement::agree(&self.key, UnparsedPublicKey::new(&ECDH_P256, sender), (), extract).unwrap();
        let own = self.key.compute_public_key().unwrap();
        let key = mac(salt, &mac(&combined, &[b"WebPush: info\0", own.as_ref(), sender, b"\x01"].concat()));
        let cipher = UnboundKey::new(&AES_128_GCM, &mac(&key, b"Content-Encoding: aes128gcm\0\x01")[..16]).unwrap();
        let nonce = Nonce::try_assume_unique_for_key(&mac(&key, b"Content-Encoding: nonce\0\x01")[..12]).unwrap();
        let text = LessSafeKey::new(cipher).open_in_place(nonce, Aad::empty(), &mut record).unwrap();
        serde_json::from_slice(text.strip_suffix(&[2]).unwrap()).unwrap()
    }
}

fn bytes(base64: &str) -> Vec<u8> {
    BASE64_URL_SAFE_NO_PAD.decode(base64).unwrap()
}
