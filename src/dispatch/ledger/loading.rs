//! Locks a fleet's orders, and loads all that some commands can touch.

use std::{collections::HashSet, sync::Arc};

use serde::Deserialize;

use super::{Ledger, RiderTrip};
use crate::{
    dispatch::rules::{Command, Named, WorkingSet},
    fleet::Settings,
    ids::{OrderId, RiderId},
    store::{Error, Result, Transaction},
};

pub struct Loaded {
    pub set: WorkingSet,
    pub settings: Arc<Settings>,
    /// The riders who had a trip.
    pub had_trips: HashSet<RiderId>,
}

pub async fn load(ledger: &Ledger, transaction: &mut Transaction, commands: &[Command]) -> Result<Loaded> {
    let stored_settings = ledger.sql.lock_fleet(transaction, ledger.fleet.id()).await?;
    let settings = within_stored_limit(ledger.fleet.settings(), &stored_settings.ok_or(Error::FleetDeleted)?);
    let named = Named::by(commands);
    let mut set = WorkingSet::default();
    load_orders(ledger, transaction, &named.orders, &mut set).await?;

    let riders = ledger.fleet.riders.lock_unless_erased(transaction, riders_involved(&named, &set)).await?;
    set.riders = riders.into_iter().collect();
    let trips = ledger.trips.of_riders(&mut **transaction, &set.riders.keys().collect::<Vec<_>>()).await?;
    let on_trips = trips.iter().flat_map(|own| &own.trip.order_ids);
    let with_sizes = set.riders.values().filter(|rider| rider.max_size.is_some());
    let to_hand_over: Vec<_> = with_sizes.flat_map(|rider| rider.handing_over.clone()).collect();
    let companions: Vec<_> = on_trips.chain(&to_hand_over).filter(|id| !set.orders.contains_key(*id)).collect();
    load_orders(ledger, transaction, &companions, &mut set).await?;

    set.trips = trips.into_iter().map(|RiderTrip { rider, trip }| (rider, trip)).collect();
    let had_trips = set.trips.keys().cloned().collect();
    Ok(Loaded { set, settings, had_trips })
}

async fn load_orders(
    ledger: &Ledger,
    transaction: &mut Transaction,
    ids: &[&OrderId],
    set: &mut WorkingSet,
) -> Result<()> {
    for row in ledger.dispatches.rows(&mut **transaction, ids).await? {
        match row.read() {
            Some(order) => drop(set.orders.insert(row.order_id, order)),
            None => drop(set.unreadable_orders.insert(row.order_id)),
        }
    }
    Ok(())
}

fn riders_involved<'a>(named: &Named<'a>, set: &'a WorkingSet) -> Vec<&'a RiderId> {
    let mut riders = named.riders.clone();
    for order in set.orders.values() {
        riders.extend(order.holder());
        riders.extend(order.handover.iter().flat_map(|handover| &handover.from_rider_id));
        // Locking a rider gives it a row, so one who acts is locked only if the order shows that it exists.
        let passed = order.passed.iter().map(|pass| &pass.rider_id);
        riders.extend(passed.filter(|rider| named.supposed_holders.contains(rider)));
    }
    riders
}

/// This instance may have yet to hear that `max_orders` has been lowered.
fn within_stored_limit(settings: Arc<Settings>, stored: &str) -> Arc<Settings> {
    #[derive(Deserialize)]
    struct Limit {
        max_orders: u8,
    }
    if settings.max_orders == 1 {
        return settings;
    }
    let max_orders = serde_json::from_str::<Limit>(stored).map_or(1, |limit| limit.max_orders.max(1));
    if max_orders < settings.max_orders {
        Arc::new(Settings { max_orders, ..Settings::clone(&settings) })
    } else {
        settings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_in_sql_binds_an_instance_that_believes_in_a_higher_one() {
        let believed = Arc::new(Settings { max_orders: 3, ..Settings::default() });
        let limits = [r#"{"max_orders":2}"#, r#"{"max_orders":5}"#, "{}"];
        assert_eq!(limits.map(|stored| within_stored_limit(Arc::clone(&believed), stored).max_orders), [2, 3, 1]);
    }
}
