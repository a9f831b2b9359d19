use jiff::SignedDuration;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use super::{
    act,
    history::{PastOrder, add_history},
    north, seconds_ago,
    stores::places_holding,
};
use crate::harness::{Api, Stack, until};

async fn found(api: &Api, typed: &str, filters: &str) -> Vec<String> {
    let typed: String = url::form_urlencoded::byte_serialize(typed.as_bytes()).collect();
    api.get(&format!("dispatches?q={typed}&{filters}")).await.each("dispatches", "order_id")
}

#[tokio::test]
async fn an_order_is_found_from_when_it_is_placed_until_it_is_erased() {
    let stack = Stack::new().await;
    let api = stack.serve().await;
    api.ping("ann", 5.0, 5.0).await.ok();
    let details =
        json!({"customer": {"name": "Zoë Quill", "phone": "+1 (415) 555-0100"}, "items": ["50% soup\0", 8_812_345]});
    let first = json!({"pickup": north(0.0), "details": details, "rider_id": "ann", "auto_accept": true});
    api.put("dispatches/Web-17", first).await.is(201);
    api.put("dispatches/web-2", json!({"pickup": north(0.0), "details": {"phone": "4155550100"}})).await.is(201);

    for typed in ["B-1", "ZOE q", "zoë", "%", "81234", "+1415"] {
        assert_eq!(found(&api, typed, "").await, ["Web-17"], "{typed}");
    }
    for typed in ["phone", "_", "z%l", "' OR 1=1 --", "\\", "quill +1"] {
        assert_eq!(found(&api, typed, "").await, [""; 0], "{typed}");
    }
    assert_eq!(found(&api, "415.555 0100", "order=newest").await, ["web-2", "Web-17"]);
    assert_eq!(found(&api, " ", "").await.len(), 2);
    api.get(&format!("dispatches?q={}", "a".repeat(201))).await.refuses("q");

    api.patch("dispatches/web-2", json!({"details": {"phone": "020 7946 0000"}})).await.ok();
    assert_eq!(found(&api, "79460", "state=open").await, ["web-2"]);
    act(&api, "Web-17", &["pickup", "complete"]).await;
    for filters in ["", "rider_id=ann", "state=completed,searching"] {
        assert_eq!(found(&api, "5550100", filters).await, ["Web-17"], "{filters}");
    }
    for filters in ["rider_id=bob", "state=open", "state=failed", "restaurant_id=wok", "review=true"] {
        assert_eq!(found(&api, "5550100", filters).await, [""; 0], "{filters}");
    }
    let csv = api.get("dispatches?q=quill&format=csv").await.ok();
    assert_eq!(csv.as_str().unwrap().lines().count(), 2);

    assert!(places_holding(&stack, "zoe quill").await.contains("order_texts"));
    api.delete("dispatches/Web-17").await.is(204);
    assert_eq!(places_holding(&stack, "zoe quill").await, [].into());
    assert!(!api.log().to_lowercase().contains("quill"));
}

/// Enough for one segment, three to each second.
fn many_orders(random: &mut StdRng) -> Vec<PastOrder> {
    let start = seconds_ago(7200);
    let order = |number: i64| {
        let created_at = start + SignedDuration::from_secs(number / 3);
        let name = ["ada", "adam", "bea", "김민수"].choose(random).unwrap();
        PastOrder {
            id: format!("o{number:04}"),
            created_at,
            closed_at: created_at,
            state: ["completed", "completed", "cancelled"].choose(random).unwrap(),
            restaurant: ["wok", "deli"].choose(random).unwrap(),
            details: json!({"note": format!("{name}#{}", random.random_range(0..1_000_000))}),
        }
    };
    (0..8200).map(order).collect()
}

#[tokio::test]
async fn the_index_finds_what_reading_every_order_would_and_keeps_nothing_of_a_deleted_one() {
    let (stack, api) = Stack::with_service().await;
    let random = &mut StdRng::seed_from_u64(1);
    let orders = many_orders(random);
    add_history(&stack, &api, &orders).await;
    until("there is a segment", async || stack.count("search_segments").await == 1).await;

    for _ in 0..40 {
        let note: Vec<_> = orders.choose(random).unwrap().details["note"].as_str().unwrap().chars().collect();
        let typed: String = note.iter().skip(random.random_range(0..6)).take(random.random_range(1..12)).collect();
        let since = orders.choose(random).unwrap().created_at;
        let kind = random.random_range(0..4_usize);
        let filter =
            ["state=cancelled,failed", "restaurant_id=wok", &format!("since={since}"), "review=false"][kind].to_owned();
        let passes = |order: &PastOrder| {
            [order.state == "cancelled", order.restaurant == "wok", order.created_at >= since, true][kind]
        };
        let has_it =
            |order: &PastOrder| order.id.contains(&typed) || order.details["note"].as_str().unwrap().contains(&typed);
        let mut expected: Vec<_> =
            orders.iter().filter(|it| has_it(it) && passes(it)).map(|it| it.id.clone()).collect();
        for order in ["oldest", "newest"] {
            let query = format!("dispatches?q={}&{filter}&order={order}&limit=7", typed.replace('#', "%23"));
            let first = api.get(&query).await;
            let cursor = first.body["next_cursor"].as_str().map(String::from);
            let mut listed = first.each("dispatches", "order_id");
            if let Some(cursor) = cursor {
                listed.extend(api.get(&format!("{query}&cursor={cursor}")).await.each("dispatches", "order_id"));
            }
            assert_eq!(listed, expected[..expected.len().min(14)], "{query}");
            expected.reverse();
        }
    }

    api.post("dispatches/o8000/reopen", json!({})).await.ok();
    assert_eq!(found(&api, "o8000", "state=searching,failed").await, ["o8000"]);
    until("the rest are indexed again", async || stack.count("order_texts WHERE segment > 0").await == 4096).await;
    // With fewer left than it takes to make a segment, any that is found afterwards is the old one.
    for number in (0..8).chain([8100]) {
        api.delete(&format!("dispatches/o{number:04}")).await.is(204);
    }
    assert_eq!(stack.count("search_postings").await + stack.count("search_segments").await, 0);
    assert_eq!(found(&api, "o810", "limit=2").await, ["o8101", "o8102"]);

    let _stricter = stack.serve_with(&["--keep-dispatches", "1s"]).await;
    until("only the open order has a text", async || stack.count("order_texts").await == 1).await;
}
