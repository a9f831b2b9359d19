//! A flaw in a file is named, and never changes or loses a row in silence.

use serde_json::{Value, json};

use crate::harness::dry_run;

fn restaurants(content: &str) -> Result<String, String> {
    dry_run(&["import", "restaurants"], content, &[])
}

fn replay(content: &str) -> Result<String, String> {
    dry_run(&["replay"], content, &[])
}

fn each(lines: &str, field: &str) -> Value {
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[field].take()).collect()
}

#[test]
fn a_quote_that_is_never_closed_swallows_no_rows() {
    let with_notes = |[a, b]: [&str; 2]| {
        restaurants(&format!("id,name,lat,lon,notes\n\n1,A,48,11,{a}\n2,B,49,11,{b}\n3,C,50,11,\n"))
    };
    for notes in [["\"12 inch", "x"], ["\"12 inch", "\"14 inch"]] {
        let complaint = with_notes(notes).unwrap_err();
        assert!(complaint.contains("line 3 opens a quote that is never closed"), "{complaint}");
    }
    for notes in [["\"two\nlines\"", "12\" pizza"], ["\" a \"\"b\"\"\r\nc \"", "\"d\ne\" "]] {
        assert_eq!(each(&with_notes(notes).unwrap(), "id"), json!(["1", "2", "3"]));
    }
}

#[test]
fn a_features_row_number_is_its_id_only_if_it_has_no_other() {
    let ids_of = |own_ids: [&str; 2], property: &str| {
        let features = own_ids.into_iter().zip(["north", "south"]).map(|(id, name)| {
            let point = json!({"type": "Point", "coordinates": [11, 48]});
            json!({"type": "Feature", "id": id, "geometry": point, "properties": {"name": "A", property: name}})
        });
        each(&restaurants(&features.collect::<Value>().to_string()).unwrap(), "id")
    };
    assert_eq!(ids_of(["0", "1"], "store_id"), json!(["north", "south"]));
    assert_eq!(ids_of(["0", "1"], "district"), json!(["0", "1"]));
    assert_eq!(ids_of(["r7", "r9"], "store_id"), json!(["r7", "r9"]));
}

#[test]
fn an_id_that_a_database_left_null_is_missing() {
    let complaint = restaurants("id,name,lat,lon\nNULL,A,48,11\n").unwrap_err();
    assert!(complaint.contains("id is missing"), "{complaint}");
}

#[test]
fn a_placemark_may_have_markup_in_its_description_and_needs_coordinates() {
    let placemark = |inner: &str| format!("<kml><Placemark><name>A</name>{inner}</Placemark></kml>");
    let described = placemark("<description>a <b>b</b></description><Point><coordinates>11,48</coordinates></Point>");
    assert_eq!(each(&restaurants(&described).unwrap(), "lat"), json!([48.0]));
    let complaint = restaurants(&placemark("<Point><coordinates/></Point>")).unwrap_err();
    assert!(complaint.contains("has no geometry"), "{complaint}");
}

#[test]
fn a_time_is_read_rightly_or_refused() {
    let dated = |[a, b]: [&str; 2]| replay(&format!("rider,date,time,lat,lon\nann,{a},1,1\nann,{b},1,1\n"));
    assert_eq!(each(&dated(["2027-01-01,063000", "2027-01-01,063005"]).unwrap(), "after_ms"), json!([0, 5000]));
    assert!(dated(["2027-01-01,06:30:00", ",06:30:05"]).unwrap_err().contains("date is missing"));
    for [a, b] in [["43200", "43205"], ["202701011200", "202701011201"]] {
        let complaint = replay(&format!("rider,time,lat,lon\nann,{a},1,1\nann,{b},1,1\n")).unwrap_err();
        assert!(complaint.contains("--time-format"), "{complaint}");
    }
}

#[test]
fn waypoints_with_no_names_are_one_riders_fixes() {
    let waypoint = |second| format!(r#"<wpt lat="1" lon="1"><time>2027-01-01T12:00:0{second}Z</time></wpt>"#);
    let gpx = format!(r#"<gpx version="1.1" creator="test">{}{}</gpx>"#, waypoint(0), waypoint(5));
    assert_eq!(each(&replay(&gpx).unwrap(), "after_ms"), json!([0, 5000]));
}
