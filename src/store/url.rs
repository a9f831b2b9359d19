//! Connection URLs, which can only be printed redacted.

use std::{fmt, str::FromStr};

use url::Url;

#[derive(Clone, PartialEq, Eq)]
pub struct SecretUrl(Url);

impl SecretUrl {
    /// The URL with its password, for a client library.
    pub fn expose(&self) -> &Url {
        &self.0
    }
}

impl FromStr for SecretUrl {
    type Err = url::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl fmt::Display for SecretUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut shown = self.0.clone();
        // Both Redis and PostgreSQL also take a password in the query.
        shown.set_query(None);
        if shown.password().is_some() {
            shown.set_password(Some("***")).map_err(|()| fmt::Error)?;
        }
        shown.fmt(formatter)
    }
}

impl fmt::Debug for SecretUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_are_never_printed() {
        let url: SecretUrl = "postgres://app:hunter2@db/nearhand?password=hunter2".parse().unwrap();
        assert_eq!(format!("{url} {url:?}"), "postgres://app:***@db/nearhand postgres://app:***@db/nearhand");
    }
}
