//! A deletion that races with other requests wins whole, or changes nothing.

use futures_util::future::join_all;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use crate::harness::{Api, RedisServers, Reply, Stack, pause_ms, until};

/// An order that no rider is near, so that only an assignment gives it one.
async fn place_far_away(api: &Api, order: &str) {
    api.put(&format!("dispatches/{order}"), json!({"pickup": {"lat": 50, "lon": 50}})).await.is(201);
}

async fn assign(api: &Api, order: &str, rider: &str) -> Reply {
    api.post(&format!("dispatches/{order}/assign"), json!({"rider_id": rider})).await
}

/// Erases a rider on one instance and assigns it on another, which starts so much later, or earlier if negative.
async fn race(deleting: &Api, assigning: &Api, rider: &str, assign_after_ms: i64) {
    let (path, phone) = (format!("riders/{rider}"), assigning.as_rider(rider));
    phone.ping(rider, 1.0, 1.0).await.ok();
    place_far_away(assigning, rider).await;
    let deletion = async {
        pause_ms((-assign_after_ms).max(0) as u64).await;
        deleting.delete(&format!("{path}?erase=true")).await
    };
    let assignment = async {
        pause_ms(assign_after_ms.max(0) as u64).await;
        assign(assigning, rider, rider).await
    };
    let (deletion, assignment) = tokio::join!(deletion, assignment);
    if deletion.status == 409 {
        assignment.ok();
        deleting.with_token(&phone.token).post(&format!("dispatches/{rider}/complete"), json!({})).await.ok();
        assert_eq!(phone.get(&path).await.ok()["status"], "available");
    } else {
        deletion.is(204);
        assignment.refuses("rider_id");
        deleting.get(&path).await.is(404);
        assert_eq!(deleting.get(&format!("dispatches/{rider}")).await.ok()["state"], "searching");
    }
}

#[tokio::test]
async fn of_a_deletion_and_an_assignment_one_wins_whole() {
    let stack = Stack::new().await;
    let (a, b) = tokio::join!(stack.serve(), stack.serve());
    a.configure(json!({"stale_after_s": 600})).await;
    let delays_ms = [-50, -5, -2, -1, 0, 1, 2, 5, 10, 50, 300, 700, 1100, 1500];
    join_all(delays_ms.map(async |delay_ms| race(&a, &b, &format!("rider{delay_ms}"), delay_ms).await)).await;
}

#[tokio::test]
async fn an_assignment_that_is_held_up_for_a_whole_erasure_does_not_bring_the_rider_back() {
    let stack = Stack::of(RedisServers::from_env().await, true).await;
    let api = stack.serve().await;
    api.ping("ann", 1.0, 1.0).await.ok();
    // It is not due for hours, so nothing else waits for its fleet.
    let ready_at = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(5);
    api.put("dispatches/1", json!({"pickup": {"lat": 50, "lon": 50}, "ready_at": ready_at})).await.is(201);
    let sql = stack.connect().await;
    let mut holding_the_fleet = sql.begin().await.unwrap();
    sqlx::query("SELECT 1 FROM fleets FOR UPDATE").execute(&mut *holding_the_fleet).await.unwrap();

    let erasure = async {
        let waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        until("the assignment waits", async || stack.count(waiting).await > 0).await;
        api.delete("riders/ann?erase=true").await.is(204);
        holding_the_fleet.commit().await.unwrap();
    };
    tokio::join!(assign(&api, "1", "ann"), erasure).0.refuses("rider_id");
    api.get("riders/ann").await.is(404);
    assert_eq!(stack.count("riders").await, 0);
}

#[tokio::test]
async fn nothing_brings_a_rider_back_while_it_is_being_erased_and_its_tracker_does_not_afterwards() {
    let stack = Stack::new().await;
    let (a, b) = tokio::join!(stack.serve(), stack.serve());
    let phone = b.as_rider("ann");
    phone.ping("ann", 1.0, 1.0).await.ok();
    let meanwhile = async {
        until("it is deleted", async || b.get("riders/ann").await.status == 404).await;
        b.ping("ann", 1.0, 1.0).await.ok();
        let named = json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": "ann"});
        let (changed, named, matched) = tokio::join!(
            b.patch("riders/ann", json!({"status": "available"})),
            b.put("dispatches/named", named),
            b.put("dispatches/matched", json!({"pickup": {"lat": 1, "lon": 1}})),
        );
        assert_eq!(changed.is(409)["code"], "rider_being_deleted");
        named.refuses("rider_id");
        matched.is(201);
    };
    tokio::join!(a.delete("riders/ann?erase=true"), meanwhile).0.is(204);

    phone.get("/v1/track/osmand?lat=1&lon=1").await.is(401);
    a.get("riders/ann").await.is(404);
    assert_eq!(stack.count("order_events WHERE type <> 'dispatch.searching'").await, 0);
    b.patch("riders/ann", json!({})).await.ok();
}

/// The status line of the next answer, whose head is read to its end.
async fn status_line(connection: &mut BufReader<TcpStream>) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert!(connection.read_line(&mut head).await.unwrap() > 0, "{head}");
    }
    head.lines().next().unwrap().into()
}

#[tokio::test]
async fn a_body_that_arrives_after_its_rider_has_been_erased_is_refused() {
    let (_stack, api) = Stack::with_service().await;
    let phone = api.as_rider("ann");
    phone.ping("ann", 1.0, 1.0).await.ok();
    let mut slow_requests = Vec::new();
    for (request, body) in [
        ("POST /v1/fleets/default/riders/ann/location", r#"{"lat": 1, "lon": 1}"#),
        ("POST /v1/track/owntracks", r#"{"_type": "location", "lat": 1, "lon": 1}"#),
        ("PATCH /v1/fleets/default/riders/ann", "{}"),
    ] {
        let mut connection = BufReader::new(TcpStream::connect(api.address()).await.unwrap());
        let headers = format!("Authorization: Bearer {}\r\nContent-Length: {}", phone.token, body.len());
        let head = format!("{request} HTTP/1.1\r\n{headers}\r\nExpect: 100-continue\r\n\r\n");
        connection.write_all(head.as_bytes()).await.unwrap();
        assert_eq!(status_line(&mut connection).await, "HTTP/1.1 100 Continue");
        slow_requests.push((connection, body));
    }
    api.delete("riders/ann?erase=true").await.is(204);
    for (mut connection, body) in slow_requests {
        connection.write_all(body.as_bytes()).await.unwrap();
        assert_eq!(status_line(&mut connection).await, "HTTP/1.1 401 Unauthorized");
    }
    api.get("riders/ann").await.is(404);
}

#[tokio::test]
async fn a_fleet_whose_deletion_loses_to_an_order_keeps_its_riders_tokens() {
    let (_stack, api) = Stack::with_service().await;
    let phone = api.as_rider("ann");
    let order = async {
        pause_ms(20).await;
        api.put("dispatches/1", json!({"pickup": {"lat": 50, "lon": 50}})).await
    };
    let (deletion, order) = tokio::join!(api.delete("/v1/fleets/default"), order);
    let statuses = [deletion.status, order.status, phone.ping("ann", 1.0, 1.0).await.status];
    assert!(matches!(statuses, [409, 201, 200] | [204, 404 | 503, 401]), "{statuses:?}");
}
