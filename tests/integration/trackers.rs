//! Stock tracker apps, each sending what it really sends.

use jiff::{SignedDuration, Timestamp};
use nearhand::auth::{Claims, Role, Secret, Signer};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Api, Reply, SECRET, Service, Stack, nearhand, until};

const FORM: &str = "application/x-www-form-urlencoded";
const JSON: &str = "application/json";

/// `@` in the path stands for Ann's token.
async fn send(api: &Api, method: Method, path: &str, kind: &str, body: impl ToString) -> Reply {
    let path = format!("/v1/track/{}", path.replace('@', &api.as_rider("ann").token));
    Reply::to(api.with_token("").request(method, &path).header("Content-Type", kind).body(body.to_string())).await
}

/// Latitude, accuracy, speed to a centimetre, and heading.
async fn ann(api: &Api) -> Value {
    let ann = api.get("riders/ann").await.ok();
    let speed = ann["speed_mps"].as_f64().map(|speed| (speed * 100.0).round() / 100.0);
    json!([ann["lat"], ann["accuracy_m"], speed, ann["heading_deg"]])
}

fn location(lat: f64, at: impl serde::Serialize) -> Value {
    json!({"timestamp": at, "is_moving": true, "coords": {"latitude": lat, "longitude": 2, "accuracy": 4, "speed": -1, "heading": -1}})
}

async fn service() -> (Stack, Service) {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    (stack, api)
}

#[tokio::test]
async fn each_osmand_dialect_comes_out_in_the_right_units() {
    let (_stack, api) = service().await;
    let at = |step: i64| Timestamp::now() - SignedDuration::from_secs(100 - 10 * step);
    let old_traccar = format!(
        "osmand?token=@&id=1&timestamp={}&lat=1.1&lon=2&speed=10&bearing=90&accuracy=0&batt=80",
        at(0).as_second()
    );
    send(&api, Method::POST, &old_traccar, FORM, "").await.ok();
    assert_eq!(ann(&api).await, json!([1.1, null, 5.14, 90.0]));

    send(&api, Method::POST, "osmand?token=@", JSON, json!({"device_id": "1", "location": location(1.2, at(1))}))
        .await
        .ok();
    assert_eq!(ann(&api).await, json!([1.2, 4.0, null, null]));

    let traccar_10 = format!("id=1&lat=1.3&lon=2&timestamp={}&accuracy=7.5&speed=2", at(2).as_second());
    send(&api, Method::POST, "osmand?token=@", FORM, traccar_10).await.ok();
    assert_eq!(ann(&api).await, json!([1.3, 7.5, 1.03, null]));

    let (_, template) = api.run(&["token", "--role", "rider", "--rider", "ann", "--app", "osmand"]).await;
    let blanks = ["1.4", "2", &at(3).as_millisecond().to_string(), "12", "30", "10", "45"];
    let url = blanks.iter().enumerate().fold(template.trim().replace(&api.url, ""), |url, (number, value)| {
        url.replace(&format!("{{{number}}}"), value)
    });
    api.with_token("").get(&url).await.ok();
    assert_eq!(ann(&api).await, json!([1.4, 12.0, 10.0, 45.0]));

    let in_seoul = |step| at(step).display_with_offset(jiff::tz::offset(9)).to_string();
    for (lat, time) in [(1.5, at(4).strftime("%Y-%m-%d%%20%H:%M:%S").to_string()), (1.6, in_seoul(5))] {
        send(&api, Method::GET, &format!("osmand?id=@&location={lat},2&heading=5&timestamp={time}"), FORM, "")
            .await
            .ok();
        assert_eq!(ann(&api).await, json!([lat, null, null, 5.0]));
        assert!(api.get("riders/ann").await.ok()["age_ms"].as_u64() >= Some(50_000));
    }
}

#[tokio::test]
async fn owntracks_logs_in_with_basic_and_always_gets_an_empty_array() {
    let (_stack, api) = service().await;
    let fix = json!({"_type": "location", "lat": 1.5, "lon": 2, "tst": Timestamp::now().as_second(), "vel": 36, "cog": 270, "acc": 9});
    let waypoint = json!({"_type": "waypoint", "lat": 5, "lon": 5});
    for body in [fix.to_string(), waypoint.to_string(), String::new(), "{".into()] {
        let request = api.with_token("").request(Method::POST, "/v1/track/owntracks");
        assert_eq!(
            Reply::to(request.basic_auth("ann", Some(api.as_rider("ann").token)).body(body)).await.ok(),
            json!([])
        );
    }
    assert_eq!(ann(&api).await, json!([1.5, 9.0, 10.0, 270.0]));
    assert_eq!(api.metric("nearhand_fixes_total{outcome=\"ignored\"}").await, 2.0);

    let seen = api.get("riders/ann").await.ok()["last_seen_at"].take();
    let ping = json!({"_type": "location", "t": "p", "lat": 7, "lon": 7, "tst": 1_700_000_000, "created_at": Timestamp::now().as_second()});
    api.configure(json!({"stale_after_s": 60})).await;
    send(&api, Method::POST, "owntracks?token=@", JSON, ping).await.ok();
    let after = api.get("riders/ann").await.ok();
    assert!(after["lat"] == 1.5 && after["last_seen_at"] != seen, "{after}");
}

