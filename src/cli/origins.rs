//! The other origins whose pages may call `serve`, and those to which it may push.

use url::Url;

#[derive(clap::Args)]
#[group(id = "origins")]
pub struct Args {
    /// Let pages on this origin, such as `https://shop.example.com`, call the API (CORS); repeatable
    #[arg(long, env = "NEARHAND_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    pub allow_origin: Vec<String>,
    /// Accept Web Push subscriptions at this origin, beside the major browsers' push services; repeatable
    #[arg(long, env = "NEARHAND_PUSH_HOST", value_name = "ORIGIN", value_delimiter = ',', value_parser = web_origin)]
    pub push_host: Vec<Url>,
}

fn web_origin(text: &str) -> Result<Url, &'static str> {
    let url = origin(text).ok().and_then(|origin| Url::parse(&origin).ok());
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("must be http:// or https:// and a host, like https://push.example.com, with no path or wildcard")
}

/// Spelt as a browser sends it, since the two are compared as text. An app's web view may have a scheme of its own.
fn origin(text: &str) -> Result<String, &'static str> {
    const EXPECTED: &str = "must be a scheme and a host, like https://shop.example.com, with no path or wildcard";
    let url = Url::parse(text).map_err(|_| EXPECTED)?;
    let host = url.host_str().filter(|host| !host.contains('*')).ok_or(EXPECTED)?;
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let origin = format!("{}://{host}{port}", url.scheme());
    if url.as_str().trim_end_matches('/') == origin { Ok(origin) } else { Err(EXPECTED) }
}

#[cfg(test)]
mod tests {
    use super::origin;

    #[test]
    fn an_origin_is_spelt_as_browsers_do_and_nothing_else_is_one() {
        assert_eq!(origin("HTTPS://Shop.Example.com:443/").unwrap(), "https://shop.example.com");
        assert_eq!(origin("http://localhost:3000").unwrap(), "http://localhost:3000");
        assert_eq!(origin("capacitor://localhost").unwrap(), "capacitor://localhost");
        for text in ["*", "null", "example.com", "localhost:3000", "https://*.example.com", "https://example.com/app"] {
            assert!(origin(text).is_err(), "{text}");
        }
    }
}
