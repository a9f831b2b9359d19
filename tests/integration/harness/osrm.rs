//! A real OSRM server, from the programs that `.ci/install osrm` fetches.

use std::{
    fs,
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use nearhand::store::child::OwnedChild;
use rustix::process::Pid;
use tempfile::TempDir;

use super::{free_port, until};

pub struct Osrm {
    pub url: String,
    process: OwnedChild,
    _directory: TempDir,
}

/// The folder that holds `bin` and `share`.
fn home() -> PathBuf {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools-osrm/osrm");
    std::env::var_os("TEST_OSRM_HOME").map_or(installed, PathBuf::from)
}

impl Osrm {
    /// Extracts a map for one of OSRM's own profiles, and runs more of its programs on it, each on one thread.
    pub async fn prepare(extract: &Path, profile: &str, programs: &[&str]) -> TempDir {
        let directory = TempDir::new().unwrap();
        fs::copy(extract, directory.path().join("map.osm.pbf")).unwrap();
        let script = home().join(format!("share/profiles/{profile}.lua"));
        let extracting = ("osrm-extract", vec!["--profile", script.to_str().unwrap(), "map.osm.pbf"]);
        for (program, args) in [extracting].into_iter().chain(programs.iter().map(|&name| (name, vec!["map.osrm"]))) {
            let mut command = Command::new(home().join("bin").join(program));
            command.current_dir(&directory).args(["--threads", "1"]).args(args);
            let output = tokio::process::Command::from(command).kill_on_drop(true).output().await;
            let output = output.expect("OSRM is missing: run `.ci/install osrm`");
            assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        }
        directory
    }

    /// Serves an extract as a contraction hierarchy.
    pub async fn start(extract: &Path, profile: &str, options: &[&str]) -> Self {
        let directory = Self::prepare(extract, profile, &["osrm-contract"]).await;
        let port = free_port();
        let mut command = OwnedChild::command(home().join("bin/osrm-routed"), directory.path());
        command.current_dir(&directory).args(["-i", "127.0.0.1", "-p", &port.to_string(), "--verbosity", "ERROR"]);
        let process = OwnedChild::spawn(command.args(options).arg("map.osrm").stdout(Stdio::null())).unwrap();
        until("OSRM listens", async || TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
        Self { url: format!("http://127.0.0.1:{port}"), process, _directory: directory }
    }

    pub fn pid(&self) -> Pid {
        self.process.pid()
    }
}
