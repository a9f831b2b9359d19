//! Searches every table and key for what should have been erased.

use std::collections::BTreeSet;

use nearhand::spatial::Position;
use sqlx::{AssertSqlSafe, Row};

use crate::harness::Stack;

/// A value in SQL, or the name or the contents of a key.
struct Stored {
    place: String,
    bytes: Vec<u8>,
}

impl Stored {
    fn holds(&self, wanted: &[u8]) -> bool {
        self.bytes.windows(wanted.len()).any(|window| window == wanted)
    }

    /// As text, as a packed fix or a double, or as the sum of an hour's differences.
    fn holds_latitude_of(&self, position: Position) -> bool {
        let [lat_e7, _] = position.to_e7();
        let is_in_hour = || {
            let differences: Vec<(u32, i32, i32)> = postcard::from_bytes(&self.bytes).unwrap_or_default();
            let mut latitude = 0_i32;
            differences.iter().any(|(_, north, ..)| {
                latitude = latitude.wrapping_add(*north);
                latitude == lat_e7
            })
        };
        self.holds(&position.lat().to_string().as_bytes()[..8])
            || self.holds(&lat_e7.to_le_bytes())
            || self.holds(&position.lat().to_le_bytes())
            || (self.place == "trail_hours" && is_in_hour())
    }
}

/// Every table and key with this text in it, or in its name.
pub async fn places_holding(stack: &Stack, text: &str) -> BTreeSet<String> {
    everything(stack)
        .await
        .into_iter()
        .filter(|stored| stored.holds(text.as_bytes()))
        .map(|stored| stored.place)
        .collect()
}

/// Every table and key with this position in it, in any form. Its latitude must have seven decimals.
pub async fn places_showing(stack: &Stack, position: Position) -> BTreeSet<String> {
    everything(stack)
        .await
        .into_iter()
        .filter(|stored| stored.holds_latitude_of(position))
        .map(|stored| stored.place)
        .collect()
}

async fn everything(stack: &Stack) -> Vec<Stored> {
    let mut all = Vec::new();
    let sql = stack.connect().await;
    let rows = async |select: String| sqlx::query(AssertSqlSafe(select)).fetch_all(sql.pool()).await.unwrap();
    let columns = if stack.database.starts_with("sqlite") {
        "SELECT t.name, 'CAST(\"' || c.name || '\" AS BLOB)' FROM sqlite_master AS t, pragma_table_info(t.name) AS c
            WHERE t.type = 'table'"
    } else {
        "SELECT table_name::text, CASE WHEN data_type = 'bytea' THEN quote_ident(column_name)
            ELSE 'convert_to(' || quote_ident(column_name) || '::text, ''UTF8'')' END
            FROM information_schema.columns WHERE table_schema = 'public'"
    };
    for column in rows(columns.into()).await {
        let (table, bytes): (String, String) = (column.get(0), column.get(1));
        let values = rows(format!("SELECT {bytes} FROM {table} WHERE {bytes} IS NOT NULL")).await;
        all.extend(values.iter().map(|row| Stored { place: table.clone(), bytes: row.get(0) }));
    }

    // Uncompressed, a dump shows even what a stream has only marked as deleted.
    stack.redis.call_masters::<()>("CONFIG SET rdbcompression no");
    for key in stack.redis.keys("*") {
        let dump: Option<Vec<u8>> = stack.redis.call(&format!("DUMP {key}"));
        let place = key.replace("nearhand:v1:{default}", "F");
        all.extend([key.into_bytes(), dump.unwrap_or_default()].map(|bytes| Stored { place: place.clone(), bytes }));
    }
    all
}
