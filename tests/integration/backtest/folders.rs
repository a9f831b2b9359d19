//! A day in Grubhub's format, small enough to work out by hand.

use serde_json::{Value, json};

use crate::harness::nearhand;

fn backtest(orders: &str) -> String {
    backtest_with(orders, &[])
}

fn backtest_with(orders: &str, options: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in [
        ("instance_parameters", "meters_per_minute\tpickup service minutes\tdropoff service minutes\n100\t4\t4\n"),
        ("restaurants", "restaurant\tx\ty\nmiddle\t950\t0\nwest\t0\t0\n"),
        ("couriers", "courier\tx\ty\ton_time\toff_time\nc1\t160\t0\t0\t90\nc2\t1890\t0\t0\t90\n"),
        ("orders", &format!("order\tx\ty\tplacement_time\trestaurant\tready_time\n{orders}")),
    ] {
        std::fs::write(folder.path().join(name).with_extension("txt"), content).unwrap();
    }
    let output = nearhand(&["backtest"]).arg(folder.path()).args(options).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn both_policies_are_scored_side_by_side() {
    // Nearest rides 8 and 19 minutes, and optimal 10 and 2. Each pickup takes 2 more, and shifts end before the third.
    let report = backtest("o1\t950\t9000\t0\tmiddle\t0\no2\t0\t9000\t0\twest\t0\no3\t0\t0\t95\twest\t95\n");
    for figures in ["avoidable delay, min 15.50 8.00 -48%", "empty ride, m 1340 550 -59%", "undelivered 1 1"] {
        assert_eq!(report.matches(figures).count(), 2, "{report}");
    }
}

#[test]
fn a_bad_row_is_named() {
    assert!(backtest("o1\t1\t1\t0\teast\t0\n").contains("orders.txt, line 2: restaurants.txt has no `east`"));
    assert!(backtest("o1\t9,000\t1\t0\twest\t0\n").contains("thousands separator"));
}

/// Two orders from the middle restaurant, to doors 10 and 11 minutes north of it.
const TO_ONE_STREET: &str = "o1\t950\t1000\t0\tmiddle\t12\no2\t950\t1100\t0\tmiddle\t12\n";

#[test]
fn one_courier_delivers_two_orders_on_one_trip() {
    let optimal = |max_orders| {
        let options = ["--json", "--round", "60s", "--couriers", "0.5", "--max-orders", max_orders];
        let report = backtest_with(TO_ONE_STREET, &options);
        let line: Value = serde_json::from_str(report.split(' ').nth(1).unwrap()).unwrap();
        assert_eq!(json!([line["policy"], line["undelivered"]]), json!(["optimal", 0]));
        (line["delay_min"].as_f64().unwrap(), line["ridden_m"].as_f64().unwrap().round() as u32)
    };
    // Only the second courier is kept. It rides 940 m to the restaurant, and spends 4 minutes at each stop.
    // Alone it takes the first order first, and is back for the second 28 minutes later.
    assert_eq!(optimal("1"), (14.0, 2020));
    assert_eq!(optimal("2"), (2.0, 1020));
}

#[test]
fn a_solution_is_written_for_the_evaluator() {
    let folder = tempfile::tempdir().unwrap();
    let solution = ["--solution", folder.path().to_str().unwrap()];
    backtest_with(TO_ONE_STREET, &[&solution[..], &["--couriers", "0.5", "--max-orders", "2"]].concat());
    let rows = |name: &str| {
        let text = std::fs::read_to_string(folder.path().join(format!("solution_info_{name}.txt"))).unwrap();
        text.lines().skip(1).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(rows("assignments"), ["0 12 c2 o1 o2"]);
    assert_eq!(rows("orders"), ["o1 0 12 12 26 c2", "o2 0 12 12 31 c2"]);
    assert_eq!(rows("couriers"), ["c2 0 0 middle", "c2 14 middle o1", "c2 28 o1 o2"]);
    assert!(backtest_with(TO_ONE_STREET, &[&solution[..], &["--round", "5s"]].concat()).contains("whole minutes"));
}
