//! Orders as their restaurant is shown them.

use crate::{
    dispatch::{Dispatch, DispatchView, Eta},
    fleet::Fleet,
    ids::RiderId,
    store::Result,
};

/// A view of each, with its rider's name. They must be the restaurant's own.
pub async fn views(fleet: &Fleet, dispatches: &[Dispatch], etas: Vec<Eta>) -> Result<Vec<DispatchView>> {
    let riders: Vec<_> = dispatches.iter().filter_map(agreed_rider).collect();
    let contacts = fleet.riders.contacts.of(&riders).await?;
    let view = |(dispatch, eta)| {
        let contact = agreed_rider(dispatch).and_then(|rider| contacts.get(rider));
        DispatchView::for_restaurant(dispatch, eta, contact.and_then(|contact| contact.name.clone()))
    };
    Ok(dispatches.iter().zip(etas).map(view).collect())
}

/// A rider who has only been asked is not the order's.
fn agreed_rider(dispatch: &Dispatch) -> Option<&RiderId> {
    let assignment = dispatch.assignment.as_ref()?;
    assignment.assigned_at.map(|_| &assignment.rider_id)
}
