//! The SQL for riders' subscriptions, and for how far each fleet's order log has been followed.

use jiff::Timestamp;
use url::Url;

use super::BrowserKeys;
use crate::{
    auth::Lifetime,
    ids::{FleetId, RiderId},
    store::{Result, Sql, from_row, json, parse_or_report},
};

/// The browser in which a rider is told.
#[derive(Clone)]
pub struct Subscription {
    pub fleet: FleetId,
    pub rider: RiderId,
    /// Whoever knows it and the keys can make the phone sound, so it is in no answer or log.
    pub endpoint: Url,
    pub keys: BrowserKeys,
    /// An `https:` or `mailto:` address of the operator's, which some push services insist on.
    pub contact: String,
    /// Of the token that subscribed.
    pub lifetime: Lifetime,
    /// It is told of no order event up to this one.
    pub after_id: i64,
}

struct Row {
    rider_id: RiderId,
    endpoint: String,
    public_key: Vec<u8>,
    auth_secret: Vec<u8>,
    contact: String,
    issued_ms: i64,
    expires_ms: i64,
    after_id: i64,
}

from_row!(Row { rider_id, endpoint, public_key, auth_secret, contact, issued_ms, expires_ms, after_id });

impl Row {
    /// `None` if another program has broken it. The rider's page then subscribes again.
    fn read(self, fleet: &FleetId) -> Option<Subscription> {
        Some(Subscription {
            fleet: fleet.clone(),
            rider: self.rider_id,
            endpoint: self.endpoint.parse().ok()?,
            keys: BrowserKeys { public_key: self.public_key, auth_secret: self.auth_secret },
            contact: self.contact,
            lifetime: Lifetime { issued_ms: self.issued_ms, expires_ms: self.expires_ms },
            after_id: self.after_id,
        })
    }
}

#[derive(Clone)]
pub struct Subscriptions {
    sql: Sql,
}

impl Subscriptions {
    pub(super) fn new(sql: Sql) -> Self {
        Self { sql }
    }

    /// It replaces the rider's last, and that of any other rider who had the same browser.
    pub async fn put(&self, new: &Subscription) -> Result<()> {
        let mut transaction = self.sql.begin().await?;
        let delete = "DELETE FROM push_subscriptions WHERE endpoint = $3 AND NOT (fleet = $1 AND rider_id = $2)";
        let delete = sqlx::query(delete).bind(&new.fleet).bind(&new.rider).bind(new.endpoint.as_str());
        delete.execute(&mut *transaction).await?;
        // A repeat keeps its `after_id`, or it would skip a push that is about to be sent.
        let upsert = "INSERT INTO push_subscriptions
                (fleet, rider_id, endpoint, public_key, auth_secret, contact, issued_ms, expires_ms, after_id)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (fleet, rider_id) DO UPDATE
            SET endpoint = excluded.endpoint, public_key = excluded.public_key, auth_secret = excluded.auth_secret,
                contact = excluded.contact, issued_ms = excluded.issued_ms, expires_ms = excluded.expires_ms";
        sqlx::query(upsert)
            .bind(&new.fleet)
            .bind(&new.rider)
            .bind(new.endpoint.as_str())
            .bind(new.keys.public_key.clone())
            .bind(new.keys.auth_secret.clone())
            .bind(&new.contact)
            .bind(new.lifetime.issued_ms)
            .bind(new.lifetime.expires_ms)
            .bind(new.after_id)
            .execute(&mut *transaction)
            .await?;
        let start = sqlx::query("INSERT INTO push_cursors (fleet, followed_id) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        start.bind(&new.fleet).bind(new.after_id).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn of_rider(&self, fleet: &FleetId, rider: &RiderId) -> Result<Option<Subscription>> {
        Ok(self.of_riders(fleet, &[rider]).await?.pop())
    }

    pub(super) async fn of_riders(&self, fleet: &FleetId, riders: &[&RiderId]) -> Result<Vec<Subscription>> {
        if riders.is_empty() {
            return Ok(Vec::new());
        }
        let select = "SELECT rider_id, endpoint, public_key, auth_secret, contact, issued_ms, expires_ms, after_id
            FROM push_subscriptions WHERE fleet = $2 AND rider_id {in list}";
        let select = sqlx::query_as(self.sql.dialect(select)).bind(json(riders)).bind(fleet);
        let rows: Vec<Row> = select.fetch_all(self.sql.pool()).await?;
        Ok(rows.into_iter().filter_map(|row| row.read(fleet)).collect())
    }

    pub(super) async fn is_current(&self, subscription: &Subscription) -> Result<bool> {
        let stored = self.of_rider(&subscription.fleet, &subscription.rider).await?;
        Ok(stored.is_some_and(|stored| stored.endpoint == subscription.endpoint))
    }

    pub async fn delete(&self, fleet: &FleetId, rider: &RiderId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM push_subscriptions WHERE fleet = $1 AND rider_id = $2");
        self.sql.write(delete.bind(fleet).bind(rider)).await.map(drop)
    }

    pub(super) async fn delete_endpoint(&self, endpoint: &Url) -> Result<()> {
        let delete = sqlx::query("DELETE FROM push_subscriptions WHERE endpoint = $1");
        self.sql.write(delete.bind(endpoint.as_str())).await.map(drop)
    }

    pub(super) async fn delete_expired(&self, now: Timestamp) -> Result<()> {
        let delete = sqlx::query("DELETE FROM push_subscriptions WHERE expires_ms <= $1");
        self.sql.write(delete.bind(now.as_millisecond())).await.map(drop)
    }

    /// The fleets that have a subscription, and order events that have yet to be followed.
    pub async fn fleets_due(&self) -> Result<Vec<FleetId>> {
        // `MIN` reads one end of an index, where an `EXISTS` may read the table.
        let select = "SELECT fleets.id FROM push_cursors JOIN fleets ON fleets.id = push_cursors.fleet
            WHERE removal IS NULL AND log_head > followed_id
            AND (SELECT MIN(rider_id) FROM push_subscriptions WHERE push_subscriptions.fleet = fleets.id) IS NOT NULL";
        let ids: Vec<String> = sqlx::query_scalar(select).fetch_all(self.sql.pool()).await?;
        Ok(ids.iter().filter_map(|id| parse_or_report("fleets", id)).collect())
    }

    pub(super) async fn followed_id(&self, fleet: &FleetId) -> Result<Option<i64>> {
        let select = sqlx::query_scalar("SELECT followed_id FROM push_cursors WHERE fleet = $1");
        Ok(select.bind(fleet).fetch_optional(self.sql.pool()).await?)
    }

    /// Returns whether the events between are the caller's to send: another instance may have moved the cursor first.
    pub(super) async fn advance(&self, fleet: &FleetId, from_id: i64, to_id: i64) -> Result<bool> {
        let update = sqlx::query("UPDATE push_cursors SET followed_id = $3 WHERE fleet = $1 AND followed_id = $2");
        Ok(self.sql.write(update.bind(fleet).bind(from_id).bind(to_id)).await? > 0)
    }
}
