//! Query strings. An unknown parameter is an error, since a mistyped filter would give a wrong answer.

use std::{fmt::Display, str::FromStr};

use axum::{
    extract::FromRequestParts,
    http::{Uri, request::Parts},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::IntoParams;
use validator::{Validate, ValidationError};

use super::problem::{Problem, Result};
use crate::{ids, search_text::Needle, spatial::Position, store::json};

pub struct Query<T>(pub T);

#[derive(Deserialize, Validate)]
#[serde(deny_unknown_fields)]
pub struct NoParameters {}

pub type NoQuery = Query<NoParameters>;

pub fn parse<T: de::DeserializeOwned + Validate>(uri: &Uri) -> Result<T> {
    let query = uri.query().unwrap_or_default().as_bytes();
    let pairs = || serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(query));
    // Following the path is slow, so it is done only to explain a failure.
    let value = T::deserialize(pairs())
        .or_else(|_| serde_path_to_error::deserialize(pairs()))
        .map_err(|error| Problem::from_serde(error.path(), &error.inner().to_string()))?;
    value.validate()?;
    Ok(value)
}

impl<S: Sync, T: de::DeserializeOwned + Validate> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parse(&parts.uri).map(Self)
    }
}

pub fn comma_separated<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<Vec<T>, D::Error> {
    ids::split(&String::deserialize(from)?).map_err(de::Error::custom)
}

/// Reads a parameter with its type's `FromStr`.
pub fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(de::Error::custom)
}

pub fn parsed_if_given<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<Option<T>, D::Error> {
    parsed(from).map(Some)
}

/// A search box that is left blank asks for everything.
pub fn search_text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Needle>, D::Error> {
    let typed = Some(String::deserialize(from)?).filter(|typed| !typed.trim().is_empty());
    typed.map(|typed| typed.parse().map_err(de::Error::custom)).transpose()
}

/// NaN passes `range`.
pub fn a_number(value: f64) -> Result<(), ValidationError> {
    if value.is_nan() { Err(ValidationError::new("nan").with_message("must be a number".into())) } else { Ok(()) }
}

/// A point that is given whole or not at all.
pub fn optional_point(lat: Option<f64>, lon: Option<f64>) -> Result<Option<Position>> {
    match (lat, lon) {
        (Some(lat), Some(lon)) => Ok(Some(Position::new(lat, lon)?)),
        (Some(_), None) => Err(Problem::invalid("lon", "must be given with lat")),
        (None, Some(_)) => Err(Problem::invalid("lat", "must be given with lon")),
        (None, None) => Ok(None),
    }
}

/// A page of a list that is in the order of its ids.
#[derive(Deserialize, Validate, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Page {
    #[serde(default = "default_page")]
    #[validate(range(min = 1, max = 1000))]
    #[param(minimum = 1, maximum = 1000, default = 100)]
    pub limit: usize,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    pub cursor: Option<Cursor<String>>,
}

/// The id after which a page starts. Every id comes after the empty one.
pub fn after(cursor: Option<&Cursor<String>>) -> &str {
    cursor.map_or("", |cursor| &cursor.0)
}

pub fn default_page() -> usize {
    100
}

/// Where a page ended: the sort key of its last item, in a form that is safe in a URL.
pub struct Cursor<Key>(pub Key);

impl<Key: Serialize> Cursor<Key> {
    pub fn encode(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(json(&self.0))
    }
}

impl<'de, Key: de::DeserializeOwned> Deserialize<'de> for Cursor<Key> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(String::deserialize(from)?).unwrap_or_default();
        serde_json::from_slice(&bytes).map(Self).map_err(|_| de::Error::custom("must be a next_cursor from this list"))
    }
}

/// Cuts `items`, of which one more than `limit` was fetched, to a page, and returns the cursor of the next, if any.
pub fn paginate<T, Key: Serialize>(items: &mut Vec<T>, limit: usize, key: impl Fn(&T) -> Key) -> Option<String> {
    let more = items.len() > limit;
    items.truncate(limit);
    items.last().filter(|_| more).map(|last| Cursor(key(last)).encode())
}
