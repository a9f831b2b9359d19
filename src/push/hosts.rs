//! Where a push may be sent. A rider chooses the address, so it must not be able to aim the service at any other.

use url::Url;

/// The push services of Chrome and its kin, Firefox, Safari and Edge. A leading dot stands for any subdomain.
const BROWSERS: [&str; 4] =
    ["fcm.googleapis.com", ".push.services.mozilla.com", ".push.apple.com", ".notify.windows.com"];

pub struct Hosts {
    extra_origins: Vec<Url>,
}

impl Hosts {
    pub fn new(extra_origins: Vec<Url>) -> Self {
        Self { extra_origins }
    }

    pub fn count(&self) -> usize {
        BROWSERS.len() + self.extra_origins.len()
    }

    /// A number below [`Self::count`], or `None` if the endpoint is at no accepted service.
    pub fn service_of(&self, endpoint: &Url) -> Option<usize> {
        // Other schemes, such as `blob:`, can borrow an origin.
        if !matches!(endpoint.scheme(), "http" | "https") || endpoint.authority().contains('@') {
            return None;
        }
        let extra = self.extra_origins.iter().position(|origin| origin.origin() == endpoint.origin());
        extra.map(|place| BROWSERS.len() + place).or_else(|| browser_of(endpoint))
    }
}

fn browser_of(endpoint: &Url) -> Option<usize> {
    let host = endpoint.domain().filter(|_| endpoint.scheme() == "https" && endpoint.port().is_none())?;
    BROWSERS.iter().position(|name| if name.starts_with('.') { host.ends_with(name) } else { host == *name })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_browsers_services_and_the_origins_given_are_accepted() {
        let hosts = Hosts::new(vec!["http://127.0.0.1:9000".parse().unwrap()]);
        let service = |endpoint: &str| hosts.service_of(&endpoint.parse().unwrap());
        let accepted = [
            "https://FCM.googleapis.com:443/fcm/send/a",
            "https://updates.push.services.mozilla.com/wpush/v2/a",
            "https://web.push.apple.com/a",
            "https://wns2-par02p.notify.windows.com/w/?token=a",
            "http://127.0.0.1:9000/a",
        ];
        assert_eq!(accepted.map(service), [0, 1, 2, 3, 4].map(Some));
        for refused in [
            "http://fcm.googleapis.com/a",
            "https://fcm.googleapis.com:8443/a",
            "https://storage.googleapis.com/a",
            "https://fcm.googleapis.com.example.com/a",
            "https://fcm.googleapis.com@example.com/a",
            "https://name:password@fcm.googleapis.com/a",
            "https://example.com/web.push.apple.com",
            "https://notpush.apple.com/a",
            "https://127.0.0.1:9000/a",
            "http://127.0.0.1:9001/a",
            "blob:http://127.0.0.1:9000/a",
        ] {
            assert_eq!(service(refused), None, "{refused}");
        }
    }
}
