//! The `nearhand` binary as a child process.

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, ExitStatus},
};

use jiff::{SignedDuration, Timestamp};
use nearhand::{
    auth::{Claims, Role, Secret, Signer},
    store::child::OwnedChild,
};
use rustix::process::{Signal, kill_process};
use tempfile::TempDir;

use super::{Api, eventually};

pub const SECRET: &str = "a secret that only these tests use";

/// The one that was built with these tests, unless another is being compared with it.
fn binary() -> String {
    std::env::var("TEST_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_nearhand").into())
}

fn isolate(command: &mut Command) {
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("NEARHAND_")) {
        command.env_remove(name);
    }
    command.env("NEARHAND_SECRET", SECRET);
}

/// A command that ends by itself.
pub fn nearhand(args: &[&str]) -> Command {
    let mut command = Command::new(binary());
    isolate(command.args(args));
    command
}

/// What a command prints for a file with `--dry-run`, or its complaint.
pub fn dry_run(command: &[&str], content: impl AsRef<[u8]>, args: &[&str]) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let output = nearhand(command).arg("--dry-run").arg(file.path()).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

pub fn resident_mb(pid: u32) -> f64 {
    let (mut system, pid) = (sysinfo::System::new(), sysinfo::Pid::from_u32(pid));
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), false);
    system.process(pid).unwrap().memory() as f64 / 1e6
}

pub fn token(role: Role, fleet: Option<&str>, rider: Option<&str>) -> String {
    let (fleet, rider) = (fleet.map(|id| id.parse().unwrap()), rider.map(|id| id.parse().unwrap()));
    let claims = Claims::new(role, fleet, rider, Timestamp::now(), SignedDuration::from_hours(2));
    Signer::new(&Secret::new(SECRET.into()).unwrap(), None).unwrap().sign(&claims)
}

/// A running instance. It derefs to a client with an admin's token.
pub struct Service {
    api: Api,
    process: OwnedChild,
    directory: TempDir,
}

impl Service {
    /// `nearhand serve` with these arguments.
    pub async fn start(args: &[&str]) -> Self {
        Self::try_start(|command| command.arg("serve").args(args)).await.unwrap()
    }

    /// The error is what the process printed before it gave up.
    pub async fn try_start(configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<Self, String> {
        let directory = TempDir::new().unwrap();
        let log = directory.path().join("log");
        let mut command = OwnedChild::command(binary(), directory.path());
        isolate(&mut command);
        let output = File::create(&log).unwrap();
        command.current_dir(&directory).env("NEARHAND_LISTEN", "127.0.0.1:0").env("TMPDIR", directory.path());
        let mut process =
            OwnedChild::spawn(configure(command.stdout(output.try_clone().unwrap()).stderr(output))).unwrap();
        let url = eventually("the service listens", async || {
            let exited = process.process().try_wait().unwrap().is_some();
            let text = fs::read_to_string(&log).unwrap();
            let port = text
                .split_once("http://127.0.0.1:")
                .and_then(|(_, rest)| rest.split_once(|c: char| !c.is_ascii_digit()));
            port.map(|(port, _)| Ok(format!("http://127.0.0.1:{port}"))).or_else(|| exited.then(|| Err(text.clone())))
        });
        let api = Api::new(url.await?, token(Role::Admin, None, None));
        Ok(Self { api, process, directory })
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.directory().join("log")).unwrap()
    }

    /// The value that was last logged as `name=value`.
    pub fn logged(&self, name: &str) -> String {
        let log = self.log();
        log.rsplit_once(&format!(" {name}=")).unwrap().1.split_whitespace().next().unwrap().into()
    }

    pub fn pid(&self) -> u32 {
        self.process.pid().as_raw_pid() as u32
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.process.pid(), signal).unwrap();
    }

    pub async fn exit_status(&mut self) -> ExitStatus {
        eventually("the service exits", async || self.process.process().try_wait().unwrap()).await
    }

    /// Runs a command that is a client of this instance, and returns whether it succeeded and all that it printed.
    pub async fn run(&self, args: &[&str]) -> (bool, String) {
        let mut command = nearhand(args);
        command.env("NEARHAND_URL", &self.url).env("NEARHAND_TOKEN", &self.token);
        let output = tokio::process::Command::from(command).kill_on_drop(true).output().await.unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    /// Writes a file, and returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.directory().join(name);
        fs::write(&path, content).unwrap();
        path.to_str().unwrap().into()
    }
}

impl std::ops::Deref for Service {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl std::fmt::Debug for Service {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.url)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "--- log of {}\n{}",
                self.url,
                fs::read_to_string(self.directory().join("log")).unwrap_or_default()
            );
        }
    }
}
