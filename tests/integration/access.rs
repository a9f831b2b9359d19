//! Tokens: which are accepted, and revoking them.

use std::{sync::Arc, time::Instant};

use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use nearhand::{
    auth::{Claims, InvalidToken, Revocations, Role, Secret, Signer, Subject},
    store::RedisClock,
};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Reply, SECRET, Stack, nearhand, until};

/// A token as a company's own login service would mint it.
fn minted(algorithm: Algorithm, secret: &str, claims: &Value) -> String {
    jsonwebtoken::encode(&Header::new(algorithm), claims, &EncodingKey::from_secret(secret.as_bytes()).unwrap())
        .unwrap()
}

#[tokio::test]
async fn the_documentation_and_unknown_routes_need_no_token() {
    let (_stack, api) = Stack::with_service().await;
    let anonymous = api.with_token("");
    assert!(anonymous.get("/openapi.json").await.ok()["paths"].is_object());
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
async fn an_audience_must_be_ours_and_an_issuers_clock_may_be_a_little_ahead() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--audience", "dispatch"]).await;
    let now = Timestamp::now().as_second();
    for (claim, value, status) in [
        ("aud", json!("dispatch"), 200),
        ("aud", json!(["billing", "dispatch"]), 200),
        ("aud", json!("nearhand"), 401),
        ("aud", json!([]), 401),
        ("nbf", json!(now + 30), 200),
        ("iat", json!(now + 30), 200),
        ("iat", json!(now + 3000), 401),
    ] {
        let claims = json!({"role": "dispatcher", "exp": now + 6000, claim: value});
        let reply = api.with_token(minted(Algorithm::HS256, SECRET, &claims)).get("/v1/fleets").await;
        assert_eq!(reply.status, status, "{claims}");
    }
}

#[tokio::test]
async fn a_token_minted_just_after_a_revocation_works_and_none_from_before() {
    let (_stack, api) = Stack::with_service().await;
    for (rider, clock_ahead_ms) in [("ann", 0), ("bob", 20_500)] {
        let log_in = || {
            let now = (Timestamp::now().as_millisecond() + clock_ahead_ms) / 1000;
            let claims = json!({"role": "rider", "fleet": "default", "sub": rider, "iat": now, "exp": now + 600});
            api.with_token(minted(Algorithm::HS256, SECRET, &claims))
        };
        let before = log_in();
        before.ping(rider, 1.0, 1.0).await.ok();
        api.delete(&format!("riders/{rider}/tokens")).await.is(204);
        log_in().ping(rider, 1.0, 1.0).await.ok();
        before.ping(rider, 1.0, 1.0).await.is(401);
    }
}

#[tokio::test]
async fn tokens_are_issued_revoked_and_expired_by_the_shared_clock_and_not_the_hosts() {
    let stack = Stack::new().await;
    let clock = Arc::new(RedisClock::default());
    clock.observe(Instant::now(), (Timestamp::now() + SignedDuration::from_hours(5)).as_microsecond());
    let revocations = Revocations::new(stack.connect().await, clock);
    let signer = Signer::new(&Secret::generate(), None).unwrap();
    let issued_at = |at| {
        let claims = Claims::new(Role::Admin, None, None, at, SignedDuration::from_hours(1)).named("kim");
        signer.verify(&signer.sign(&claims)).unwrap()
    };
    assert!(matches!(revocations.admit(&issued_at(Timestamp::now())), Err(InvalidToken::Expired)));

    let kim = Subject::staff("kim");
    let token = issued_at(revocations.issue_time(&kim).await.unwrap());
    revocations.admit(&token).unwrap();
    revocations.revoke(&kim).await.unwrap();
    assert!(matches!(revocations.admit(&token), Err(InvalidToken::Revoked)));
}

#[tokio::test]
async fn one_of_the_staff_is_revoked_by_name_whatever_the_name() {
    let stack = Stack::new().await;
    let (first, second) = tokio::join!(stack.serve(), stack.serve());
    let from_a_later_release = "INSERT INTO revocations VALUES ('@link', 'a,b', 1, 1);
                                UPDATE counters SET value = 1 WHERE name = 'revocations'";
    stack.execute(from_a_later_release).await;
    let named = async |name: &str| {
        let (_, token) = first.run(&["token", "--role", "dispatcher", "--name", name]).await;
        second.with_token(token.trim())
    };
    let awkward = format!("CN=Kim, O=배달/{}", "x".repeat(3000));
    let (leaver, colleague) = (named(&awkward).await, named("ann").await);
    let mut stream = leaver.events("events", "").await;

    let in_path = url::form_urlencoded::byte_serialize(awkward.as_bytes()).collect::<String>().replace('+', "%20");
    first.delete(&format!("/v1/staff/{in_path}/tokens")).await.is(204);
    assert_eq!(stream.next().await, None);
    leaver.get("summary").await.is(401);
    named(&awkward).await.get("summary").await.ok();

    // A rider and one of the staff may share a name.
    first.delete("riders/ann/tokens").await.is(204);
    colleague.get("summary").await.ok();
}

#[tokio::test]
async fn a_staff_token_that_is_given_no_name_says_its_own_and_is_revoked_alone() {
    let (_stack, api) = Stack::with_service().await;
    let mint = || {
        let output = nearhand(&["token", "--role", "dispatcher"]).output().unwrap();
        let [token, note] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (api.with_token(token.trim()), note)
    };
    let ((lost, note), (kept, _)) = (mint(), mint());
    lost.get("summary").await.ok();
    api.delete(note.split_once("DELETE ").unwrap().1.trim()).await.is(204);
    lost.get("summary").await.is(401);
    kept.get("summary").await.ok();
}

#[test]
fn the_token_command_makes_no_secret_of_its_own() {
    let directory = tempfile::tempdir().unwrap();
    let mut command = nearhand(&["token", "--role", "admin"]);
    let output = command.env_remove("NEARHAND_SECRET").current_dir(&directory).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8(output.stderr).unwrap().contains("there is no secret in"));
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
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