#[tokio::test]
async fn a_days_backlog_in_any_order_leaves_the_newest_fix() {
    let (_stack, api) = service().await;
    let now = Timestamp::now();
    let age_of = |number: i64| number * 7_919 % 17_280;
    let backlog = (1..=17_280)
        .map(|number| location(1.0 + age_of(number) as f64 * 1e-5, now.as_millisecond() - age_of(number) * 5000));
    let mut backlog: Vec<_> = backlog.collect();
    backlog.rotate_left(5_000);
    backlog.push(json!({"coords": {"latitude": "NaN", "longitude": 2}}));
    let receipt =
        send(&api, Method::POST, "background-geolocation?token=@", JSON, json!({"location": backlog})).await.ok();
    assert_eq!((&receipt["received"], &ann(&api).await[0]), (&json!(17_281), &json!(1.0)));
}

#[tokio::test]
async fn an_unusable_fix_is_acknowledged_and_explained_and_a_bad_token_is_not() {
    let (_stack, api) = service().await;
    for (fields, reason) in [
        ("lat=0&lon=0", "exactly 0"),
        ("lat=95&lon=2", "lat must be between"),
        ("lat={0}&lon={1}", "lat is not a number"),
        ("lat=1", "lon is missing"),
        ("y=1&x=2", "no lat and lon"),
        ("id=1&y=1&x=2", "while the rider was offline"),
        (r#"{"where": "here"}"#, "expected lat="),
        (r#"{"from": {"lat": 1, "lon": 2}, "to": {"lat": 3, "lon": 4}}"#, "expected lat="),
        (r#"{"_type": "encrypted", "data": "AAAA"}"#, "encryption key"),
        ("lat=1&lon=2&valid=false", "not valid"),
        ("lat=1&lon=2&timestamp=noon", "timestamp is not a time"),
        ("lat=1&lon=2&timestamp=1500000000", "phone's clock"),
        ("lat=1&lon=2&accuracy=2000", "max_accuracy_m"),
    ] {
        send(&api, Method::POST, "osmand?token=@", FORM, fields).await.ok();
        let ann = api.get("riders/ann").await.ok();
        assert!(ann["online"] == false && ann["last_refusal"]["reason"].as_str().unwrap().contains(reason), "{ann}");
    }
    assert_eq!(
        send(&api, Method::POST, "osmand?token=@", FORM, "id=1&notificationToken=x").await.ok()["outcome"],
        "ignored"
    );
    send(&api, Method::GET, "osmand?token=@x&lat=1&lon=2", FORM, "").await.is(401);
    send(&api, Method::GET, &format!("osmand?token={}&lat=1&lon=2", api.token), FORM, "").await.is(403);
}

#[tokio::test]
async fn heartbeats_and_coarse_fixes_keep_a_rider_alive_in_place_until_its_fix_is_too_old() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 3, "max_fix_age_s": 6})).await;
    send(&api, Method::POST, "osmand?token=@", FORM, "lat=1&lon=2").await.ok();
    let mut oldest_ms = 0;
    until("she goes offline all the same", async || {
        for fields in ["id=1", "lat=5&lon=5&accuracy=3000"] {
            send(&api, Method::POST, "osmand?token=@", FORM, fields).await.ok();
        }
        let ann = api.get("riders/ann").await.ok();
        oldest_ms = ann["age_ms"].as_u64().unwrap_or(oldest_ms);
        assert!(ann["online"] == false || ann["lat"] == 1.0);
        ann["online"] == false
    })
    .await;
    assert!((3_001..=6_001).contains(&oldest_ms), "{oldest_ms}");
}

#[tokio::test]
async fn a_token_in_a_url_reaches_no_log() {
    let stack = Stack::new().await;
    let service = stack.serve_with(&["--log-level", "trace"]).await;
    for path in ["osmand?token=@&lat=12.3456&lon=2", "osmand?token=@x", "nowhere?token=@"] {
        send(&service, Method::GET, path, FORM, "").await;
    }
    let log = service.log();
    assert!(log.contains("/v1/track/osmand") && !log.contains("eyJ") && !log.contains("12.3456"), "{log}");
}

