//! The SQL for the pictures that prove one fleet's deliveries. They are deleted with their orders, by their key.

use crate::{
    dispatch::order::{Picture, PictureKind},
    ids::{FleetId, OrderId},
    store::{Result, Sql, Transaction, from_row},
};

pub struct StoredPicture {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

from_row!(StoredPicture { media_type, bytes });

#[derive(Clone)]
pub struct PictureTable {
    sql: Sql,
    fleet: FleetId,
}

impl PictureTable {
    pub(super) fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    /// The last of its kind that any of the order's riders sent.
    pub async fn get(&self, order: &OrderId, kind: PictureKind) -> Result<Option<StoredPicture>> {
        let select =
            sqlx::query_as("SELECT media_type, bytes FROM pictures WHERE fleet = $1 AND order_id = $2 AND kind = $3");
        Ok(select.bind(&self.fleet).bind(order).bind(<&str>::from(kind)).fetch_optional(self.sql.pool()).await?)
    }

    pub(super) async fn save(&self, transaction: &mut Transaction, order: &OrderId, picture: &Picture) -> Result<()> {
        let upsert = "INSERT INTO pictures (fleet, order_id, kind, media_type, bytes) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (fleet, order_id, kind) DO UPDATE SET media_type = excluded.media_type, bytes = excluded.bytes";
        let upsert = sqlx::query(upsert).bind(&self.fleet).bind(order).bind(<&str>::from(picture.kind));
        upsert.bind(picture.media_type).bind(&picture.bytes[..]).execute(&mut **transaction).await?;
        Ok(())
    }
}
