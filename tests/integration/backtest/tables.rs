//! A user's own table of orders.

use std::fmt::Write;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{in_town, nearhand, river_town};

const HEADER: &str = "order_id,created_at,ready_at,deliver_by,pickup_lat,pickup_lon,dropoff_lat,dropoff_lon";
/// 0.009° of latitude is 1,001 m, which takes 100 s at this speed.
const BY_HAND: [&str; 4] = ["--habits", "ideal", "--set", "speed_mps=10"];
/// Two orders that are ready together, and wanted within 3 minutes of that.
const TWO_ORDERS: &str = "a,2027-03-05 18:00,2027-03-05 18:10,2027-03-05 18:13,41,-8,41.009,-8
b,2027-03-05 18:00,2027-03-05 18:10,2027-03-05 18:13,41,-8,41.009,-8\n";

pub struct Desk(TempDir);

pub struct Printed {
    pub succeeded: bool,
    pub output: String,
    pub errors: String,
}

impl Desk {
    pub fn with_file(content: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("orders.csv", content);
        desk
    }

    fn with_orders(rows: &str) -> Self {
        Self::with_file(&format!("{HEADER}\n{rows}"))
    }

    fn write(&self, name: &str, content: &str) {
        std::fs::write(self.0.path().join(name), content).unwrap();
    }

