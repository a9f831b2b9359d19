//! How a request that holds a token or a position leaves this host.

use reqwest::ClientBuilder;
use url::{Host, Url};

/// A client for requests to `url`, whose contents no proxy gets to read.
pub fn http_client(url: &Url) -> ClientBuilder {
    let mut client = reqwest::Client::builder();
    if !may_use_proxy(url) {
        client = client.no_proxy();
    }
    if url.scheme() == "http" {
        // Plain HTTP then works on a host that has no root certificates.
        client = client.tls_certs_only([]);
    }
    client
}

/// A proxy reads plain HTTP, but only tunnels HTTPS. Its loopback is not ours.
fn may_use_proxy(url: &Url) -> bool {
    url.scheme() == "https" && !is_this_host(url)
}

pub fn is_this_host(url: &Url) -> bool {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        Some(Host::Domain(name)) => return name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        None => return false,
    };
    // A connection to 0.0.0.0, which a service prints as its address, stays on the host too.
    address.is_loopback() || address.is_unspecified()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_to_another_host_may_use_a_proxy() {
        let may = |url: &str| may_use_proxy(&url.parse().unwrap());
        for host in ["127.0.0.1", "127.8.0.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "LocalHost.", "osrm.localhost"]
        {
            assert!(!may(&format!("http://{host}")) && !may(&format!("https://{host}")), "{host}");
        }
        for host in ["osrm", "192.0.2.1", "localhost.example"] {
            assert!(!may(&format!("http://{host}")) && may(&format!("https://{host}")), "{host}");
        }
    }
}
