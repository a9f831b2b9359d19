//! Where events go: one `--webhook [FLEET=]URL[#key=NAME]`. No error here quotes the URL, which may hold a secret.

use std::str::FromStr;

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};
use url::Url;

use crate::ids::FleetId;

const SHARED_SECRET: &str = "NEARHAND_WEBHOOK_SECRET";

#[derive(Clone, PartialEq, Eq)]
pub struct Destination {
    /// `None` is every fleet.
    pub(super) fleet: Option<FleetId>,
    url: Url,
    public_url: String,
    id: String,
    secret_variable: String,
}

impl Destination {
    /// Reads each `--webhook`, leaving out any that another already covers.
    pub fn parse_all(texts: &[String]) -> anyhow::Result<Vec<Self>> {
        let parse = |(text, number): (&String, usize)| {
            text.parse::<Self>().with_context(|| format!("reading --webhook number {number}"))
        };
        let mut given = texts.iter().zip(1..).map(parse).collect::<anyhow::Result<Vec<_>>>()?;
        // Those for every fleet come first.
        given.sort_by_key(|destination| destination.fleet.is_some());
        let mut kept: Vec<Self> = Vec::new();
        for new in given {
            match kept.iter().find(|old| old.id == new.id && (old.fleet.is_none() || old.fleet == new.fleet)) {
                Some(old) => ensure!(
                    old.url == new.url,
                    "two --webhook URLs differ only in their credentials, query or key: end one with a name such as \
                     #second, which is not sent"
                ),
                None => kept.push(new),
            }
        }
        Ok(kept)
    }

    /// The environment variable that holds its signing key.
    pub fn secret_variable(&self) -> &str {
        &self.secret_variable
    }

    /// Whether each of the two could sign events of a fleet that it is not sent, and pass them to the other.
    pub fn shares_key_across_fleets(&self, other: &Self) -> bool {
        self.secret_variable == other.secret_variable
            && self.fleet != other.fleet
            && self.url.origin() != other.url.origin()
    }

    /// The same on every instance. It outlasts a change of credentials, query or key, so that those lose no events.
    pub(super) fn id(&self) -> &str {
        &self.id
    }

    /// The URL without its credentials and query.
    pub(super) fn public_url(&self) -> &str {
        &self.public_url
    }

    /// The whole URL, for the HTTP client alone.
    pub(super) fn expose(&self) -> &Url {
        &self.url
    }

    pub(super) fn covers(&self, fleet: &FleetId) -> bool {
        self.fleet.as_ref().is_none_or(|own| own == fleet)
    }

    /// As SQL has it: the fleet's id, or no text for every fleet.
    pub(super) fn scope(&self) -> &str {
        self.fleet.as_ref().map_or("", FleetId::as_str)
    }
}

impl FromStr for Destination {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        // An `=` after the scheme's colon belongs to the URL.
        let (fleet, url) = match text.split_once('=').filter(|(before, _)| !before.contains(':')) {
            Some((fleet, url)) => (Some(fleet.parse::<FleetId>().context("the fleet before the `=`")?), url),
            None => (None, text),
        };
        let url: Url = url.parse().context("it is not a URL; percent-encode any #, / or ? in a password")?;
        ensure!(matches!(url.scheme(), "http" | "https"), "its URL must start with http:// or https://");
        let Fragment { name, key } = Fragment::of(&url);
        let name = name.map(|name| format!("#{name}")).unwrap_or_default();
        let secret_variable = secret_variable(key)?;
        let public_url = format!("{}{}{name}", url.origin().ascii_serialization(), url.path());
        let hash = Sha256::digest(&public_url);
        let id = format!("{:016x}", u64::from_be_bytes(std::array::from_fn(|index| hash[index])));
        Ok(Self { fleet, url, public_url, id, secret_variable })
    }
}

/// What follows a URL's `#`, which is never sent: `second`, `key=SHOP` or `second&key=SHOP`.
struct Fragment<'a> {
    name: Option<&'a str>,
    key: Option<&'a str>,
}

impl<'a> Fragment<'a> {
    fn of(url: &'a Url) -> Self {
        let Some(text) = url.fragment() else { return Self { name: None, key: None } };
        match (text.strip_prefix("key="), text.split_once("&key=")) {
            (Some(key), _) => Self { name: None, key: Some(key) },
            (None, Some((name, key))) => Self { name: Some(name), key: Some(key) },
            (None, None) => Self { name: Some(text), key: None },
        }
    }
}

fn secret_variable(key: Option<&str>) -> anyhow::Result<String> {
    let Some(key) = key else { return Ok(SHARED_SECRET.into()) };
    ensure!(
        !key.is_empty() && key.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')),
        "`key=` comes last, and takes a name of capitals, digits and _: #key=SHOP signs with {SHARED_SECRET}_SHOP"
    );
    Ok(format!("{SHARED_SECRET}_{key}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(texts: &[&str]) -> Result<Vec<Destination>, String> {
        let texts: Vec<_> = texts.iter().map(ToString::to_string).collect();
        Destination::parse_all(&texts).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn credentials_and_query_are_no_part_of_a_destinations_name() {
        let parsed = parse(&["a=https://me:pw@shop.example:8443/in?key=1", "b=https://shop.example:8443/in"]).unwrap();
        assert_eq!((parsed[0].public_url(), parsed[0].scope()), ("https://shop.example:8443/in", "a"));
        assert_eq!(parsed[0].id(), parsed[1].id());
    }

    #[test]
    fn a_url_that_is_given_twice_is_one_destination() {
        let parsed = parse(&["a=http://shop.example/?k=1", "http://shop.example/?k=1", "http://shop.example?k=1"]);
        assert_eq!(parsed.unwrap().iter().map(Destination::scope).collect::<Vec<_>>(), [""]);
        assert!(parse(&["http://shop.example/?k=1", "http://shop.example/?k=2"]).err().unwrap().contains("#second"));
        assert_eq!(parse(&["http://shop.example/?k=1", "http://shop.example/?k=2#second"]).unwrap().len(), 2);
    }

    #[test]
    fn a_destination_that_is_given_its_own_key_stays_the_same_destination() {
        for (before, after) in [("", "#key=SHOP"), ("#second", "#second&key=SHOP")] {
            let [before, after] =
                [before, after].map(|end| format!("http://shop.example/{end}").parse::<Destination>().unwrap());
            assert_eq!(before.id(), after.id());
            assert_eq!(before.secret_variable(), "NEARHAND_WEBHOOK_SECRET");
            assert_eq!(after.secret_variable(), "NEARHAND_WEBHOOK_SECRET_SHOP");
        }
    }

    #[test]
    fn a_refusal_never_quotes_the_url() {
        for text in [
            "ftp://me:hunter2@shop.example",
            "http://me:hunter2@",
            "shop.example/hunter2?key=hunter2",
            "http://shop.example#key=whsec_hunter2",
        ] {
            let refusal = parse(&[text]).err().unwrap();
            assert!(refusal.starts_with("reading --webhook number 1") && !refusal.contains("hunter2"), "{refusal}");
        }
    }
}
