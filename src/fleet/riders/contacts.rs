//! Riders' names and phone numbers. They are in SQL alone, and no ping or order reads them.

use std::collections::{BTreeMap, HashMap};

use super::ProfileChange;
use crate::{
    ids::{FleetId, RiderId},
    store::{OnConflict, Result, Sql, Transaction, json, table_row},
};

#[derive(Clone, Default)]
pub struct Contact {
    pub name: Option<String>,
    pub phone: Option<String>,
}

table_row! {
    struct ContactRow<'a> in "rider_contacts" {
        rider_id: &'a RiderId,
        name: Option<String>,
        phone: Option<String>,
    }
}

#[derive(Clone)]
pub struct ContactTable {
    sql: Sql,
    fleet: FleetId,
}

impl ContactTable {
    pub fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    /// Of those of these riders who have any.
    pub async fn of(&self, riders: &[&RiderId]) -> Result<HashMap<RiderId, Contact>> {
        self.read(self.sql.pool(), riders).await
    }

    async fn read(
        &self,
        from: impl sqlx::Executor<'_, Database = sqlx::Any>,
        riders: &[&RiderId],
    ) -> Result<HashMap<RiderId, Contact>> {
        if riders.is_empty() {
            return Ok(HashMap::new());
        }
        let select = "SELECT rider_id, name, phone FROM rider_contacts WHERE fleet = $2 AND rider_id {in list}";
        let rows =
            sqlx::query_as(self.sql.dialect(select)).bind(json(riders)).bind(&self.fleet).fetch_all(from).await?;
        Ok(rows.into_iter().map(|(rider, name, phone)| (rider, Contact { name, phone })).collect())
    }

    /// The riders' rows must be locked.
    pub(super) async fn change(
        &self,
        transaction: &mut Transaction,
        changes: &[(RiderId, ProfileChange)],
    ) -> Result<()> {
        let changes = changes.iter().filter(|(_, change)| change.name.is_some() || change.phone.is_some());
        let riders: Vec<_> = changes.clone().map(|(rider, _)| rider).collect();
        let mut before = self.read(&mut **transaction, &riders).await?;
        let mut after = BTreeMap::new();
        for (rider, change) in changes {
            let contact = after.entry(rider).or_insert_with(|| before.remove(rider).unwrap_or_default());
            contact.name = change.name.clone().unwrap_or(contact.name.take());
            contact.phone = change.phone.clone().unwrap_or(contact.phone.take());
        }
        let as_row = |(rider_id, Contact { name, phone })| ContactRow { rider_id, name, phone };
        let rows: Vec<_> = after.into_iter().map(as_row).collect();
        self.sql.insert(transaction, &self.fleet, &rows, OnConflict::Replace { key: "rider_id" }).await
    }

    pub(super) async fn delete(&self, transaction: &mut Transaction, rider: &RiderId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM rider_contacts WHERE fleet = $1 AND rider_id = $2");
        delete.bind(&self.fleet).bind(rider).execute(&mut **transaction).await?;
        Ok(())
    }
}
