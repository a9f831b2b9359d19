use jiff::{SignedDuration, Timestamp};
use nearhand::auth::Role;
use reqwest::Method;
use serde_json::{Value, json};

use super::{DOOR_M, act, customer, give_ann, north, pay, ride, start, steps, take_to_the_door, to_review};
use crate::harness::{Reply, jpeg, pause_ms, png, token, until};

fn other_than(code: &Value, by: u16) -> String {
    format!("{:04}", (code.as_str().unwrap().parse::<u16>().unwrap() + by) % 10_000)
}

#[tokio::test]
async fn the_code_is_shown_to_the_customer_and_to_no_rider_and_completes_the_order() {
    let (_stack, api, ann) = start().await;
    api.configure(json!({"proof_required": ["code"]})).await;
    let mut events = ann.events("events", "0-0").await;
    let code = take_to_the_door(&api, json!({})).await["code"].clone();
    assert_eq!(customer(&api, "1").await.get("/v1/follow").await.ok()["code"], code);

    let missing = act(&ann, "1/complete", json!({})).await.is(422);
    assert_eq!([&missing["code"], &missing["errors"][0]["field"]], ["proof_missing", "code"]);
    let wrong = act(&ann, "1/complete", json!({"code": other_than(&code, 1)})).await.is(422);
    assert!(wrong["code"] == "wrong_code" && wrong["detail"].as_str().unwrap().ends_with("left: 4"), "{wrong}");
    let ping = ride(&ann, "ann", DOOR_M).await;
    assert_eq!(ping["dispatch"]["code_tries_left"], 4);
    let mut seen = vec![wrong, ping, ann.get("dispatches/1").await.ok(), ann.get("riders/ann").await.ok()];

    let done = act(&ann, "1/complete", json!({"code": code, "note": "At the side door"})).await.ok();
    assert_eq!(done["state"], "completed");
    seen.push(done);
    while seen.last().unwrap()["type"] != "dispatch.completed" {
        seen.push(events.next().await.unwrap());
    }
    assert!(!json!(seen).to_string().contains(&code.to_string()));
    let proof =
        json!({"distance_m": 0.0, "code": true, "note": "At the side door", "photo": false, "signature": false});
    assert_eq!(api.get("dispatches/1").await.ok()["proof"], proof);
    assert!(to_review(&api).await.is_empty());
}

#[tokio::test]
async fn after_five_wrong_codes_only_staff_can_complete_and_need_a_reason_to_do_without() {
    let (_stack, api, ann) = start().await;
    let code = take_to_the_door(&api, json!({"proof_required": ["code"]})).await["code"].clone();
    let guess = async |by| ann.post("dispatches/1/complete", json!({"code": other_than(&code, by)})).await.is(422);
    futures_util::future::join_all((1..30).map(guess)).await;
    assert_eq!(act(&ann, "1/complete", json!({"code": code, "reason": "Honest"})).await.is(422)["code"], "wrong_code");
    assert_eq!(api.get("dispatches/1").await.ok()["attention"], json!(["code_locked"]));
    assert_eq!(act(&api, "1/complete", json!({})).await.is(422)["code"], "proof_missing");
    assert_eq!(act(&api, "1/complete", json!({"reason": "Rang the customer"})).await.ok()["proof"]["code"], false);
}

#[tokio::test]
async fn replacing_a_link_ends_the_old_one_and_its_code() {
    let (_stack, api, ann) = start().await;
    let order = take_to_the_door(&api, json!({"proof_required": ["code"]})).await;
    let stranger = customer(&api, "1").await;
    stranger.get("/v1/follow").await.ok();
    let link = act(&api, "1/link", json!({"replace": true, "if_version": order["version"]})).await.ok();
    let colleague = api.with_token(token(Role::Dispatcher, None, Some("colleague")));
    act(&colleague, "1/link", json!({"replace": true, "if_version": order["version"]})).await.is(409);
    let code = api.with_token(link["token"].as_str().unwrap()).get("/v1/follow").await.ok()["code"].clone();
    until("the old link has ended", async || stranger.get("/v1/follow").await.status == 401).await;
    assert_eq!(steps(&api, "1", "link_replaced").await.len(), 1);
    assert_eq!(customer(&api, "1").await.token, link["token"]);
    act(&ann, "1/complete", json!({"code": order["code"]})).await.is(422);
    act(&ann, "1/complete", json!({"code": code})).await.ok();
}

