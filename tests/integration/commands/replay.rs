//! `nearhand replay`

use serde_json::json;

use crate::{
    harness::{Stack, eventually, nearhand, until},
    import::fixtures::workbook,
};

const TRACE: &str = "\
id,vehicle_id,timestamp,latitude,longitude,bearing
3,van,2026-01-26 15:58:00,53.45,-2.93,90
1,van,2026-01-26 15:57:00,53.44,-2.92,
2,bus,2026-01-26 15:57:30,53.4,-2.9,10
";

#[tokio::test]
async fn a_replay_leaves_each_vehicle_at_its_last_fix_until_it_goes_stale() {
    let (_stack, service) = Stack::with_service().await;
    let (succeeded, output) = service.run(&["replay", &service.file("trace.csv", TRACE), "--speed", "300"]).await;
    assert!(succeeded && output.contains("3 fixes of 2 riders"), "{output}");
    let van = service.get("nearest?lat=53.45&lon=-2.93&status=any").await.ok()["riders"][0].take();
    assert_eq!(json!([van["id"], van["distance_m"], van["heading_deg"]]), json!(["van", 0.0, 90.0]));
    service.configure(json!({"stale_after_s": 1})).await;
    until("they vanish", async || service.riders("viewport?bbox=-3,53,-2,54").await.is_empty()).await;
}

fn dry_run(content: impl AsRef<[u8]>, args: &[&str]) -> Result<String, String> {
    crate::harness::dry_run(&["replay"], content, args)
}

#[test]
fn a_trace_as_a_spreadsheet_saves_it_gives_the_same_fixes() {
    let clean = dry_run(TRACE, &[]).unwrap();
    assert!(
        clean.starts_with(r#"{"after_ms":0,"location":{"heading_deg":null,"lat":53.44,"lon":-2.92,"rider_id":"van""#)
    );
    for variant in [
        format!("\u{feff}{}", TRACE.replace('\n', "\r\n")),
        TRACE.replace(',', ";").replace('.', ","),
        TRACE.replace(',', "\t"),
        TRACE.replace(',', " , ").replace("vehicle_id", "Vehicle ID").replace("latitude", "LATITUDE (deg)"),
        format!("Route 14, Monday\n\n{}", TRACE.replace('\n', "\n,,,,,\n\n")),
        TRACE.replace("2026-01-26", "26/01/2026"),
        TRACE.replace("timestamp", "date,time").replace("26 15", "26,15"),
    ] {
        assert_eq!(dry_run(&variant, &[]).as_ref(), Ok(&clean), "{variant}");
    }
    assert_eq!(dry_run(TRACE.replace("latitude", "north"), &["--column", "lat=North"]), Ok(clean));
}

#[test]
fn a_trace_that_cannot_be_read_says_where_and_why() {
    let complaint = |content: &[u8]| dry_run(content, &[]).unwrap_err();
    assert!(complaint(TRACE.replace("latitude", "north").as_bytes()).contains("--column lat=NAME"));
    assert!(
        complaint(TRACE.replace("\n2,", "\n\n2,").replace("53.4,", "fifty,").as_bytes())
            .contains("line 5: lat is not a number")
    );
    assert!(complaint(TRACE.replace("53.45", "53,45").as_bytes()).contains("line 2: has more cells"));
    assert!(complaint(&[TRACE.as_bytes(), b"4,caf\xe9"].concat()).contains("line 5 is not UTF-8"));
}

#[tokio::test]
async fn replayed_riders_are_offered_orders_only_when_asked() {
    let (_stack, service) = Stack::with_service().await;
    let replay = ["replay", &service.file("trace.csv", TRACE), "--speed", "1e6"];
    assert!(service.run(&replay).await.0);
    service.put("dispatches/real", json!({"pickup": {"lat": 53.45, "lon": -2.93}})).await.is(201);
    let order = eventually("it has been searched for", async || {
        Some(service.get("dispatches/real").await.ok()).filter(|order| order["shortage"].is_object())
    })
    .await;
    assert_eq!(json!([order["state"], order["version"]]), json!(["searching", 1]));

    let (succeeded, output) = service.run(&[&replay[..], &["--take-orders"]].concat()).await;
    assert!(succeeded, "{output}");
    assert_eq!(service.dispatch_in("real", "offered").await["rider_id"], "van");
}

#[tokio::test]
async fn a_real_rider_with_an_id_from_the_file_is_moved_only_when_asked() {
    let (_stack, service) = Stack::with_service().await;
    service.ping("van", 10.0, 10.0).await.ok();
    let replay = ["replay", &service.file("trace.csv", TRACE), "--speed", "1e6"];
    let van = async || {
        let van = service.get("riders/van").await.ok();
        json!([van["lat"], van["status"], van["tags"]])
    };
    let (succeeded, output) = service.run(&replay).await;
    assert!(!succeeded && output.contains("real riders with ids that are in the file: `van`"), "{output}");
    assert_eq!(van().await, json!([10.0, "available", []]));
    service.get("riders/bus").await.is(404);

    let (succeeded, output) = service.run(&[&replay[..], &["--move-real-riders"]].concat()).await;
    assert!(succeeded && output.contains("real riders are moved"), "{output}");
    assert_eq!(van().await, json!([53.45, "available", []]));
}

#[test]
fn one_riders_trace_is_the_same_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, content: &[u8]| {
        let file = folder.path().join(name);
        std::fs::write(&file, content).unwrap();
        let output = nearhand(&["replay", "--dry-run"]).arg(file).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let expected =
        read("all.csv", b"rider,time,lat,lon\nvan,2027-01-01 12:00,48.1,11.5\nvan,2027-01-01 18:00,48.2,11.5");
    let gpx = r#"<?xml version="1.0"?>
        <gpx version="1.1" creator="test" xmlns="http://www.topografix.com/GPX/1/1"><trk><name>Morning ride</name>
        <trkseg><trkpt lat="48.1" lon="11.5"><ele>520</ele><time>2027-01-01T12:00:00Z</time></trkpt></trkseg>
        <trkseg><trkpt lat="48.2" lon="11.5"><time>2027-01-01T19:00:00+01:00</time><extensions><hr/></extensions></trkpt>
        </trkseg></trk></gpx>"#;
    for (name, content) in [
        ("van.csv", b"time,lat,lon\n1798804800,48.1,11.5\n1798826400,48.2,11.5".to_vec()),
        ("van.gpx", gpx.into()),
        ("van.xlsx", workbook(&[("Day", "Time,Lat,Lon\n@46388.5,48.1,11.5\n@46388.75,48.2,11.5")])),
        ("van.xlsx", workbook(&[("Day", "Date,Time,Lat,Lon\n@46388,@0.875,48.1,11.5\n@46389,@0.125,48.2,11.5")])),
    ] {
        assert_eq!(read(name, &content), expected, "{name}");
    }
    let two_buses = "bus,time,lat,lon\n1,1798804800,48.1,11.5\n2,1798804800,48.2,11.5";
    assert!(dry_run(two_buses, &[]).unwrap_err().contains("--column rider=NAME"));
}
