//! Tokens and roles.

use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use nearhand::auth::Role;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Reply, SECRET, Stack, token, until};

/// A token as a company's own login service would mint it.
fn minted(algorithm: Algorithm, secret: &str, claims: &Value) -> String {
    jsonwebtoken::encode(&Header::new(algorithm), claims, &EncodingKey::from_secret(secret.as_bytes()).unwrap())
        .unwrap()
}

#[tokio::test]
async fn every_route_but_the_public_ones_needs_a_token() {
    let (_stack, api) = Stack::with_service().await;
    let anonymous = api.with_token("");
    let spec = anonymous.get("/openapi.json").await.ok();
    for (path, operations) in spec["paths"].as_object().unwrap() {
        for method in operations.as_object().unwrap().keys() {
            let request = anonymous.request(method.to_uppercase().parse().unwrap(), &path.replace(['{', '}'], ""));
            assert_eq!(
                Reply::to(request).await.status,
                if path.starts_with("/health/") { 200 } else { 401 },
                "{method} {path}"
            );
        }
    }
    assert!(anonymous.get("/docs").await.ok().as_str().unwrap().contains("swagger-ui"));
    assert_eq!(anonymous.get("/nowhere").await.is(404)["code"], "not_found");
    assert_eq!(anonymous.delete("/metrics").await.is(405)["code"], "method_not_allowed");
}

#[tokio::test]
async fn only_a_current_hs256_token_under_the_secret_is_accepted() {
    let (_stack, api) = Stack::with_service().await;
    let now = Timestamp::now().as_second();
    let good = json!({"role": "rider", "fleet": "default", "sub": 7, "iat": now, "exp": now + 600, "aud": "nearhand"});
    let with = |claim: &str, value: Value| {
        let mut claims = good.clone();
        claims[claim] = value;
        minted(Algorithm::HS256, SECRET, &claims)
    };
    let valid = minted(Algorithm::HS256, SECRET, &good);
    api.with_token(&valid).ping("7", 1.0, 1.0).await.ok();
    for bad in [
        minted(Algorithm::HS256, "another secret of thirty-two bytes", &good),
        minted(Algorithm::HS512, SECRET, &good),
        format!("eyJhbGciOiJub25lIn0.{}.", valid.split('.').nth(1).unwrap()),
        with("exp", json!(now - 1)),
        with("exp", json!(null)),
        with("nbf", json!(now + 300)),
        with("sub", json!(null)),
        with("role", json!("root")),
    ] {
        api.with_token(bad).ping("7", 1.0, 1.0).await.is(401);
    }
}

#[tokio::test]
async fn each_role_reaches_what_it_should_and_no_more() {
    let (_stack, api) = Stack::with_service().await;
    api.put("/v1/fleets/other", json!({})).await.ok();
    let callers = [
        token(Role::Dispatcher, None, None),
        token(Role::Dispatcher, Some("default"), None),
        token(Role::Rider, Some("default"), Some("ann")),
        token(Role::Monitor, None, None),
    ];
    let fix = json!({"lat": 1, "lon": 1});
    // For any dispatcher, one confined to the default fleet, the rider ann, and a monitor.
    for (method, path, body, expected) in [
        (Method::POST, "riders/ann/location", &fix, [200, 200, 200, 403]),
        (Method::POST, "riders/bob/location", &fix, [200, 200, 403, 403]),
        (Method::POST, "/v1/fleets/other/riders/ann/location", &fix, [200, 403, 403, 403]),
        (Method::POST, "locations", &json!({"locations": []}), [200, 200, 403, 403]),
        (Method::GET, "riders/ann", &json!({}), [200, 200, 200, 403]),
        (Method::GET, "riders/bob", &json!({}), [200, 200, 403, 403]),
        (Method::PATCH, "riders/ann", &json!({"status": "unavailable"}), [200, 200, 200, 403]),
        (Method::PATCH, "riders/ann", &json!({"tags": ["vip"]}), [200, 200, 403, 403]),
        (Method::POST, "riders/ann/tokens", &json!({}), [200, 200, 403, 403]),
        (Method::GET, "nearest?lat=1&lon=1", &json!({}), [200, 200, 403, 403]),
        (Method::GET, "nearest?lat=1&lon=1&also=other", &json!({}), [200, 403, 403, 403]),
        (Method::GET, "/v1/fleets/unknown", &json!({}), [404, 403, 403, 403]),
        (Method::PUT, "/v1/fleets/default", &json!({}), [403; 4]),
        (Method::GET, "/metrics", &json!({}), [403, 403, 403, 200]),
    ] {
        for (token, status) in callers.iter().zip(expected) {
            let request = api.with_token(token).request(method.clone(), path).json(body);
            assert_eq!(Reply::to(request).await.status, status, "{method} {path}");
        }
    }
    assert_eq!(api.with_token(&callers[1]).get("/v1/fleets").await.each("fleets", "id"), ["default"]);
}

#[tokio::test]
async fn a_revocation_holds_everywhere_closes_streams_and_survives_redis() {
    let stack = Stack::new().await;
    let (first, second) = tokio::join!(stack.serve(), stack.serve());
    let issue = async || first.post("riders/ann/tokens", json!({})).await.ok()["token"].as_str().unwrap().to_owned();
    let lost = issue().await;
    let mut stream = second.with_token(&lost).events("events", "").await;

    first.delete("riders/ann/tokens").await.is(204);
    let replacement = issue().await;
    first.with_token(&lost).ping("ann", 1.0, 1.0).await.is(401);
    assert_eq!(stream.next().await, None);
    stack.redis.empty();
    let third = stack.serve().await;
    for instance in [&first, &second, &third] {
        instance.with_token(&lost).ping("ann", 1.0, 1.0).await.is(401);
        instance.with_token(&replacement).ping("ann", 1.0, 1.0).await.ok();
    }

    third.delete("riders/ann").await.is(204);
    until("deletion has revoked it", async || first.with_token(&replacement).get("riders/ann").await.status == 401)
        .await;
}

#[tokio::test]
async fn positions_and_tokens_reach_neither_logs_nor_metrics() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--log-level", "trace", "--log-format", "json"]).await;
    api.ping("ann", 48.137_154, 11.576_124).await.ok();
    api.ping("ann", 148.137_154, 11.576_124).await.is(422);
    let request = api.request(Method::GET, "nearest?lat=48.137154&lon=11.576124").header("x-request-id", "mine");
    assert_eq!(Reply::to(request).await.header("x-request-id"), "mine");
    api.get(&format!("/v1/track/osmand?token={}&lat=48.137154&lon=11.576124", api.token)).await;
    api.get("/48.137154/11.576124").await.is(404);

    let (log, metrics) = (api.log(), api.get("/metrics").await.ok().to_string());
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
    for text in [log, metrics] {
        assert!(text.contains("/v1/fleets/{fleet}/nearest"));
        assert!(["48.137154", "11.576124", &api.token].iter().all(|secret| !text.contains(secret)), "{text}");
    }
}
