//! The dashboard and the alerts name metrics that exist.

use std::{fs, path::Path};

use crate::harness::{Stack, Traffic, until};

fn text_below(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_below(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[tokio::test]
async fn every_metric_that_deploy_queries_is_exported() {
    let text = text_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy"));
    let mut missing: Vec<_> = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| word.starts_with("nearhand_"))
        .collect();
    assert!(missing.len() > 20);

    let (_stack, api) = Stack::with_service().await;
    api.configure(serde_json::json!({"stale_after_s": 1})).await;
    api.ping("silent", 1.0, 1.0).await.ok();
    let _traffic = Traffic::start(&api, "default").await;
    until("every name has been seen", async || {
        let metrics = api.get("/metrics").await.ok();
        missing
            .retain(|name| !metrics.as_str().unwrap().lines().any(|line| line.split(['{', ' ']).next() == Some(name)));
        println!("missing: {missing:?}");
        missing.is_empty()
    })
    .await;
}
