//! A page for phones, as it is sent: one compressed file.

use std::sync::{Arc, OnceLock};

use axum::{
    http::{StatusCode, header},
    response::Response,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::{Files, OtherSources, file, one_file::OneFile, words};
use crate::api::http::{
    gzip::Coding,
    problem::{Problem, Result},
};

pub struct PhonePage {
    name: &'static str,
    built: OnceLock<Arc<Built>>,
}

struct Built {
    policy: String,
    plain: Bytes,
    compressed: Bytes,
}

impl PhonePage {
    pub const fn new(name: &'static str) -> Self {
        Self { name, built: OnceLock::new() }
    }

    pub fn answer(&self, coding: Coding) -> Result<Response> {
        let built = self.built()?;
        let content = match coding {
            Coding::Gzip => built.compressed.clone(),
            Coding::Plain => built.plain.clone(),
        };
        Ok(coding.label(([(header::CONTENT_SECURITY_POLICY, built.policy.clone())], file("text/html", content))))
    }

    fn built(&self) -> Result<Arc<Built>> {
        // A debug build reads its files from disk, where they may be being edited.
        if let Some(built) = self.built.get().filter(|_| !cfg!(debug_assertions)) {
            return Ok(Arc::clone(built));
        }
        // Joined first with no words, to see which it names.
        let joined = self.join("").and_then(|wordless| self.join(&wordless.html));
        let OneFile { html, script, style } = joined.map_err(|error| {
            Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", format!("{}: {error:#}", self.name))
        })?;
        let sources = OtherSources { scripts: &hash_source(&script), styles: &hash_source(&style), images: "" };
        let compressed = Coding::Gzip.encode(html.as_bytes());
        let built = Arc::new(Built { policy: sources.policy(), compressed, plain: html.into() });
        _ = self.built.set(Arc::clone(&built));
        Ok(built)
    }

    fn join(&self, page_naming_words: &str) -> anyhow::Result<OneFile> {
        OneFile::of(self.name, &|path| {
            let source = String::from_utf8_lossy(&Files::get(path)?.data).into_owned();
            Some(if path.starts_with("languages/") { words::used_by(page_naming_words, &source) } else { source })
        })
    }
}

fn hash_source(content: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(content)))
}
