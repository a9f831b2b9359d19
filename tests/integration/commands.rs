//! `replay`, `simulate` and `demo`.

use serde_json::json;

use crate::harness::{Service, Stack, eventually, until};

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
    let van = service.get("nearest?lat=53.45&lon=-2.93").await.ok()["riders"][0].take();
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
    assert!(complaint(&[TRACE.as_bytes(), b"4,caf\xe9"].concat()).contains("line 5, is not UTF-8"));
}

#[tokio::test]
async fn simulated_riders_move_and_take_orders() {
    let (_stack, service) = Stack::with_service().await;
    let (succeeded, output) = service
        .run(&[
            "simulate",
            "--riders",
            "40",
            "--lat",
            "-33.9",
            "--lon",
            "18.4",
            "--duration",
            "3s",
            "--orders-per-minute",
            "300",
        ])
        .await;
    assert!(succeeded, "{output}");
    assert_eq!(service.riders("viewport?bbox=18,-34.5,19,-33.5").await.len(), 40);
    assert!(service.metric("nearhand_fixes_total{outcome=\"applied\"}").await > 40.0);
    assert!(!service.get("dispatches?state=assigned,picked_up").await.each("dispatches", "rider_id").is_empty());
}

#[tokio::test]
async fn the_lines_that_the_demo_prints_work_when_pasted() {
    let demo = Service::try_start(|command| command.args(["demo", "--riders", "200"])).await.unwrap();
    let lines =
        eventually("it has printed them", async || Some(demo.log().split_once("another terminal:")?.1.to_owned()))
            .await;
    let pasted = tokio::process::Command::new("sh")
        .args(["-ec", &lines.replace("curl ", "curl -fsS --noproxy '*' ")])
        .output()
        .await
        .unwrap();
    let answers = String::from_utf8(pasted.stdout).unwrap();
    assert!(pasted.status.success() && answers.contains("\"distance_m\"") && answers.contains("applied"), "{answers}");
}
