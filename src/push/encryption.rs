//! Encrypts a push so that only its browser can read it (RFC 8291). No I/O.

use aws_lc_rs::{
    aead::{AES_128_GCM, Aad, LessSafeKey, Nonce, UnboundKey},
    agreement::{self, ECDH_P256, ParsedPublicKey, PrivateKey, UnparsedPublicKey},
    error::Unspecified,
    hkdf::{HKDF_SHA256, Salt},
};

/// An uncompressed point on P-256.
const PUBLIC_KEY_BYTES: usize = 65;
const AUTH_SECRET_BYTES: usize = 16;
/// Every push fits in one record.
const RECORD_BYTES: u32 = 4096;
const ENDS_LAST_RECORD: u8 = 2;

/// A subscription's `p256dh` and `auth`.
#[derive(Clone)]
pub struct BrowserKeys {
    pub(super) public_key: Vec<u8>,
    pub(super) auth_secret: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidKeys {
    #[error("must be an uncompressed P-256 public key, in base64url")]
    PublicKey,
    #[error("must be 16 bytes, in base64url")]
    AuthSecret,
}

impl BrowserKeys {
    pub fn new(public_key: Vec<u8>, auth_secret: Vec<u8>) -> Result<Self, InvalidKeys> {
        let is_on_curve = ParsedPublicKey::try_from(UnparsedPublicKey::new(&ECDH_P256, &public_key)).is_ok();
        if public_key.len() != PUBLIC_KEY_BYTES || !is_on_curve {
            return Err(InvalidKeys::PublicKey);
        }
        if auth_secret.len() != AUTH_SECRET_BYTES {
            return Err(InvalidKeys::AuthSecret);
        }
        Ok(Self { public_key, auth_secret })
    }

    /// A body in the `aes128gcm` content coding.
    pub(super) fn encrypt(&self, text: &[u8]) -> Result<Vec<u8>, Unspecified> {
        self.encrypt_with(&PrivateKey::generate(&ECDH_P256)?, rand::random(), text)
    }

    fn encrypt_with(&self, own_key: &PrivateKey, salt: [u8; 16], text: &[u8]) -> Result<Vec<u8>, Unspecified> {
        let own_public_key = own_key.compute_public_key()?;
        let browser_key = UnparsedPublicKey::new(&ECDH_P256, &self.public_key);
        let shared_secret = agreement::agree(own_key, browser_key, Unspecified, |secret| Ok(secret.to_vec()))?;
        let key_info = [b"WebPush: info\0".as_slice(), &self.public_key, own_public_key.as_ref()].concat();
        let material: [u8; 32] = derive(&self.auth_secret, &shared_secret, &key_info)?;
        let content_key: [u8; 16] = derive(&salt, &material, b"Content-Encoding: aes128gcm\0")?;
        let nonce: [u8; 12] = derive(&salt, &material, b"Content-Encoding: nonce\0")?;

        let mut record = [text, &[ENDS_LAST_RECORD]].concat();
        let cipher = LessSafeKey::new(UnboundKey::new(&AES_128_GCM, &content_key)?);
        cipher.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut record)?;
        let sizes = [RECORD_BYTES.to_be_bytes().as_slice(), &[PUBLIC_KEY_BYTES as u8]].concat();
        Ok([salt.as_slice(), &sizes, own_public_key.as_ref(), &record].concat())
    }
}

/// HKDF with SHA-256, for up to 32 bytes. A shorter output is the start of a longer one.
fn derive<const BYTES: usize>(salt: &[u8], secret: &[u8], info: &[u8]) -> Result<[u8; BYTES], Unspecified> {
    let mut block = [0; 32];
    Salt::new(HKDF_SHA256, salt).extract(secret).expand(&[info], HKDF_SHA256)?.fill(&mut block)?;
    block.first_chunk().copied().ok_or(Unspecified)
}

#[cfg(test)]
mod tests {
    use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

    use super::*;

    const BROWSER_KEY: &str = "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4";

    fn bytes(base64: &str) -> Vec<u8> {
        BASE64_URL_SAFE_NO_PAD.decode(base64).unwrap()
    }

    #[test]
    fn it_gives_the_example_of_rfc_8291() {
        let browser = BrowserKeys::new(bytes(BROWSER_KEY), bytes("BTBZMqHH6r4Tts7J_aSIgg")).unwrap();
        let own_key = PrivateKey::from_private_key(&ECDH_P256, &bytes("yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"));
        let salt = bytes("DGv6ra1nlYgDCS1FRnbzlw").try_into().unwrap();
        let body = browser.encrypt_with(&own_key.unwrap(), salt, b"When I grow up, I want to be a watermelon");
        let expected = "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6Tlz\
            AC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN";
        assert_eq!(body.unwrap(), bytes(expected));
    }

    #[test]
    fn a_point_off_the_curve_and_a_short_secret_are_refused() {
        let mut off_curve = bytes(BROWSER_KEY);
        off_curve[64] ^= 1;
        assert_eq!(BrowserKeys::new(off_curve, vec![0; 16]).err(), Some(InvalidKeys::PublicKey));
        assert_eq!(BrowserKeys::new(bytes(BROWSER_KEY), vec![0; 15]).err(), Some(InvalidKeys::AuthSecret));
    }
}
