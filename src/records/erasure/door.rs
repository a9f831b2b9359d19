//! Erases an order's door from what is kept of its riders, and of the orders that they carried with it or after it.

use std::collections::BTreeSet;

use sqlx::AnyConnection;

use super::handovers::{Handovers, orders_taken_from};
use crate::{
    fleet::Fleet,
    ids::{FleetId, OrderId},
    records::{
        trails::{Trails, Visit, Window},
        whereabouts::{Hold, Whereabouts},
    },
    spatial::{Position, Vicinity},
    store::{Error, Result, Sql, from_row, json},
};

const EVENTS_AT_ONCE: usize = 200;

/// Everything but an order's own rows that shows where it was delivered.
#[derive(Default)]
pub struct DoorTraces {
    visits: Vec<Visit>,
    /// The ids of events whose rider was there.
    events: Vec<i64>,
    /// Of other orders.
    pub handovers: Handovers,
}

struct Sighting {
    id: i64,
    at_ms: i64,
    lat: Option<f64>,
    lon: Option<f64>,
}

from_row!(Sighting { id, at_ms, lat, lon });

impl DoorTraces {
    pub async fn find(sql: &Sql, fleet: &FleetId, order: &OrderId) -> Result<Self> {
        let connection = &mut *sql.pool().acquire().await?;
        let mut traces = Self::default();
        let own = Whereabouts::of_orders(sql, connection, fleet, &[order.to_string()]).await?.into_values().next();
        let Some(own) = own else { return Ok(traces) };
        let vicinities: Vec<_> = own.doors().map(Vicinity::of).collect();
        let is_near = |position: Position| Vicinity::any_contains(&vicinities, position);
        let visit_of = |hold: &Hold| {
            let held = Window { from_ms: hold.from_ms, until_ms: hold.until_ms? };
            Some(Visit {
                rider: hold.rider_id.clone()?,
                held,
                first_event_id: hold.first_event_id,
                vicinities: vicinities.clone(),
            })
        };

        let mut visits: Vec<_> = own.holds.iter().filter_map(visit_of).collect();
        let mut taken_away = BTreeSet::new();
        for visit in &visits {
            let stay = traces.add_events(connection, fleet, visit).await?;
            taken_away.extend(orders_taken_from(connection, fleet, &visit.rider, stay).await?);
        }
        taken_away.remove(order.as_str());
        let taken_away = Vec::from_iter(taken_away);
        let handovers = Handovers::of_orders(sql, connection, fleet, &taken_away).await?;
        traces.handovers = handovers.matching(|handover| is_near(handover.position));

        // Whoever came to take one of those orders over has been to the door too.
        let others = Whereabouts::of_orders(sql, connection, fleet, &taken_away).await?;
        let takeovers =
            others.values().flat_map(|other| &other.holds).filter(|hold| hold.handover.is_some_and(is_near));
        for visit in takeovers.filter_map(visit_of) {
            traces.add_events(connection, fleet, &visit).await?;
            visits.push(visit);
        }
        Ok(Self { visits, ..traces })
    }

    /// Returns how long the visit lasted, as far as its rider's events show.
    async fn add_events(&mut self, connection: &mut AnyConnection, fleet: &FleetId, visit: &Visit) -> Result<Window> {
        let mut after_id = visit.first_event_id - 1;
        loop {
            let select = "SELECT id, COALESCE(steady_ms, at_ms) AS at_ms, lat, lon FROM order_events
                WHERE fleet = $1 AND rider_id = $2 AND id > $3 ORDER BY id LIMIT $4";
            let select = sqlx::query_as(select).bind(fleet.as_str()).bind(&visit.rider).bind(after_id);
            let page: Vec<Sighting> = select.bind(EVENTS_AT_ONCE as i64).fetch_all(&mut *connection).await?;
            for &Sighting { id, at_ms, lat, lon } in &page {
                let Some(position) = lat.zip(lon).and_then(|(lat, lon)| Position::new(lat, lon).ok()) else { continue };
                if visit.is_over(at_ms, position) {
                    return Ok(Window { until_ms: at_ms, ..visit.held });
                }
                if visit.is_near(position) {
                    self.events.push(id);
                }
            }
            match page.get(EVENTS_AT_ONCE - 1) {
                Some(last) => after_id = last.id,
                None => return Ok(Window { until_ms: i64::MAX, ..visit.held }),
            }
        }
    }

    /// Call it [`Trails::exclusively`], once the stream has been redacted.
    pub async fn erase(&self, sql: &Sql, fleet: &Fleet, trails: &Trails) -> Result<()> {
        for visit in &self.visits {
            trails.erase_visit(visit).await?;
            let rider = visit.rider.parse().map_err(Error::malformed)?;
            fleet.riders.forget_positions_in(&rider, &visit.vicinities).await?;
        }
        let forget = "UPDATE order_events SET lat = NULL, lon = NULL WHERE fleet = $2 AND id {in numbers}";
        sql.write(sqlx::query(sql.dialect(forget)).bind(json(&self.events)).bind(fleet.id().as_str())).await?;
        // Last, since a repeated erasure finds some of the visits by them.
        self.handovers.erase(sql, fleet.id()).await
    }
}
