//! A restaurant serves itself, and learns nothing of other restaurants' orders or of riders.

use serde_json::{Value, json};

use crate::harness::{Api, Stack, nearhand, within_a_second};

const RIDER: &str = "rider-7731";

fn order() -> Value {
    json!({"dropoff": {"lat": 1.01, "lon": 1.0}, "details": {"phone": "555 0100"}, "proof_required": ["code"]})
}

fn order_with(field: &str, value: Value) -> Value {
    let mut order = order();
    order[field] = value;
    order
}

/// The tokens of `tacos` and `noodles`, which stand side by side.
async fn two_restaurants(api: &Api) -> (Api, Api) {
    api.configure(json!({"offer_ttl_s": 600, "stale_after_s": 600, "currency": "EUR"})).await;
    for id in ["tacos", "noodles"] {
        api.put(&format!("/v1/restaurants/{id}"), json!({"name": id, "lat": 1.0, "lon": 1.0})).await.ok();
    }
    (api.as_restaurant("tacos"), api.as_restaurant("noodles"))
}

async fn rider_nearby(api: &Api) -> Api {
    api.ping(RIDER, 1.003_456, 1.0).await.ok();
    api.patch(&format!("riders/{RIDER}"), json!({"name": "Ann", "phone": "555 0199"})).await.ok();
    api.as_rider(RIDER)
}

#[track_caller]
fn assert_tells_nothing_of_riders(shown: &Value) {
    let text = shown.to_string();
    for secret in [RIDER, "555 0199", "1.0034", "handover", "passed", "waiting", "shortage", "offer_id"] {
        assert!(!text.contains(secret), "{secret} is in {text}");
    }
    for pointer in ["/distance_m", "/ridden_m", "/failure/distance_m", "/failure/reason", "/proof/distance_m"] {
        assert!(shown.pointer(pointer).is_none_or(Value::is_null), "{pointer} is in {text}");
    }
}

#[tokio::test]
async fn a_restaurant_sees_its_order_through_and_learns_only_its_riders_name() {
    let (_stack, api) = Stack::with_service().await;
    let (tacos, _) = two_restaurants(&api).await;
    let ann = rider_nearby(&api).await;
    let read = async || {
        let shown = tacos.get("dispatches/1").await.ok();
        assert_tells_nothing_of_riders(&shown);
        assert_tells_nothing_of_riders(&tacos.get("dispatches").await.ok()["dispatches"][0]);
        shown
    };

    assert_eq!(tacos.get("terms").await.ok()["currency"], "EUR");
    assert_eq!(tacos.post("quote", order()).await.ok()["deliverable"], true);
    let placed = tacos.put("dispatches/1", order()).await.is(201);
    assert_eq!(placed["restaurant_id"], "tacos");
    assert_eq!(placed["code"], api.dispatch_in("1", "offered").await["code"]);
    tacos.put("dispatches/1", order()).await.ok();
    assert_eq!(read().await["rider_name"], Value::Null);

    ann.post("dispatches/1/accept", json!({})).await.ok();
    let assigned = read().await;
    assert_eq!((&assigned["rider_name"], &assigned["details"]), (&json!("Ann"), &order()["details"]));
    assert!(assigned["pickup_eta"].is_string());
    assert_eq!(tacos.patch("dispatches/1", json!({"cash_due": 950})).await.ok()["currency"], "EUR");
    assert_eq!(tacos.post("dispatches/1/ready", json!({})).await.ok()["food_ready"], true);
    let link = tacos.post("dispatches/1/link", json!({})).await.ok();
    assert_eq!(link, api.post("dispatches/1/link", json!({})).await.ok());

    ann.post("dispatches/1/pickup", json!({})).await.ok();
    assert_eq!(tacos.post("dispatches/1/cancel", json!({})).await.is(409)["code"], "wrong_state");
    ann.post("dispatches/1/fail", json!({"cause": "nobody_there", "reason": "Rang twice"})).await.ok();
    assert_eq!(read().await["failure"]["cause"], "nobody_there");

    // While it waits for a handover it is searching again, and the place of that is where a rider is.
    api.post("dispatches/1/reassign", json!({"rider_id": RIDER})).await.ok();
    assert_eq!(read().await["state"], "searching");
    tacos.post("dispatches/1/cancel", json!({})).await.is(409);
    api.post("dispatches/1/reassign", json!({"rider_id": RIDER, "remake": true})).await.ok();
    let to_remake = read().await;
    assert_eq!((&to_remake["remake"], &to_remake["food_ready"]), (&json!(true), &Value::Null));
    tacos.post("dispatches/1/cancel", json!({})).await.ok();
    let steps = api.get("dispatches/1/timeline").await.ok();
    assert_eq!(steps["steps"][0]["actor"], json!({"role": "restaurant", "name": "tacos"}));
}