    pub fn run(&self, options: &[&str]) -> Printed {
        let done = nearhand(&["backtest", "orders.csv"]).args(options).current_dir(self.0.path()).output().unwrap();
        let [output, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Printed { succeeded: done.status.success(), output, errors }
    }

    fn figures(&self, options: &[&str]) -> Vec<Value> {
        let printed = self.run(&[options, &["--json"]].concat());
        assert!(printed.succeeded, "{}", printed.errors);
        printed.lines()
    }
}

impl Printed {
    pub fn lines(&self) -> Vec<Value> {
        self.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// An order a minute for two hours, from five kitchens.
fn evening() -> Desk {
    let mut rows = String::new();
    for order in 0..120 {
        let time = |minutes: i32| 1_800_000_000 + 60 * (order + minutes);
        let (lat, lon) = (41.0 + f64::from(order % 5) * 0.004, -8.0 + f64::from(order * 3 % 5) * 0.005);
        let (door_lat, door_lon) =
            (lat + f64::from(order * 7 % 11 - 5) * 0.003, lon + f64::from(order * 5 % 13 - 6) * 0.003);
        writeln!(rows, "o{order},{},{},{},{lat},{lon},{door_lat},{door_lon}", time(0), time(10), time(35)).unwrap();
    }
    Desk::with_orders(&rows)
}

fn number(line: &Value, field: &str) -> f64 {
    line[field].as_f64().unwrap()
}

#[test]
fn each_number_of_riders_has_a_row() {
    let printed = Desk::with_orders(TWO_ORDERS).run(&[&BY_HAND[..], &["--riders", "1,2"]].concat());
    let words = printed.output.split_whitespace().collect::<Vec<_>>().join(" ");
    // A lone rider is back for the second order after 200 s, and has finished 15 minutes after it began.
    assert!(words.contains("1 1.7 3.3 50.0% 0 1.5 8.00 2/2/2 2 0.0 0.0 100.0% 0 1.0 5.14 1/1/1"), "{words}");
    assert!(words.contains("Every rider works from 18:00 until"), "{words}");
}

#[test]
fn a_setting_changes_the_day_and_a_wrong_one_is_named() {
    let desk = Desk::with_orders(TWO_ORDERS);
    let shared = &desk.figures(&[&BY_HAND[..], &["--riders", "1", "--set", "max_orders=2"]].concat())[0];
    assert_eq!(json!([shared["riders"], shared["delay_min"], shared["on_time"]]), json!([1, 0.0, 1.0]));
    for (setting, complaint) in
        [("max_order=2", "not `max_order`"), ("max_orders=9", "max 5"), ("matching=best", "expected `optimal` or")]
    {
        let printed = desk.run(&["--riders", "1", "--set", setting]);
        assert!(!printed.succeeded && printed.errors.contains(complaint), "{}", printed.errors);
    }
    assert!(desk.run(&[]).errors.contains("--riders 30,40,50"));
}

#[test]
fn bad_rows_are_named_and_the_rest_are_played() {
    let bad = "c,soon,,,41,-8,41.009,-8\nd,2027-03-05 18:00,,,141,-8,41,-8\na,2027-03-05 18:00,,,41,-8,41.1,-8\n";
    let printed = Desk::with_orders(&format!("{TWO_ORDERS}{bad}")).run(&["--riders", "2", "--json"]);
    for complaint in ["line 4: created_at is `soon`", "line 5: pickup_lat and", "line 6: order_id `a` is on line 2 too"]
    {
        assert!(printed.errors.contains(complaint), "{}", printed.errors);
    }
    assert!(!printed.succeeded && printed.lines()[0]["orders"] == 2);
}

#[test]
fn headings_and_cells_are_read_as_a_spreadsheet_writes_them() {
    let typed = Desk::with_file(
        "Friday\n\nOrder;Placed at;Restaurant latitude;Restaurant longitude;Customer lat;Customer lng;Priority;Size\n\
        a;25.03.2027 18:00;41,5 N;8,5 W;41,6;-8,5;high;3\n",
    );
    let order = &typed.run(&["--dry-run"]).lines()[0];
    assert_eq!(
        json!([order["created_at"], order["pickup"]]),
        json!(["2027-03-25T18:00:00Z", {"lat": 41.5, "lon": -8.5}])
    );
}

#[test]
fn shifts_say_who_rides_when_and_from_where() {
    let desk = Desk::with_orders(TWO_ORDERS);
    let shifts = |rows: &str| desk.write("shifts.csv", &format!("rider_id,start,end,lat,lon\n{rows}"));
    let options = [&BY_HAND[..], &["--shifts", "shifts.csv"]].concat();
    shifts("ann,2027-03-05 12:00,2027-03-05 13:00,41,-8\nann,2027-03-05 18:20,2027-03-05 19:20,41.009,-8\n");
    let day = &desk.figures(&options)[0];
    // She reaches the kitchen 700 s after the orders are ready, and again 200 s later.
    assert_eq!((number(day, "delay_min") * 60.0).round() as i64, 800);
    assert_eq!(json!([day["riders"], day["orders_per_rider_hour"], day["on_time"]]), json!([1, 1.0, 0.0]));

    shifts("ann,2027-05-03 18:00,2027-05-03 19:00,41,-8\nann,2027-05-03 18:30,2027-05-03 20:00,41,-8\n");
    let errors = desk.run(&options).errors;
    assert!(
        errors.contains("line 3: `ann` is on the shift of line 2") && errors.contains("from 3 May 2027"),
        "{errors}"
    );
}

#[test]
fn the_time_between_days_is_neither_worked_nor_played() {
    let a_year_later = TWO_ORDERS.replace("2027", "2028").replace("a,", "c,").replace("b,", "d,");
    let day = &Desk::with_orders(&format!("{TWO_ORDERS}{a_year_later}"))
        .figures(&[&BY_HAND[..], &["--riders", "1"]].concat())[0];
    assert_eq!(json!([day["undelivered"], day["orders_per_rider_hour"]]), json!([0, 8.0]));
}

#[test]
fn a_seed_gives_one_result_in_which_offers_fail_and_are_made_again() {
    let desk = evening();
    let play = |seed, habits| desk.figures(&["--riders", "8,40", "--seed", seed, "--habits", habits]);
    let real = play("1", "real");
    assert_eq!(real, desk.figures(&["--riders", "8,40"]));
    assert_ne!(real[1]["delay_min"], play("2", "real")[1]["delay_min"]);

    let [too_few, enough] = &real[..] else { panic!("{real:?}") };
    assert!(number(too_few, "undelivered") > 0.0 && number(too_few, "on_time") < number(enough, "on_time"));
    assert!(number(enough, "declined") > 0.0 && number(enough, "lapsed") > 0.0 && enough["undelivered"] == 0);
    assert!(number(too_few, "longest_neglect_min") < 10.0 && number(enough, "longest_neglect_min") < 10.0);

    let willing = &play("1", "willing")[1];
    assert_eq!(json!([willing["lapsed"], willing["unavoidable_min"]]), json!([0, enough["unavoidable_min"]]));
    assert!(number(enough, "delay_min") < number(willing, "delay_min") + 1.0, "{enough} {willing}");
}

#[test]
fn the_page_needs_no_other_file_and_keeps_the_files_own_hours() {
    let desk = Desk::with_orders("a,2027-03-05T18:40:00+05:30,,,41,-8,41.009,-8\n");
    desk.write("<b>&.csv", &std::fs::read_to_string(desk.0.path().join("orders.csv")).unwrap());
    let mut command = nearhand(&["backtest", "<b>&.csv", "--riders", "1,2", "--html", "day.html"]);
    assert!(command.current_dir(desk.0.path()).output().unwrap().status.success());
    let page = std::fs::read_to_string(desk.0.path().join("day.html")).unwrap();
    assert!(
        page.contains("<h1>&lt;b&gt;&amp;.csv</h1>") && page.contains(">18:00</text>") && page.contains("2 riders")
    );
    assert_eq!(page.matches("<svg").count(), 8);
    assert!(["src=", "href=", "url(", "<script", "NaN"].iter().all(|text| !page.contains(text)));
}

#[test]
fn with_roads_a_door_across_the_river_is_reached_by_the_bridge() {
    let (town, [from, to]) = (river_town(), [0.0, 100.0].map(|north_m| in_town(100.0, north_m)));
    let desk =
        Desk::with_orders(&format!("a,2027-03-05 18:00,,,{},{},{},{}\n", from.lat(), from.lon(), to.lat(), to.lon()));
    let day = &desk.figures(&["--riders", "1", "--habits", "ideal", "--set", "profile=car", "--roads", town.arg()])[0];
    // 3,900 m at 25 km/h.
    assert_eq!(
        [number(day, "ridden_m") / 100.0, number(day, "click_to_door_min") * 6.0].map(|value| value.round() as i64),
        [39, 56]
    );
}
