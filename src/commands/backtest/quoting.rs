//! Quotes each order of a simulated day as it is placed, as a checkout would.

use std::sync::Arc;

use super::{courier::Courier, ground::Rides, ids::at, on_shift::OnShift, rounds::at_once, service::Service};
use crate::dispatch::{
    Order,
    matching::Round,
    quotes::{self, Enquiry, Outlook, Quote},
};

/// The service makes an outlook every second, which a day of thousands of riders cannot afford. Here one lasts a second for
/// each so many riders.
const RIDERS_PER_SECOND: usize = 20;

#[derive(Default)]
pub struct Quoting {
    /// With when it is out of date.
    latest: Option<(Outlook, i64)>,
}

impl Quoting {
    pub fn quote<'a>(
        &mut self,
        order: &Order,
        couriers: impl ExactSizeIterator<Item = &'a Courier<'a>>,
        service: &Service,
        rides: &Rides,
        now_s: i64,
    ) -> Quote {
        let round = Round::new(Arc::clone(&service.settings), at(now_s), service.speeds.clone());
        self.latest.take_if(|(_, ends_s)| *ends_s < now_s);
        let (outlook, _) = self.latest.get_or_insert_with(|| {
            let ends_s = now_s + (couriers.len() / RIDERS_PER_SECOND) as i64;
            let riders = OnShift::everyone_once_free(couriers, service, &round);
            (Outlook::of(&round, riders, &service.searching(now_s).collect::<Vec<_>>()), ends_s)
        });
        let enquiry = Enquiry { order: order.clone(), prep_s: None, rider: None };
        at_once(quotes::quote(&enquiry, &[], outlook, &round, rides))
    }
}