#[tokio::test]
async fn any_other_order_is_answered_as_one_that_does_not_exist() {
    let (_stack, api) = Stack::with_service().await;
    let (tacos, noodles) = two_restaurants(&api).await;
    let answers = async || {
        let mut replies = vec![
            tacos.get("dispatches/1").await,
            tacos.patch("dispatches/1", json!({"cash_due": 1, "if_version": 99})).await,
            tacos.patch("dispatches/1", json!({"dropoff": {"lat": 1.02, "lon": 1.0}})).await,
            tacos.post("dispatches/1/link", json!({"replace": true})).await,
        ];
        for action in ["ready", "cancel", "link"] {
            replies.push(tacos.post(&format!("dispatches/1/{action}"), json!({})).await);
        }
        replies.into_iter().map(|reply| reply.is(404)).collect::<Vec<_>>()
    };
    let while_absent = answers().await;

    for (placer, body) in [(&noodles, order()), (&api, order_with("pickup", json!({"lat": 1.0, "lon": 1.0})))] {
        placer.put("dispatches/1", body).await.is(201);
        assert_eq!(answers().await, while_absent);
        assert_eq!(tacos.put("dispatches/1", order()).await.is(409)["code"], "order_exists");
        for list in ["dispatches", "dispatches?q=555", "dispatches?q=555&state=open"] {
            assert_eq!(api.get(list).await.each("dispatches", "order_id"), ["1"]);
            assert!(tacos.get(list).await.each("dispatches", "order_id").is_empty());
        }

        // An order that would be refused anyway does not show that its id is taken.
        tacos.patch("/v1/restaurants/tacos", json!({"open": false})).await.ok();
        assert_eq!(tacos.put("dispatches/1", order()).await.is(409)["code"], "restaurant_closed");
        tacos.patch("/v1/restaurants/tacos", json!({"open": true})).await.ok();

        let untouched = placer.post("dispatches/1/cancel", json!({})).await.ok();
        assert_eq!((&untouched["cash_due"], &untouched["food_ready"]), (&Value::Null, &Value::Null));
        api.delete("dispatches/1").await.is(204);
    }
}

#[tokio::test]
async fn a_restaurant_cannot_choose_a_rider_or_search_for_one() {
    let (_stack, api) = Stack::with_service().await;
    let (tacos, _) = two_restaurants(&api).await;
    let elsewhere = json!({"lat": 1.1, "lon": 1.0});
    let for_staff = [("pickup", elsewhere), ("radius_m", json!(50)), ("priority", json!("high"))];
    let only_when_placing =
        [("rider_id", json!("nobody")), ("auto_accept", json!(true)), ("restaurant_id", json!("noodles"))];
    for (field, value) in for_staff.iter().chain(&only_when_placing) {
        tacos.post("quote", order_with(field, value.clone())).await.is(403);
        tacos.put("dispatches/1", order_with(field, value.clone())).await.is(403);
    }
    tacos.put("dispatches/1", order_with("restaurant_id", json!("tacos"))).await.is(201);
    for (field, value) in for_staff.into_iter().chain([("dropoff", Value::Null)]) {
        tacos.patch("dispatches/1", json!({field: value})).await.is(403);
    }
    for query in ["restaurant_id=noodles", "rider_id=ann", "format=csv", "review=true"] {
        tacos.get(&format!("dispatches?{query}")).await.is(403);
    }
    assert_eq!(tacos.get("dispatches?restaurant_id=tacos&state=open").await.each("dispatches", "order_id"), ["1"]);
}

