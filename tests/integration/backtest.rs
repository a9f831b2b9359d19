//! `nearhand backtest`, on a day small enough to work out by hand.

use crate::harness::nearhand;

fn backtest(orders: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in [
        ("instance_parameters", "meters_per_minute\tpickup service minutes\tdropoff service minutes\n100\t4\t4\n"),
        ("restaurants", "restaurant\tx\ty\nmiddle\t950\t0\nwest\t0\t0\n"),
        ("couriers", "courier\tx\ty\ton_time\toff_time\nc1\t160\t0\t0\t90\nc2\t1890\t0\t0\t90\n"),
        ("orders", &format!("order\tx\ty\tplacement_time\trestaurant\tready_time\n{orders}")),
    ] {
        std::fs::write(folder.path().join(name).with_extension("txt"), content).unwrap();
    }
    let output = nearhand(&["backtest"]).arg(folder.path()).output().unwrap();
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
