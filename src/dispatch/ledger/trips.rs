//! The SQL for one fleet's trips: a row for each rider who holds an offer or an order.

use std::collections::HashSet;

use jiff::Timestamp;
use sqlx::{Any, Executor};

use crate::{
    dispatch::{
        rules::WorkingSet,
        trip::{Trip, Unrouted},
    },
    ids::{self, FleetId, RiderId},
    store::{Error, OnConflict, Result, Sql, Transaction, from_row, json, report_unreadable, table_row},
};

table_row! {
    struct TripRow in "trips" {
        rider_id: RiderId,
        version: i64,
        order_ids: String,
        offer_id: Option<String>,
        free_ms: Option<i64>,
        unrouted: Option<String>,
        itinerary: String,
        ride: Option<String>,
    }
}

from_row!(TripRow { rider_id, version, order_ids, offer_id, free_ms, unrouted, itinerary, ride });

macro_rules! select_trips {
    ($rest:literal) => {
        concat!(
            "SELECT rider_id, trips.version, order_ids, offer_id, free_ms, unrouted, itinerary, ride FROM trips ",
            $rest
        )
    };
}

pub struct RiderTrip {
    pub rider: RiderId,
    pub trip: Trip,
}

impl TripRow {
    fn of(rider: &RiderId, trip: &Trip, set: &WorkingSet) -> Self {
        Self {
            rider_id: rider.clone(),
            version: trip.version,
            order_ids: ids::join(&trip.order_ids),
            offer_id: set.offer_to(rider).first().and_then(|order| order.offer_id().cloned()),
            free_ms: trip.free_at.map(Timestamp::as_millisecond),
            unrouted: trip.unrouted.map(|unrouted| <&str>::from(unrouted).into()),
            itinerary: json(&trip.itinerary),
            ride: trip.ride.as_ref().map(json),
        }
    }

    /// A plan that cannot be read is reported, and is made afresh from the orders when the trip next changes.
    fn read(self) -> Result<RiderTrip> {
        let itinerary = serde_json::from_str(&self.itinerary).inspect_err(|error| {
            // The parser's complaint may quote a position.
            report_unreadable(
                "trips",
                self.rider_id.as_str(),
                &Error::malformed(format!("at byte {}", error.column())),
            );
        });
        let trip = Trip {
            version: self.version,
            order_ids: ids::split(&self.order_ids).map_err(Error::malformed)?,
            itinerary: itinerary.unwrap_or_default(),
            free_at: self.free_ms.map(Timestamp::from_millisecond).transpose().map_err(Error::malformed)?,
            ride: self.ride.as_deref().map(serde_json::from_str).transpose().map_err(Error::malformed)?,
            unrouted: self.unrouted.as_deref().map(str::parse::<Unrouted>).transpose().map_err(Error::malformed)?,
        };
        Ok(RiderTrip { rider: self.rider_id, trip })
    }
}

fn read_all(rows: Vec<TripRow>) -> Result<Vec<RiderTrip>> {
    rows.into_iter().map(TripRow::read).collect()
}

#[derive(Clone)]
pub struct TripTable {
    sql: Sql,
    fleet: FleetId,
}

impl TripTable {
    pub(super) fn new(sql: Sql, fleet: FleetId) -> Self {
        Self { sql, fleet }
    }

    /// The trips that these riders have, with no lock.
    pub async fn get(&self, riders: &[&RiderId]) -> Result<Vec<RiderTrip>> {
        self.of_riders(self.sql.pool(), riders).await
    }

    pub(super) async fn of_riders(
        &self,
        from: impl Executor<'_, Database = Any>,
        riders: &[&RiderId],
    ) -> Result<Vec<RiderTrip>> {
        if riders.is_empty() {
            return Ok(Vec::new());
        }
        let select = self.sql.dialect(select_trips!("WHERE fleet = $2 AND rider_id {in list}"));
        read_all(sqlx::query_as(select).bind(json(riders)).bind(&self.fleet).fetch_all(from).await?)
    }

    /// A page, in the order of the riders' ids.
    pub async fn page(&self, after: Option<&RiderId>, limit: usize) -> Result<Vec<RiderTrip>> {
        let select = sqlx::query_as(select_trips!("WHERE fleet = $1 AND rider_id > $2 ORDER BY rider_id LIMIT $3"));
        let select = select.bind(&self.fleet).bind(after.map_or("", RiderId::as_str)).bind(limit as i64);
        read_all(select.fetch_all(self.sql.pool()).await?)
    }

    /// Those whose rider is expected to be free, and to take offers, between two times. Soonest first.
    pub async fn finishing(&self, [from, to]: [Timestamp; 2], limit: usize) -> Result<Vec<RiderTrip>> {
        let select = select_trips!(
            "CROSS JOIN riders WHERE riders.fleet = $1 AND riders.id = rider_id
            AND status = 'available' AND suspended = 0 AND handing_over = ''
            AND trips.fleet = $1 AND free_ms BETWEEN $2 AND $3 ORDER BY free_ms {limit} $4"
        );
        let select = sqlx::query_as(self.sql.dialect(select))
            .bind(&self.fleet)
            .bind(from.as_millisecond())
            .bind(to.as_millisecond());
        read_all(select.bind(limit as i64).fetch_all(self.sql.pool()).await?)
    }

    /// Some of those whose rider will go on to take offers.
    pub async fn of_willing_riders(&self, limit: usize) -> Result<Vec<RiderTrip>> {
        let select = select_trips!(
            "CROSS JOIN riders WHERE riders.fleet = $1 AND riders.id = rider_id
            AND status = 'available' AND suspended = 0 AND handing_over = '' AND trips.fleet = $1 LIMIT $2"
        );
        read_all(sqlx::query_as(select).bind(&self.fleet).bind(limit as i64).fetch_all(self.sql.pool()).await?)
    }

    /// Writes the trips that have changed. Only the rows that were read are deleted first, so if a rider was wrongly
    /// thought to be free, the table's key refuses its second trip.
    pub(super) async fn replace(
        &self,
        transaction: &mut Transaction,
        set: &WorkingSet,
        had_trips: &HashSet<RiderId>,
    ) -> Result<()> {
        let outdated: Vec<_> = set.changes.trips.iter().filter(|rider| had_trips.contains(*rider)).collect();
        if !outdated.is_empty() {
            let delete = self.sql.dialect("DELETE FROM trips WHERE fleet = $2 AND rider_id {in list}");
            sqlx::query(delete).bind(json(&outdated)).bind(&self.fleet).execute(&mut **transaction).await?;
        }
        let row_of = |rider| Some(TripRow::of(rider, set.trips.get(rider)?, set));
        let rows: Vec<_> = set.changes.trips.iter().filter_map(row_of).collect();
        self.sql.insert(transaction, &self.fleet, &rows, OnConflict::Fail).await
    }
}
