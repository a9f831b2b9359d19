//! A deployment's stores, on which a test starts as many instances as it likes.

use nearhand::store::Sql;
use sqlx::{AssertSqlSafe, Executor};
use tempfile::TempDir;

use super::{RedisServers, Service, postgres};

pub struct Stack {
    pub redis: RedisServers,
    pub database: String,
    _directory: TempDir,
}

impl Stack {
    /// The stores that the environment chooses.
    pub async fn new() -> Self {
        let on_postgres = std::env::var("TEST_DATABASE").is_ok_and(|kind| kind == "postgres");
        Self::of(RedisServers::from_env().await, on_postgres).await
    }

    pub async fn of(redis: RedisServers, on_postgres: bool) -> Self {
        let directory = TempDir::new().unwrap();
        let sqlite = format!("sqlite://{}/test.db", directory.path().display());
        Self {
            redis,
            database: if on_postgres { postgres::new_database().await } else { sqlite },
            _directory: directory,
        }
    }

    /// New stores, and one instance on them.
    pub async fn with_service() -> (Self, Service) {
        let stack = Self::new().await;
        let service = stack.serve().await;
        (stack, service)
    }

    pub async fn serve(&self) -> Service {
        self.serve_with(&[]).await
    }

    pub async fn serve_with(&self, extra: &[&str]) -> Service {
        let started = Service::try_start(|command| {
            command.arg("serve").args(self.redis.args()).env("NEARHAND_DATABASE", &self.database).args(extra)
        });
        started.await.unwrap()
    }

    pub async fn connect(&self) -> Sql {
        Sql::open(&self.database.parse().unwrap()).await.unwrap()
    }

    /// Runs SQL as another program would.
    pub async fn execute(&self, statements: &str) {
        self.connect().await.pool().execute(AssertSqlSafe(statements.to_owned())).await.unwrap();
    }

    pub async fn count(&self, from: &str) -> i64 {
        let select = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {from}")));
        select.fetch_one(self.connect().await.pool()).await.unwrap()
    }
}