#[tokio::test]
async fn pictures_are_checked_kept_and_served_so_that_no_browser_runs_them() {
    let (_stack, api, ann) = start().await;
    take_to_the_door(&api, json!({"proof_required": ["signature", "photo"]})).await;
    let (photo, signature) = ("dispatches/1/proof/photo", "dispatches/1/proof/signature");
    let cut_short = |file: Vec<u8>| file[..file.len() - 3].to_vec();
    let svg = b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>".to_vec();
    for not_a_picture in [svg, Vec::new(), cut_short(png(20)), cut_short(jpeg("")), [&png(1)[..8], b"<html>"].concat()]
    {
        ann.put_bytes(photo, not_a_picture).await.refuses("body");
    }
    let mislabelled = ann.request(Method::PUT, photo).header("content-type", "image/jpeg").body(png(1));
    assert!(Reply::to(mislabelled).await.refuses("body").contains("image/png"));
    assert!(ann.put_bytes(photo, png(1024)).await.is(413)["detail"].as_str().unwrap().contains("1 MiB"));
    api.as_rider("bob").put_bytes(photo, png(1)).await.is(403);
    api.get(photo).await.is(404);

    let also_a_page = jpeg("<script>alert(1)</script>");
    for file in [png(1), also_a_page.clone(), also_a_page.clone()] {
        assert_eq!(ann.put_bytes(photo, file).await.ok()["pictures"], json!(["photo"]));
    }
    act(&ann, "1/complete", json!({})).await.refuses("signature");
    ann.put_bytes(signature, png(1020)).await.ok();
    let proof = act(&ann, "1/complete", json!({})).await.ok()["proof"].clone();
    assert!(proof["photo"] == true && proof["signature"] == true);
    ann.put_bytes(photo, png(2)).await.is(409);

    assert_eq!([api.get_bytes(photo).await, api.get_bytes(signature).await], [also_a_page, png(1020)]);
    let served = api.get(photo).await;
    let headers = ["content-type", "x-content-type-options", "content-security-policy"].map(|name| served.header(name));
    assert_eq!(headers, ["image/jpeg", "nosniff", "default-src 'none'; sandbox"]);
    assert_eq!(steps(&api, "1", "picture_added").await.len(), 3);
}

#[tokio::test]
async fn cash_is_summed_for_each_rider_and_what_is_odd_waits_for_review() {
    let (_stack, api, ann) = start().await;
    for (order, due) in [("exact", 1250), ("short", 900), ("far", 100)] {
        assert_eq!(give_ann(&api, order, json!({"cash_due": due})).await["currency"], "EUR");
    }
    api.patch("dispatches/far", json!({"cash_due": 12.5})).await.refuses("cash_due");
    api.patch("dispatches/far", json!({"cash_due": -1})).await.refuses("cash_due");
    ride(&api, "ann", 0.0).await;
    act(&ann, "far/complete", json!({"cash_collected": 100})).await.ok();
    ride(&api, "ann", DOOR_M).await;
    act(&ann, "exact/complete", json!({"cash_collected": 1250})).await.ok();
    act(&ann, "short/complete", json!({"cash_collected": 500})).await.ok();
    assert_eq!(act(&ann, "short/complete", json!({"cash_collected": 900})).await.is(409)["code"], "already_done");

    assert_eq!(pay(&api, "ann").await[2], 1850);
    assert_eq!(api.get("dispatches/short").await.ok()["review"], json!(["cash_differs"]));
    assert_eq!(api.get("dispatches/far").await.ok()["review"], json!(["far_from_door"]));
    assert_eq!(to_review(&api).await, ["short", "far"]);
    act(&api, "short/review", json!({"reason": "Had a voucher"})).await.ok();
    assert_eq!(to_review(&api).await, ["far"]);
    assert_eq!(steps(&api, "short", "reviewed").await[0]["reason"], "Had a voucher");
}

#[tokio::test]
async fn a_delivery_that_was_pressed_with_no_signal_is_judged_by_where_the_rider_was_then() {
    let (_stack, api, ann) = start().await;
    take_to_the_door(&api, json!({})).await;
    let pressed_at = Timestamp::now();
    give_ann(&api, "2", json!({})).await;
    let is_late = async || Timestamp::now().duration_since(pressed_at) > SignedDuration::from_secs(16);
    while !is_late().await {
        pause_ms(200).await;
    }
    ride(&api, "ann", DOOR_M + 400.0).await;
    let by_trail = act(&ann, "1/complete", json!({"at": pressed_at})).await.ok();
    let by_phone = act(&ann, "2/complete", json!({"at": pressed_at, "position": north(DOOR_M + 10.0)})).await.ok();
    assert_eq!([&by_trail["proof"]["distance_m"], &by_phone["proof"]["distance_m"]], [0.0, 10.0]);
    let closed_at: Timestamp = steps(&api, "1", "completed").await[0]["at"].as_str().unwrap().parse().unwrap();
    assert_eq!(closed_at.as_millisecond(), pressed_at.as_millisecond());
    assert!(to_review(&api).await.is_empty());
}