#[tokio::test]
async fn a_message_of_another_shape_is_applied_where_it_is_plain() {
    let (_stack, api) = service().await;
    let rolled_over = Timestamp::now().as_second() - 1024 * 7 * 86_400;
    for (route, body, lat) in [
        ("osmand", format!("lat=1.1&lon=2&timestamp={rolled_over}"), 1.1),
        ("osmand", "lat=1,2&lon=2,5".into(), 1.2),
        ("osmand", "location=1,3,2,5".into(), 1.3),
        ("osmand", json!({"id": "1", "lat": 1.4, "lon": 2}).to_string(), 1.4),
        ("background-geolocation", json!({"location": {"lat": 1.5, "lng": 2}}).to_string(), 1.5),
        ("background-geolocation", json!({"data": [location(1.6, ())], "params": {"a": 1}}).to_string(), 1.6),
        ("background-geolocation", json!({"_type": "location", "lat": 1.7, "lon": 2}).to_string(), 1.7),
        ("owntracks", json!({"lat": 1.8, "lon": 2, "mock": true}).to_string(), 1.8),
    ] {
        send(&api, Method::POST, &format!("{route}?token=@"), JSON, &body).await.ok();
        assert_eq!(ann(&api).await[0], lat, "{body}");
    }
    let ann = api.get("riders/ann").await.ok();
    assert!(ann["mock"] == true && ann["last_refusal"].is_null(), "{ann}");
}

#[tokio::test]
async fn a_parked_owntracks_comes_online_while_its_fix_is_within_max_fix_age() {
    let (_stack, api) = Stack::with_service().await;
    let parked_for = async |seconds: i64| {
        let now = Timestamp::now().as_second();
        let fix = json!({"_type": "location", "lat": 1, "lon": 2, "tst": now - seconds, "created_at": now});
        send(&api, Method::POST, "owntracks?token=@", JSON, fix).await.ok();
        api.get("riders/ann").await.ok()
    };
    let ann = parked_for(1000).await;
    assert!(ann["online"] == false && ann["last_refusal"]["reason"].as_str().unwrap().contains("900 s"), "{ann}");
    let ann = parked_for(200).await;
    assert!(ann["online"] == true && ann["age_ms"].as_u64() >= Some(200_000), "{ann}");
}

#[tokio::test]
async fn a_refused_token_shows_on_its_rider_unless_the_rider_was_deleted() {
    let (_stack, api) = service().await;
    let track = async |token: &str| {
        api.with_token("").get(&format!("/v1/track/osmand?token={token}&lat=1&lon=2")).await.is(401);
    };
    let reason = async || api.get("riders/ann").await.ok()["last_refusal"]["reason"].take();
    let (yesterday, hour) = (Timestamp::now() - SignedDuration::from_hours(24), SignedDuration::from_hours(1));
    let expired = Claims::new(Role::Rider, "default".parse().ok(), "ann".parse().ok(), yesterday, hour);
    track(&Signer::new(&Secret::new(SECRET.into()).unwrap(), None).unwrap().sign(&expired)).await;
    assert_eq!(reason().await, "the token has expired");

    let (ann, bob) = (api.as_rider("ann"), api.as_rider("bob"));
    bob.ping("bob", 1.0, 1.0).await.ok();
    let (revoked, deleted) = tokio::join!(api.delete("riders/ann/tokens"), api.delete("riders/bob"));
    assert_eq!((revoked.status, deleted.status), (204, 204));
    track(&ann.token).await;
    assert_eq!(reason().await, "the token has been revoked");
    track(&bob.token).await;
    api.get("riders/bob").await.is(404);
}

#[test]
fn traccar_gets_a_qr_code_and_scripts_get_the_address_alone() {
    let args = ["token", "--role", "rider", "--rider", "ann", "--app", "traccar", "--url", "https://example.com/x/"];
    let output = nearhand(&args).output().unwrap();
    let (address, shown) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(address.starts_with("https://example.com/x/v1/track/osmand?token=eyJ") && address.lines().count() == 1);

    let link: url::Url = shown.lines().find(|line| line.starts_with("org.traccar.client:")).unwrap().parse().unwrap();
    let settings: Vec<_> = link.query_pairs().map(|(name, value)| format!("{name} {value}")).collect();
    assert_eq!(
        settings,
        [&format!("url {}", address.trim()), "accuracy highest", "interval 15", "stop_detection false"]
    );
    let code = qrcode::QrCode::with_error_correction_level(link.as_str(), qrcode::EcLevel::L).unwrap();
    let picture = code.render::<qrcode::render::unicode::Dense1x2>().build();
    assert!(picture.lines().all(|line| shown.contains(line)));
}
