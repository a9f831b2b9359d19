//! The key that signs tokens.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

const MIN_BYTES: usize = 32;
const FILE_NAME: &str = "secret";

#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// The secret in an environment variable, if that is set. It has no flag, since arguments are public.
    pub fn from_env(variable: &str) -> anyhow::Result<Option<Self>> {
        let text = std::env::var_os(variable).map(|text| text.into_string().ok().context("it is not UTF-8"));
        text.map(|text| text.and_then(Self::new).with_context(|| format!("reading {variable}"))).transpose()
    }

    /// `NEARHAND_SECRET`, or else the data directory's, which is generated on first use.
    pub fn load_or_create(data_dir: &Path) -> anyhow::Result<Self> {
        if let Some(secret) = Self::load(data_dir)? {
            return Ok(secret);
        }
        Self::generate().save(data_dir).with_context(|| format!("creating a secret in {}", data_dir.display()))?;
        Self::load(data_dir)?.with_context(|| format!("no secret could be created in {}", data_dir.display()))
    }

    /// `NEARHAND_SECRET`, or else the data directory's, if it has one.
    pub fn load(data_dir: &Path) -> anyhow::Result<Option<Self>> {
        if let Some(secret) = Self::from_env("NEARHAND_SECRET")? {
            return Ok(Some(secret));
        }
        let path = data_dir.join(FILE_NAME);
        let secret = match fs::read_to_string(&path) {
            Ok(text) => Self::new(text.trim_end().to_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => Err(error.into()),
        };
        secret.map(Some).with_context(|| format!("reading {}", path.display()))
    }

    /// The file is written whole, with mode 0600, before it gets its name. Of two processes, the first wins.
    fn save(&self, data_dir: &Path) -> io::Result<()> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(data_dir)?;
        let mut file = tempfile::NamedTempFile::new_in(data_dir)?;
        file.write_all(self.bytes())?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(data_dir.join(FILE_NAME)) {
            Err(refused) if refused.error.kind() != ErrorKind::AlreadyExists => Err(refused.error),
            _ => Ok(()),
        }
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
