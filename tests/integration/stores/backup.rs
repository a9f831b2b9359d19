//! `nearhand backup`, `nearhand restore`, and what a stop leaves of an SQLite database.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use rustix::process::Signal;
use serde_json::json;
use sqlx::{Connection, SqliteConnection};
use tempfile::TempDir;

use super::restaurant_names;
use crate::harness::{Api, Call, Service, Traffic, nearhand, png, run_sql};

/// A working directory, with the default data directory inside it.
pub(super) struct Site(TempDir);

impl Site {
    pub(super) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn database(&self) -> PathBuf {
        self.path("nearhand-data/nearhand.db")
    }

    fn has_log(&self) -> bool {
        self.path("nearhand-data/nearhand.db-wal").exists()
    }

    pub(super) async fn serve(&self) -> Service {
        Service::start(&["--data-dir", self.path("nearhand-data").to_str().unwrap()]).await
    }

    /// What a command prints, or its complaint.
    pub(super) async fn run(&self, args: &[&str]) -> Result<String, String> {
        let output = tokio::process::Command::from(nearhand(args)).current_dir(&self.0).output().await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    async fn refuses(&self, args: &[&str], cause: &str) {
        let message = self.run(args).await.unwrap_err();
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
    }

    /// The restaurants that a new service finds.
    async fn served_names(&self) -> Vec<String> {
        let service = self.serve().await;
        let names = restaurant_names(&service).await;
        stop(service, Signal::INT).await;
        names
    }
}

async fn name_it(api: &Api, name: &str) {
    api.put("/v1/restaurants/1", json!({"name": name, "lat": 1, "lon": 1})).await.ok();
}

pub(super) async fn stop(mut service: Service, signal: Signal) {
    service.signal(signal);
    assert_eq!(service.exit_status().await.success(), signal != Signal::KILL);
}

/// A site with a backup named `backup.db`, in which the restaurant is "Before". It is "After" in the database.
async fn backed_up_and_stopped_by(signal: Signal) -> Site {
    let site = Site::new();
    let service = site.serve().await;
    name_it(&service, "Before").await;
    site.run(&["backup", "backup.db"]).await.unwrap();
    name_it(&service, "After").await;
    site.refuses(&["restore", "backup.db"], "is in use").await;
    stop(service, signal).await;
    site
}

#[tokio::test]
async fn every_orderly_stop_leaves_one_file() {
    let site = Site::new();
    for signal in [Signal::INT, Signal::INT, Signal::INT, Signal::INT, Signal::TERM] {
        let service = site.serve().await;
        let _traffic = Traffic::start(&service, "default").await;
        assert!(site.has_log());
        stop(service, signal).await;
        assert!(!site.has_log());
    }
}

#[tokio::test]
async fn a_backup_under_load_is_private_and_holds_all_that_was_acknowledged() {
    let (site, elsewhere) = (Site::new(), Site::new());
    let service = site.serve().await;
    let traffic = Traffic::start(&service, "default").await;
    let (acknowledged, backup) = (traffic.orders(), elsewhere.path("backup.db"));
    site.run(&["backup", backup.to_str().unwrap()]).await.unwrap();
    assert_eq!(traffic.statuses(Call::PlaceOrder), [201].into());
    assert_eq!(fs::metadata(&backup).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(&elsewhere.0).unwrap().count(), 1);

    elsewhere.run(&["restore", "backup.db"]).await.unwrap();
    let restored = elsewhere.serve().await;
    for order in acknowledged {
        restored.get(&format!("dispatches/{order}")).await.ok();
    }
}

#[tokio::test]
async fn a_restore_after_a_crash_is_not_undone_by_the_log_and_can_itself_be_undone() {
    let site = backed_up_and_stopped_by(Signal::KILL).await;
    assert!(site.has_log());
    let backup_url = format!("sqlite://{}", site.path("backup.db").display());
    run_sql(&backup_url, "UPDATE counters SET value = 9 WHERE name = 'heartbeats'").await.unwrap();
    let printed = site.run(&["restore", "backup.db"]).await.unwrap();
    assert!(!site.has_log());

    let mut database = SqliteConnection::connect(site.database().to_str().unwrap()).await.unwrap();
    let heartbeats = sqlx::query_scalar::<_, i64>("SELECT value FROM counters WHERE name = 'heartbeats'");
    assert_eq!(heartbeats.fetch_one(&mut database).await.unwrap(), -1);
    database.close().await.unwrap();
    assert_eq!(site.served_names().await, ["Before"]);

    site.run(&["restore", printed.trim().rsplit_once("kept as ").unwrap().1]).await.unwrap();
    assert_eq!(site.served_names().await, ["After"]);
}

#[tokio::test]
async fn a_database_that_is_ruined_or_gone_can_be_restored() {
    let site = backed_up_and_stopped_by(Signal::KILL).await;
    fs::remove_file(site.database()).unwrap();
    site.run(&["restore", "backup.db"]).await.unwrap();
    assert_eq!(site.served_names().await, ["Before"]);
    fs::write(site.database(), "ruined ".repeat(1000)).unwrap();
    assert!(site.run(&["restore", "backup.db"]).await.unwrap().contains("revoke them again"));
    assert_eq!(site.served_names().await, ["Before"]);
}

#[tokio::test]
async fn a_restore_over_a_new_empty_database_says_that_revocations_are_lost() {
    let site = backed_up_and_stopped_by(Signal::INT).await;
    fs::remove_dir_all(site.path("nearhand-data")).unwrap();
    assert!(site.served_names().await.is_empty());
    assert!(site.run(&["restore", "backup.db"]).await.unwrap().contains("revoke them again"));
}

#[tokio::test]
async fn a_token_that_was_revoked_after_the_backup_stays_revoked() {
    let site = Site::new();
    let service = site.serve().await;
    service.delete("riders/bob/tokens").await.is(204);
    let mut tokens = Vec::new();
    for rider in ["ann", "bob", "cat"] {
        let issued = service.post(&format!("riders/{rider}/tokens"), json!({})).await.ok();
        tokens.push((rider, issued["token"].as_str().unwrap().to_owned()));
    }
    site.run(&["backup", "backup.db"]).await.unwrap();
    for rider in ["ann", "bob"] {
        service.delete(&format!("riders/{rider}/tokens")).await.is(204);
    }
    stop(service, Signal::KILL).await;

    assert!(!site.run(&["restore", "backup.db"]).await.unwrap().contains("revoke them again"));
    let service = site.serve().await;
    for ((rider, token), status) in tokens.into_iter().zip([401, 401, 200]) {
        service.with_token(token).ping(rider, 1.0, 1.0).await.is(status);
    }
}

#[tokio::test]
async fn an_erased_order_is_nowhere_in_the_file() {
    const ADDRESS: &str = "12 Quince Lane";
    let site = Site::new();
    let file_has_address = || String::from_utf8_lossy(&fs::read(site.database()).unwrap()).contains(ADDRESS);
    let service = site.serve().await;
    let order = json!({"pickup": {"lat": 1, "lon": 1}, "details": {"address": ADDRESS}});
    service.put("dispatches/1", order).await.is(201);
    service.post("dispatches/1/cancel", json!({})).await.ok();
    stop(service, Signal::INT).await;
    assert!(file_has_address());

    let service = site.serve().await;
    service.delete("dispatches/1").await.is(204);
    stop(service, Signal::INT).await;
    assert!(!file_has_address());
}

#[tokio::test]
async fn a_mistake_is_named_and_changes_nothing() {
    let site = backed_up_and_stopped_by(Signal::INT).await;
    let backup = fs::read(site.path("backup.db")).unwrap();
    site.refuses(&["backup", "backup.db"], "already exists").await;
    site.refuses(&["backup", "new.db", "--data-dir", "elsewhere"], "there is no database").await;
    assert_eq!(fs::read(site.path("backup.db")).unwrap(), backup);

    fs::write(site.path("text.db"), "text ".repeat(1000)).unwrap();
    fs::write(site.path("empty.db"), "").unwrap();
    fs::write(site.path("cut.db"), &backup[..backup.len() / 2]).unwrap();
    site.refuses(&["restore", "missing.db"], "missing.db").await;
    site.refuses(&["restore", "text.db"], "not a database").await;
    site.refuses(&["restore", "empty.db"], "not a Nearhand database").await;
    site.refuses(&["restore", "cut.db"], "cannot be restored").await;

    let postgres = "--database=postgres://app:hunter2@127.0.0.1/nearhand";
    site.refuses(&["backup", "new.db", postgres], "pg_dump").await;
    site.refuses(&["restore", "backup.db", postgres], "pg_restore").await;
    assert_eq!(site.served_names().await, ["After"]);
}

#[tokio::test]
async fn a_backup_has_the_pictures() {
    let site = Site::new();
    let service = site.serve().await;
    let photo = "dispatches/1/proof/photo";
    service.ping("ann", 1.0, 1.0).await.ok();
    service
        .put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": "ann", "auto_accept": true}))
        .await
        .is(201);
    service.as_rider("ann").put_bytes(photo, png(300)).await.ok();
    site.run(&["backup", "backup.db"]).await.unwrap();
    service.as_rider("ann").put_bytes(photo, png(1)).await.ok();
    stop(service, Signal::INT).await;
    site.run(&["restore", "backup.db"]).await.unwrap();
    assert_eq!(site.serve().await.get_bytes(photo).await, png(300));
}
