//! The key that signs tokens.

use std::{fs, io::Write, os::unix::fs::DirBuilderExt, path::Path};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

const MIN_BYTES: usize = 32;

#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// The secret in an environment variable, if that is set. It has no flag, since arguments are public.
    pub fn from_env(variable: &str) -> anyhow::Result<Option<Self>> {
        let text = std::env::var_os(variable).map(|text| text.into_string().ok().context("it is not UTF-8"));
        text.map(|text| text.and_then(Self::new).with_context(|| format!("reading {variable}"))).transpose()
    }

    /// `NEARHAND_SECRET`, or else the data directory's, which is generated on first use.
    pub fn load(data_dir: &Path) -> anyhow::Result<Self> {
        if let Some(secret) = Self::from_env("NEARHAND_SECRET")? {
            return Ok(secret);
        }
        let path = data_dir.join("secret");
        let read = || -> anyhow::Result<Self> {
            if !path.exists() {
                fs::DirBuilder::new().recursive(true).mode(0o700).create(data_dir)?;
                // Written whole, with mode 0600, before it gets its name. Of two processes, the first wins.
                let mut file = tempfile::NamedTempFile::new_in(data_dir)?;
                file.write_all(Self::generate().bytes())?;
                file.as_file().sync_all()?;
                drop(file.persist_noclobber(&path));
            }
            Self::new(fs::read_to_string(&path)?.trim_end().to_owned())
        };
        read().with_context(|| format!("reading or creating {}", path.display()))
    }

    pub fn generate() -> Self {
        Self(BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()))
    }

    pub fn new(text: String) -> anyhow::Result<Self> {
        ensure!(text.len() >= MIN_BYTES, "a secret needs {MIN_BYTES} bytes or more: try `openssl rand -hex 32`");
        Ok(Self(text))
    }

    /// Tells secrets apart without giving one away.
    pub fn fingerprint(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(&Sha256::new_with_prefix("nearhand").chain_update(&self.0).finalize()[..12])
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}
