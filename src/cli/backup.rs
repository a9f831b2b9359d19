//! `nearhand backup` and `nearhand restore`

use std::{fs::DirBuilder, os::unix::fs::DirBuilderExt, path::PathBuf};

use anyhow::Context;

use super::serve::DEFAULT_DATA_DIR;
use crate::store::{SecretUrl, Sql, backup};

const POSTGRES_BACKUP: &str = "this command is for SQLite: back up PostgreSQL with \
    `pg_dump --format=custom --file=FILE DATABASE_URL`";
const POSTGRES_RESTORE: &str = "this command is for SQLite: to restore PostgreSQL, stop every instance and run \
    `pg_restore --clean --if-exists --single-transaction --dbname=DATABASE_URL FILE`, into an empty database if the \
    backup is from an older release";

#[derive(clap::Args)]
pub struct Args {
    /// The backup
    file: PathBuf,
    /// As given to `serve`
    #[arg(long, env = "NEARHAND_DATA_DIR", default_value = DEFAULT_DATA_DIR)]
    data_dir: PathBuf,
    /// As given to `serve` [default: nearhand.db in the data directory]
    // Text, because clap would quote a URL that it cannot parse, password and all.
    #[arg(long, env = "NEARHAND_DATABASE", hide_env_values = true, value_name = "URL")]
    database: Option<String>,
}

impl Args {
    pub async fn back_up(self) -> anyhow::Result<()> {
        let database = self.sqlite_file()?.context(POSTGRES_BACKUP)?;
        backup::back_up(&database, &self.file).await?;
        println!(
            "Backed up {} to {}. The secret is not in it: keep that too.",
            database.display(),
            self.file.display()
        );
        Ok(())
    }

    pub async fn restore(self) -> anyhow::Result<()> {
        let database = self.sqlite_file()?.context(POSTGRES_RESTORE)?;
        if self.database.is_none() {
            let created = DirBuilder::new().recursive(true).mode(0o700).create(&self.data_dir);
            created.with_context(|| format!("creating {}", self.data_dir.display()))?;
        }
        let restored = backup::restore(&database, &self.file).await?;
        println!("Restored {} from {}.", database.display(), self.file.display());
        println!("Orders and riders erased since the backup are back: erase them again.");
        if !restored.has_later_revocations {
            println!("Tokens revoked since the backup work, as no later database could be read: revoke them again.");
        }
        if let Some(kept) = restored.replaced {
            println!("The database that it replaced is kept as {}", kept.display());
        }
        Ok(())
    }

    /// `None` for PostgreSQL.
    fn sqlite_file(&self) -> anyhow::Result<Option<PathBuf>> {
        match &self.database {
            Some(url) => backup::sqlite_file(&url.parse::<SecretUrl>().context("--database is not a URL")?),
            None => Ok(Some(self.data_dir.join(Sql::DEFAULT_FILE))),
        }
    }
}
