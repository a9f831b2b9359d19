//! One PostgreSQL for the whole run, with a database for each test; servers with other settings; and `PgBouncer`.

use std::{
    fs,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use nearhand::store::child::OwnedChild;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tempfile::TempDir;
use tokio::sync::OnceCell;
use url::Url;

use super::{eventually, free_port, until};

const NOBODY: u32 = 65_534;

/// Debian and Homebrew keep the servers' programs off PATH.
fn program(name: &str) -> PathBuf {
    let versions =
        ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt"].into_iter().flat_map(fs::read_dir).flatten();
    let folders = versions.flatten().map(|version| version.path().join("bin")).chain(["/usr/sbin".into()]);
    let installed = folders.map(|folder| folder.join(name)).filter(|path| path.exists());
    let found = which::which(name).ok().or(installed.max());
    found.unwrap_or_else(|| panic!("{name} is not installed: `make test` installs it"))
}

/// Has a command run in `directory`, and not as root, which PostgreSQL and `PgBouncer` refuse.
fn unprivileged<'a>(command: &'a mut Command, directory: &Path) -> &'a mut Command {
    if rustix::process::geteuid().is_root() {
        chown(directory, Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir(directory).env("LC_ALL", "C")
}

fn run_in(directory: &Path, name: &str, args: &str) {
    let output = unprivileged(Command::new(program(name)).args(args.split_whitespace()), directory).output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
}

pub struct PostgresServer {
    port: u16,
    _process: OwnedChild,
    directory: TempDir,
}

impl PostgresServer {
    /// Each setting is `name=value`.
    pub fn start(settings: &[&str]) -> Self {
        Self::start_in(TempDir::new().unwrap(), settings)
    }

    /// A server that speaks TLS, and the file of its self-signed certificate.
    pub fn start_with_tls() -> (Self, PathBuf) {
        let directory = TempDir::new().unwrap();
        let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 \
            -addext basicConstraints=critical,CA:FALSE -keyout key.pem -out certificate.pem";
        run_in(directory.path(), "openssl", request);
        let server =
            Self::start_in(directory, &["ssl=on", "ssl_key_file=../key.pem", "ssl_cert_file=../certificate.pem"]);
        let certificate = server.directory.path().join("certificate.pem");
        (server, certificate)
    }

    fn start_in(directory: TempDir, settings: &[&str]) -> Self {
        run_in(
            directory.path(),
            "initdb",
            "--no-sync --auth=trust --username=postgres --encoding=UTF8 --no-locale data",
        );
        let port = free_port();
        let mut serve = OwnedChild::command(program("postgres"), directory.path());
        serve.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-N", "400", "-p", &port.to_string()]);
        for setting in ["dynamic_shared_memory_type=mmap"].iter().chain(settings) {
            serve.args(["-c", setting]);
        }
        let process = OwnedChild::spawn(unprivileged(serve.stderr(Stdio::null()), directory.path())).unwrap();
        Self { port, _process: process, directory }
    }

    /// The URL of a new, empty database.
    pub async fn new_database(&self) -> String {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let server = format!("postgres://postgres@127.0.0.1:{}", self.port);
        let name = format!("test{}", CREATED.fetch_add(1, Relaxed));
        let mut connection = eventually("PostgreSQL answers", async || PgConnection::connect(&server).await.ok()).await;
        connection.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
        format!("{server}/{name}")
    }
}

/// The URL of a new, empty database on the shared server.
pub async fn new_database() -> String {
    static SERVER: OnceCell<PostgresServer> = OnceCell::const_new();
    SERVER.get_or_init(async || PostgresServer::start(&["fsync=off"])).await.new_database().await
}

/// Runs statements on either kind of database, with no migration first and in a session of their own.
pub async fn run_sql(url: &str, statements: &str) -> sqlx::Result<()> {
    sqlx::any::install_default_drivers();
    let mut connection = sqlx::AnyConnection::connect(url).await?;
    connection.execute(AssertSqlSafe(statements.to_owned())).await?;
    connection.close().await
}

/// The URL of a new database, into which a dump of this one has been restored.
pub async fn restored_copy(url: &str) -> String {
    let (directory, copy) = (TempDir::new().unwrap(), new_database().await);
    run_in(directory.path(), "pg_dump", &format!("--format=custom --file=backup {url}"));
    run_in(directory.path(), "pg_restore", &format!("--clean --if-exists --single-transaction --dbname={copy} backup"));
    copy
}

pub struct PgBouncer {
    /// The database's URL, through the pooler.
    pub url: String,
    _process: OwnedChild,
    _directory: TempDir,
}

impl PgBouncer {
    /// `settings` is lines of `pgbouncer.ini`.
    pub async fn before(database: &str, settings: &str) -> Self {
        let (directory, port) = (TempDir::new().unwrap(), free_port());
        let mut url: Url = database.parse().unwrap();
        let config = format!(
            "[databases]\n* = host=127.0.0.1 port={} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\n{settings}\n",
            url.port().unwrap()
        );
        fs::write(directory.path().join("pgbouncer.ini"), config).unwrap();
        let mut serve = OwnedChild::command(program("pgbouncer"), directory.path());
        serve.arg("pgbouncer.ini").stderr(Stdio::null());
        let process = OwnedChild::spawn(unprivileged(&mut serve, directory.path())).unwrap();
        until("PgBouncer listens", async || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
        url.set_port(Some(port)).unwrap();
        Self { url: url.into(), _process: process, _directory: directory }
    }
}
