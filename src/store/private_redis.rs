//! The Redis that `serve` runs for itself when it is given none.

use std::{
    fs,
    os::unix::{fs::PermissionsExt, net::UnixStream},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, bail};
use tempfile::TempDir;
use tokio::time::sleep;

use super::{SecretUrl, child::OwnedChild};

const INSTALL: &str =
    if cfg!(target_os = "macos") { "brew install valkey" } else { "sudo apt-get install redis-server" };

/// Listens only on a Unix socket in a directory that only this user can enter, and saves nothing: the next ping
/// restores a position, and SQL restores the rest.
pub struct PrivateRedis {
    program: PathBuf,
    process: Option<OwnedChild>,
    // Not the data directory, whose path may be longer than a socket's address can be.
    directory: TempDir,
}

impl PrivateRedis {
    pub async fn start() -> anyhow::Result<Self> {
        let program = which::which("valkey-server").or_else(|_| which::which("redis-server")).ok().with_context(|| {
            format!("neither valkey-server nor redis-server is on PATH: install one with `{INSTALL}`, or pass --redis URL")
        })?;
        let private = fs::Permissions::from_mode(0o700);
        let directory = tempfile::Builder::new().prefix("nearhand-").permissions(private).tempdir()?;
        let mut redis = Self { program, process: None, directory };
        redis.launch().await?;
        Ok(redis)
    }

    pub fn url(&self) -> anyhow::Result<SecretUrl> {
        Ok(format!("redis+unix://{}", self.socket().display()).parse()?)
    }

    /// Restarts Redis whenever it dies. Dropping the future stops it.
    pub async fn supervise(mut self) {
        loop {
            sleep(Duration::from_millis(100)).await;
            if !self.is_running() {
                tracing::warn!("the private Redis has stopped; restarting it");
                if let Err(error) = self.launch().await {
                    tracing::error!("{error:#}");
                    sleep(Duration::from_secs(1)).await;
                }
            }
        }
    }

    fn socket(&self) -> PathBuf {
        self.directory.path().join("redis.sock")
    }

    fn is_running(&mut self) -> bool {
        self.process.as_mut().is_some_and(|redis| matches!(redis.process().try_wait(), Ok(None)))
    }

    async fn launch(&mut self) -> anyhow::Result<()> {
        let log = self.directory.path().join("redis.log");
        let mut command = OwnedChild::command(&self.program, self.directory.path());
        command.current_dir(&self.directory).env_remove("NEARHAND_SECRET").stdout(fs::File::create(&log)?);
        command.args(["--port", "0", "--save", "", "--appendonly", "no", "--loglevel", "warning"]);
        command.arg("--unixsocket").arg(self.socket());
        let pid = self.process.insert(OwnedChild::spawn(&mut command)?).pid();
        while UnixStream::connect(self.socket()).is_err() {
            if !self.is_running() {
                bail!("{} stopped as it started: {}", self.program.display(), fs::read_to_string(log)?.trim());
            }
            sleep(Duration::from_millis(5)).await;
        }
        tracing::info!(pid = pid.as_raw_pid(), socket = %self.socket().display(), "started a private Redis");
        Ok(())
    }
}
