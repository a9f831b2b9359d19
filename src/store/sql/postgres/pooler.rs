//! Refuses a connection pooler, such as `PgBouncer`, that is set up in a way that cannot work, and names the setting.

use anyhow::ensure;
use sqlx::{AnyConnection, Connection, Executor, Row};

/// sqlx always sends this parameter, and `PgBouncer` refuses any that it has not been told of.
pub fn explain_refusal(error: sqlx::Error) -> anyhow::Error {
    let is_about_parameter =
        error.as_database_error().is_some_and(|error| error.message().contains("extra_float_digits"));
    let error = anyhow::Error::from(error);
    match is_about_parameter {
        true => error.context("set `ignore_startup_parameters = extra_float_digits` in pgbouncer.ini"),
        false => error,
    }
}

/// Prepared statements, our timeouts and the migrations' lock all belong to a session, so each connection must keep one.
pub async fn ensure_own_session(first: &mut AnyConnection, mut second: AnyConnection) -> anyhow::Result<()> {
    // A pooler that lends the session last used gives both the same. One that lends them in turn changes the first's.
    let before = session_id(first).await?;
    let again = session_id(first).await?;
    let other = session_id(&mut second).await?;
    let after = session_id(first).await?;
    second.close().await?;
    ensure!(
        before == again && before == after && before != other,
        "a connection pooler is sharing sessions between connections: set `pool_mode = session` for this database in \
         pgbouncer.ini, or connect to PostgreSQL directly"
    );
    Ok(())
}

/// Sent as plain text, since a prepared statement would stay behind in a shared session.
async fn session_id(connection: &mut AnyConnection) -> sqlx::Result<i32> {
    connection.fetch_one("SELECT pg_backend_pid()").await?.try_get(0)
}
