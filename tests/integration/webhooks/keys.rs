//! Who can sign a destination's events, and who gets to see them on the way.

use standardwebhooks::Webhook;

use super::{Receiver, WEBHOOK_SECRET, accepted, place, try_serve, try_serve_in};
use crate::harness::{Stack, until};

const OWN_SECRET: &str = "whsec_YSBzZWNvbmQga2V5LCBmb3Igb25lIHJlY2VpdmVyISE=";

#[tokio::test]
async fn a_destination_with_its_own_key_is_signed_for_with_no_other() {
    let (stack, shop, tenant) = (Stack::new().await, Receiver::start().await, Receiver::start().await);
    let of_tenant = format!("default={}#key=TENANT", tenant.url);
    let args = ["--webhook", &shop.url, "--webhook", &of_tenant];
    let refusal = try_serve(&stack, WEBHOOK_SECRET, &args).await.unwrap_err();
    assert!(refusal.contains("needs NEARHAND_WEBHOOK_SECRET_TENANT"), "{refusal}");

    let keys = [("NEARHAND_WEBHOOK_SECRET", WEBHOOK_SECRET), ("NEARHAND_WEBHOOK_SECRET_TENANT", OWN_SECRET)];
    let api = try_serve_in(&stack, &keys, &args).await.unwrap();
    place(&api, "dispatches/1").await;
    for (receiver, own, other) in [(&shop, WEBHOOK_SECRET, OWN_SECRET), (&tenant, OWN_SECRET, WEBHOOK_SECRET)] {
        accepted(receiver, 1).await;
        let delivery = receiver.record.lock().accepted[0].clone();
        let verifies = |key| Webhook::new(key).unwrap().verify(&delivery.body, &delivery.headers).is_ok();
        assert!(verifies(own) && !verifies(other));
        assert_eq!(delivery.uri, "/hooks");
    }
    assert!(!api.log().contains("can sign the other's"));

    let sharing = ["--webhook", &shop.url, "--webhook", &format!("default={}", tenant.url)];
    assert!(try_serve(&stack, WEBHOOK_SECRET, &sharing).await.unwrap().log().contains("can sign the other's"));
}

#[tokio::test]
async fn a_webhook_to_loopback_goes_through_no_proxy() {
    let (stack, receiver, proxy) = (Stack::new().await, Receiver::start().await, Receiver::start().await);
    let proxy_url = proxy.url.trim_end_matches("/hooks");
    let environment = [
        ("NEARHAND_WEBHOOK_SECRET", WEBHOOK_SECRET),
        ("HTTP_PROXY", proxy_url),
        ("http_proxy", proxy_url),
        ("NO_PROXY", ""),
        ("no_proxy", ""),
    ];
    let by_name = receiver.url.replace("127.0.0.1", "localhost");
    let api = try_serve_in(&stack, &environment, &["--webhook", &receiver.url, "--webhook", &by_name]).await.unwrap();
    place(&api, "dispatches/1").await;
    let count = |receiver: &Receiver| receiver.record.lock().accepted.len();
    until("both are sent", async || count(&receiver) + count(&proxy) >= 2).await;
    assert_eq!(count(&proxy), 0);
}
