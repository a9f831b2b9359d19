//! The migration that gives a timeline to orders from before the log, including those that have gone on since.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::harness::{RedisServers, Stack};

const START_MS: i64 = 1_798_761_600_120;

fn time(second: i64) -> Timestamp {
    Timestamp::from_millisecond(START_MS + second * 1000).unwrap()
}

/// An order of Ann's that was placed at second 0 and last changed at second 50.
fn order(id: &str, state: &str, mut body: Value) -> String {
    (body["created_at"], body["updated_at"], body["version"]) = (json!(time(0)), json!(time(50)), json!(6));
    format!(
        "INSERT INTO dispatches (fleet, order_id, state, created_ms, rider_id, body)
        VALUES ('default', '{id}', '{state}', {START_MS}, 'ann', '{body}');"
    )
}

fn event(id: i64, order: &str, state: &str, second: i64) -> String {
    format!(
        "INSERT INTO order_events (fleet, id, previous_id, order_id, type, at_ms, rider_id, actor_role, data)
        VALUES ('default', {id}, {id} - 1, '{order}', 'dispatch.{state}', {}, 'ann', 'rider', '{{}}');",
        time(second).as_millisecond()
    )
}

async fn lines(stack: &Stack, select: &'static str) -> Vec<String> {
    sqlx::query_scalar(select).bind(START_MS).fetch_all(stack.connect().await.pool()).await.unwrap()
}

#[tokio::test]
async fn steps_from_before_the_log_are_stored_once_and_a_held_order_begins_a_stint() {
    for on_postgres in [false, true] {
        let stack = Stack::of(RedisServers::single().await, on_postgres).await;
        let declined = json!([{"rider_id": "bob", "reason": "declined", "at": time(10), "version": 3}]);
        let stored = [
            order("cancelled", "cancelled", json!({"passed": declined, "picked_up_at": time(30)})),
            order("held", "assigned", json!({})),
            order("logged", "picked_up", json!({"assigned_at": time(20), "picked_up_at": time(50)})),
            event(1, "logged", "searching", 0),
            order("closed-since", "cancelled", json!({"assigned_at": time(20)})),
            event(2, "closed-since", "cancelled", 50),
            // The migration is run again, and needs the column under the name that it had then.
            "ALTER TABLE trail_progress RENAME COLUMN followed_id TO log_id;".into(),
            "INSERT INTO trail_progress (fleet, log_id) VALUES ('default', 2);".into(),
            order("unfollowed", "completed", json!({"picked_up_at": time(30)})),
            event(3, "unfollowed", "completed", 50),
            "DELETE FROM _sqlx_migrations WHERE description = 'early steps'".into(),
        ];
        stack.execute(&stored.concat()).await;

        let steps = "SELECT order_id || ' ' || type || ' ' || (at_ms - $1) || ' ' || COALESCE(rider_id, '-') || ' '
            || COALESCE(pass_reason, '-') || ' ' || data FROM order_events WHERE id < 0 ORDER BY order_id, id";
        let expected = [
            r#"cancelled dispatch.searching 0 - - {"version":1}"#,
            r#"cancelled dispatch.searching 10000 bob declined {"version":3}"#,
            r#"cancelled dispatch.picked_up 30000 ann - {"version":null}"#,
            r#"cancelled dispatch.cancelled 50000 ann - {"version":6}"#,
            r#"closed-since dispatch.searching 0 - - {"version":1}"#,
            r#"closed-since dispatch.assigned 20000 ann - {"version":null}"#,
            r#"held dispatch.searching 0 - - {"version":1}"#,
            r#"held dispatch.assigned 50000 ann - {"version":6}"#,
            r#"unfollowed dispatch.searching 0 - - {"version":1}"#,
            r#"unfollowed dispatch.picked_up 30000 ann - {"version":null}"#,
        ];
        assert_eq!(lines(&stack, steps).await, expected);
        let stints = "SELECT order_id || ' ' || rider_id || ' ' || (from_ms - $1) FROM stints ORDER BY order_id";
        assert_eq!(lines(&stack, stints).await, ["held ann 50000", "unfollowed ann 30000"]);
    }
}