#[tokio::test]
async fn its_stream_has_only_its_own_orders_even_when_an_id_is_used_again() {
    let (_stack, api) = Stack::with_service().await;
    let (tacos, noodles) = two_restaurants(&api).await;
    let mut stream = tacos.events("events", "").await;

    tacos.put("dispatches/1", order()).await.is(201);
    tacos.post("dispatches/1/cancel", json!({})).await.ok();
    assert_eq!(stream.take(2).await, ["dispatch.searching 1", "dispatch.cancelled 1"]);
    api.delete("dispatches/1").await.is(204);
    noodles.put("dispatches/1", order()).await.is(201);
    noodles.post("dispatches/1/cancel", json!({})).await.ok();

    let ann = rider_nearby(&api).await;
    let mut for_ann = order_with("restaurant_id", json!("tacos"));
    for_ann["rider_id"] = RIDER.into();
    api.put("dispatches/2", for_ann).await.is(201);
    for action in ["accept", "arrive", "pickup"] {
        ann.post(&format!("dispatches/2/{action}"), json!({})).await.ok();
    }
    api.post("dispatches/2/reassign", json!({"rider_id": RIDER})).await.ok();
    api.post("dispatches/2/cancel", json!({})).await.ok();

    let mut heard: Vec<Value> = Vec::new();
    while heard.last().is_none_or(|event| event["type"] != "dispatch.cancelled") {
        heard.extend(Some(stream.next().await.unwrap()).filter(|event| event["type"] != "stream.gap"));
    }
    for event in &heard {
        assert_eq!(event["order_id"], "2", "{event}");
        assert_tells_nothing_of_riders(event);
    }
    assert!(heard.iter().any(|event| event["type"] == "dispatch.arrived" && event["stop"] == "pickup"), "{heard:?}");
}

#[tokio::test]
async fn its_tokens_end_when_they_are_revoked_or_it_or_its_fleet_is_deleted() {
    let (stack, first) = Stack::with_service().await;
    let second = stack.serve().await;
    let (_, noodles) = two_restaurants(&first).await;
    let issue = async || {
        let issued = first.post("restaurants/tacos/tokens", json!({})).await.ok();
        let tablet = second.with_token(issued["token"].as_str().unwrap());
        tablet.get("dispatches").await.ok();
        tablet
    };
    let assert_ends = async |tablet: &Api| {
        within_a_second("the token is refused", async || tablet.get("/v1/restaurants/tacos").await.status == 401).await;
    };
    first.post("restaurants/unknown/tokens", json!({})).await.is(404);

    let lost = issue().await;
    let mut stream = lost.events("events", "").await;
    first.delete("restaurants/tacos/tokens").await.is(204);
    assert_ends(&lost).await;
    assert_eq!(stream.next().await, None);
    noodles.get("dispatches").await.ok();
    first.as_rider("tacos").ping("tacos", 1.0, 1.0).await.ok();

    let replacement = issue().await;
    first.delete("/v1/restaurants/tacos").await.is(204);
    first.put("/v1/restaurants/tacos", json!({"name": "Under new owners", "lat": 1.0, "lon": 1.0})).await.ok();
    assert_ends(&replacement).await;

    let new_owners = issue().await;
    first.delete("/v1/fleets/default").await.is(204);
    assert_ends(&new_owners).await;
}

#[tokio::test]
async fn the_token_command_makes_one_for_a_named_restaurant() {
    let (_stack, api) = Stack::with_service().await;
    two_restaurants(&api).await;
    let run = |arguments: &[&str]| nearhand(&[&["token"], arguments].concat()).output().unwrap();

    let made = run(&["--role", "restaurant", "--restaurant", "tacos"]);
    let tablet = api.with_token(String::from_utf8(made.stdout).unwrap().trim());
    assert_eq!(tablet.put("dispatches/1", order()).await.is(201)["restaurant_id"], "tacos");
    assert!(!run(&["--role", "restaurant"]).status.success());
    assert!(!run(&["--role", "dispatcher", "--restaurant", "tacos"]).status.success());
}
