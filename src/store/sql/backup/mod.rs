//! Backing up an SQLite database, and putting a backup in its place.

mod revocations;

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    os::unix::fs::{MetadataExt, OpenOptionsExt, chown},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use sqlx::{Connection, Executor, SqliteConnection};

use super::sqlite::{connect, lock_schema, path_of};
use crate::store::{
    SecretUrl,
    deployment::MARK_AS_RESTORED,
    dialect::Dialect,
    migrations::{APPLIED_VERSION, ensure_not_later, migrator},
};

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
const SQLITE_BUSY: i32 = 5;
/// The files that SQLite keeps beside a database, and would apply to whichever file next takes its name.
const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];
const SCRATCH_PREFIX: &str = ".nearhand-";

/// The file that a URL names, or `None` for PostgreSQL.
pub fn sqlite_file(url: &SecretUrl) -> anyhow::Result<Option<PathBuf>> {
    match super::dialect_of(url)? {
        Dialect::Sqlite => Ok(Some(path_of(url)?)),
        Dialect::Postgres => Ok(None),
    }
}

/// Copies one moment of the database to a new file that only its owner can read. Writers are not held up, and the
/// file appears only once it is whole.
pub async fn back_up(database: &Path, backup: &Path) -> anyhow::Result<()> {
    ensure!(
        database.is_file(),
        "there is no database at {}: pass serve's --data-dir or --database",
        database.display()
    );
    ensure!(!backup.exists(), "{} already exists: choose another name, or remove it first", backup.display());
    let directory = directory_of(backup)?;
    let draft = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempfile_in(&directory);
    let draft = draft.with_context(|| format!("writing to {}", directory.display()))?;
    let draft_path = draft.path().to_str().context("the backup's directory has a name that is not UTF-8")?;

    let mut connection = connect(database, BUSY_TIMEOUT).await?;
    let copied = sqlx::query("VACUUM INTO $1").bind(draft_path).execute(&mut connection).await;
    connection.close().await?;
    copied.with_context(|| format!("copying {}", database.display()))?;

    draft.as_file().sync_all()?;
    draft.persist_noclobber(backup).with_context(|| format!("creating {}", backup.display()))?;
    Ok(File::open(directory)?.sync_all()?)
}

pub struct Restored {
    /// Where the database that was there is kept.
    pub replaced: Option<PathBuf>,
    /// Whether that one was readable and came after the backup, so that tokens revoked meanwhile stay revoked.
    pub has_later_revocations: bool,
}

/// Puts a copy of `backup` in the database's place.
pub async fn restore(database: &Path, backup: &Path) -> anyhow::Result<Restored> {
    // SQLite follows links, and keeps its side files beside the real file.
    let target = if database.exists() { database.canonicalize()? } else { database.to_owned() };
    let directory = directory_of(&target)?;
    let scratch = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(&directory);
    let scratch = scratch.with_context(|| format!("writing to {}", directory.display()))?;
    let draft = scratch.path().join("draft.db");
    copy_with_log(backup, &draft).with_context(|| format!("copying {}", backup.display()))?;
    prepare(&draft).await.with_context(|| format!("{} cannot be restored", backup.display()))?;

    let _schema_lock = lock_schema(database).await?;
    let kept = with_suffix(&target, &Timestamp::now().strftime(".replaced-%Y%m%dT%H%M%S%.3fZ").to_string());
    let had_database = target.exists();
    let mut has_later_revocations = false;
    if had_database {
        ensure_unused(&target).await?;
        if let Ok(revocations) = revocations::read(&target).await {
            revocations::add(&draft, revocations).await?;
            has_later_revocations = revocations::are_of_one_deployment(&target, &draft).await;
        }
        copy_ownership(&target, &draft)?;
    }
    // Side files go even if their database has been deleted.
    for suffix in [""].into_iter().chain(SIDE_FILES) {
        unless_missing(fs::rename(with_suffix(&target, suffix), with_suffix(&kept, suffix)))?;
    }
    fs::rename(&draft, &target)?;
    File::open(directory)?.sync_all()?;
    Ok(Restored { replaced: had_database.then_some(kept), has_later_revocations })
}

/// A database that was not closed cleanly has its latest commits in its write-ahead log.
fn copy_with_log(from: &Path, to: &Path) -> io::Result<()> {
    copy_privately(from, to)?;
    unless_missing(copy_privately(&with_suffix(from, "-wal"), &with_suffix(to, "-wal")))
}

fn copy_privately(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = File::open(from)?;
    let mut copy = File::options().write(true).create_new(true).mode(0o600).open(to)?;
    io::copy(&mut source, &mut copy)?;
    copy.sync_all()
}

/// Checks a copy of a backup, and readies it to be served.
async fn prepare(draft: &Path) -> anyhow::Result<()> {
    let mut connection = connect(draft, BUSY_TIMEOUT).await?;
    let prepared = check_and_migrate(&mut connection).await;
    connection.close().await?;
    prepared
}

async fn check_and_migrate(connection: &mut SqliteConnection) -> anyhow::Result<()> {
    let report: String = sqlx::query_scalar("PRAGMA integrity_check(1)").fetch_one(&mut *connection).await?;
    ensure!(report == "ok", "it is damaged: {report}");
    let our_tables = "SELECT COUNT(*) = 2 FROM sqlite_schema WHERE name IN ('_sqlx_migrations', 'deployment')";
    let is_ours: bool = sqlx::query_scalar(our_tables).fetch_one(&mut *connection).await?;
    ensure!(is_ours, "it is not a Nearhand database");
    let version: i64 = sqlx::query_scalar(APPLIED_VERSION).fetch_one(&mut *connection).await?;
    ensure_not_later(version as usize)?;
    migrator(Dialect::Sqlite).run(&mut *connection).await?;
    connection.execute(MARK_AS_RESTORED).await?;
    Ok(())
}

/// Every connection to a database in WAL mode holds a shared lock on it, so an exclusive one proves that there is none.
async fn ensure_unused(database: &Path) -> anyhow::Result<()> {
    let locked = async {
        let mut connection = connect(database, Duration::ZERO).await?;
        let locked = connection.execute("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT").await;
        connection.close().await.and(locked)
    };
    match locked.await {
        Err(error) if is_busy(&error) => {
            bail!("{} is in use: stop every nearhand, and any other program that has it open", database.display())
        }
        // It may well be too damaged to open: that is what restores are for.
        _ => Ok(()),
    }
}

fn is_busy(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    // An extended result code has the primary one in its low byte.
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}

/// Whoever could open the old file can open the new one, even after a restore by root.
fn copy_ownership(from: &Path, to: &Path) -> io::Result<()> {
    let old = fs::metadata(from)?;
    if rustix::process::geteuid().is_root() {
        chown(to, Some(old.uid()), Some(old.gid()))?;
    }
    fs::set_permissions(to, old.permissions())
}

fn directory_of(file: &Path) -> anyhow::Result<PathBuf> {
    let file = std::path::absolute(file)?;
    Ok(file.parent().with_context(|| format!("{} cannot be a file", file.display()))?.to_owned())
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn unless_missing(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
