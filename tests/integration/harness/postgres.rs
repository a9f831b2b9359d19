//! One PostgreSQL for the whole run, with a database for each test.

use std::{
    fs,
    os::unix::{fs::chown, process::CommandExt},
    path::PathBuf,
    process::{Command, Stdio},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use nearhand::store::child::Tethered;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tokio::sync::OnceCell;

use super::{eventually, free_port};

const NOBODY: u32 = 65_534;

/// Debian and Homebrew keep the server's programs off PATH.
fn program(name: &str) -> PathBuf {
    let versions =
        ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt"].into_iter().flat_map(fs::read_dir).flatten();
    let installed =
        versions.flatten().map(|version| version.path().join("bin").join(name)).filter(|path| path.exists());
    which::which(name).ok().or(installed.max()).expect("PostgreSQL is not installed: `make test` installs it")
}

fn start() -> (u16, Tethered) {
    // The tether removes it when the tests end.
    let (directory, port) = (tempfile::tempdir().unwrap().keep(), free_port());
    let mut init = Command::new(program("initdb"));
    init.args(["--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "data"]);
    let mut serve = Tethered::command(program("postgres"), &directory);
    serve.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-N", "400", "-p", &port.to_string()]).stderr(Stdio::null());
    serve.args(["-c", "dynamic_shared_memory_type=mmap"]);
    for command in [&mut init, &mut serve] {
        command.current_dir(&directory).env("LC_ALL", "C");
        // PostgreSQL refuses to run as root.
        if rustix::process::geteuid().is_root() {
            chown(&directory, Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
    }
    let output = init.output().unwrap();
    assert!(output.status.success(), "initdb: {}", String::from_utf8_lossy(&output.stderr));
    (port, Tethered::spawn(&mut serve).unwrap())
}

/// The URL of a new, empty database.
pub async fn new_database() -> String {
    static SERVER: OnceCell<(u16, Tethered)> = OnceCell::const_new();
    static CREATED: AtomicU32 = AtomicU32::new(0);
    let (port, _) = SERVER.get_or_init(async || start()).await;
    let (server, name) =
        (format!("postgres://postgres@127.0.0.1:{port}"), format!("test{}", CREATED.fetch_add(1, Relaxed)));
    let mut connection = eventually("PostgreSQL answers", async || PgConnection::connect(&server).await.ok()).await;
    connection.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
    format!("{server}/{name}")
}
