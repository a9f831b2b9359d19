//! Answers one fleet's quotes. Each asks Redis for the free riders near it, and shares one reading of SQL with the others.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::time::timeout;

use super::{
    estimates::{Speeds, delivery},
    etas::BRIEF_WAIT,
    ledger::{Ledger, RiderTrip},
    matching::{Candidate, Round, suits},
    order::{Dispatch, Forecast, Measurement, Order},
    quotes::{self, Enquiry, Outlook, Quote, once_free},
};
use crate::{
    fleet::{Filter, MAX_RADIUS_M, Region, Rider, RiderProfile, Search, Status},
    ids::RiderId,
    store::{Result, off_thread},
    travel::Source,
};

/// A reading is made again after this, or as soon as this instance changes an order.
const READING_LIFE: Duration = Duration::from_secs(1);
/// Readings take no more than one part in this many of the time, but for a burst of `BURST` divided by the same.
const TIME_SHARE: u32 = 10;
const BURST: Duration = Duration::from_secs(3);
/// A reading has up to this many waiting orders, trips and free riders.
const MOST_READ: usize = 5_000;
const MOST_LIMITS: usize = 100_000;
/// A quote looks at this many free riders, and at the second number if none of those will do.
const NEAR_RIDERS: [usize; 2] = [8, 300];
/// Orders are quoted as they are placed, to learn from, while anyone has asked for a quote this lately.
const IN_USE_FOR: Duration = Duration::from_hours(6);
const BETWEEN_SAMPLES: Duration = Duration::from_millis(50);
/// A sample that is too slow throws its reading away, so the next is not tried at once.
const AFTER_SLOW_SAMPLE: Duration = Duration::from_secs(2);

/// What SQL held a moment ago.
struct Reading {
    outlook: Outlook,
    /// Of the riders who have a shift's end or a size.
    limits: HashMap<RiderId, RiderProfile>,
    began: Instant,
}

#[derive(Default)]
struct Use {
    asked: Option<Instant>,
    next_sample: Option<Instant>,
}

pub struct Quoter {
    ledger: Ledger,
    latest: Mutex<Option<Arc<Reading>>>,
    is_outdated: AtomicBool,
    /// Held while a reading is made. It has the time from which another may be.
    next_reading: tokio::sync::Mutex<Option<Instant>>,
    last_use: Mutex<Use>,
}

impl Quoter {
    pub(super) fn new(ledger: Ledger) -> Self {
        let next_reading = tokio::sync::Mutex::default();
        Self {
            ledger,
            latest: Mutex::default(),
            is_outdated: AtomicBool::new(false),
            next_reading,
            last_use: Mutex::default(),
        }
    }

    pub(super) fn note_change(&self) {
        self.is_outdated.store(true, Ordering::Relaxed);
    }

    pub async fn quote(&self, enquiry: &Enquiry) -> Result<Quote> {
        self.last_use.lock().asked = Some(Instant::now());
        self.work_out(enquiry).await
    }

    /// What can be known of an order that is being placed, without keeping it waiting.
    pub async fn forecast(&self, enquiry: &Enquiry) -> Forecast {
        if self.is_sample_due() {
            if let Ok(Ok(quote)) = timeout(2 * BRIEF_WAIT, Box::pin(self.work_out(enquiry))).await {
                return quote.forecast;
            }
            self.last_use.lock().next_sample = Some(Instant::now() + AFTER_SLOW_SAMPLE);
        }
        let route = self.measure(&enquiry.order).await.map(|measurement| measurement.route);
        Forecast { prep_s: enquiry.prep_s, route, quoted: None }
    }

    /// An order's route, if the embedded graph gives it in a moment. A job finds any other.
    pub async fn measure(&self, order: &Order) -> Option<Measurement> {
        let (travel, settings) = (&*self.ledger.travel, self.ledger.fleet.settings());
        if order.dropoff.is_none() || travel.source(delivery::profile_for(order, &settings)) != Source::Graph {
            return None;
        }
        timeout(BRIEF_WAIT, Box::pin(delivery::measure(travel, &[order], &settings))).await.ok()?.pop()?
    }

    fn is_sample_due(&self) -> bool {
        let mut last = self.last_use.lock();
        let is_due = last.asked.is_some_and(|asked| asked.elapsed() < IN_USE_FOR)
            && last.next_sample.is_none_or(|allowed| allowed <= Instant::now());
        if is_due {
            last.next_sample = Some(Instant::now() + BETWEEN_SAMPLES);
        }
        is_due
    }

    fn round(&self) -> Round {
        let Ledger { fleet, travel, .. } = &self.ledger;
        Round::new(fleet.settings(), fleet.now(), Speeds::of(fleet, travel))
    }

    async fn work_out(&self, enquiry: &Enquiry) -> Result<Quote> {
        let reading = self.reading().await?;
        let round = self.round();
        let free = self.free_for(enquiry, &reading, &round).await?;
        Ok(quotes::quote(enquiry, &free, &reading.outlook, &round, &*self.ledger.travel).await)
    }

    async fn free_for(&self, enquiry: &Enquiry, reading: &Reading, round: &Round) -> Result<Vec<Candidate>> {
        let (fleet, order) = (&self.ledger.fleet, &enquiry.order);
        let as_candidate = |rider: &Rider| Candidate::as_seen(rider).with_any(reading.limits.get(&rider.id), round.now);
        if let Some(rider) = &enquiry.rider {
            let online = fleet.positions.online(std::slice::from_ref(rider)).await?;
            return Ok(online.iter().filter(|rider| rider.status == Status::Available).map(as_candidate).collect());
        }
        let mut free = Vec::new();
        for limit in NEAR_RIDERS {
            let filter = Filter { vehicle: order.vehicle.clone(), tags: order.tags.clone(), ..available() };
            let region = Region::Circle { centre: order.pickup, radius_m: order.radius_m };
            let found = fleet.search.find(&Search { region, limit, filter }).await?;
            free = found.iter().map(|found| as_candidate(&found.rider)).collect();
            let will_do = |rider: &Candidate| suits(order, rider) && !reading.outlook.has_work_for(&rider.id);
            if found.len() < limit || free.iter().any(will_do) {
                break;
            }
        }
        Ok(free)
    }

    /// While one quote makes a new reading, the others go by the last.
    async fn reading(&self) -> Result<Arc<Reading>> {
        /// An older one is from before a lull, and says nothing of now.
        const USELESS_AFTER: Duration = Duration::from_secs(10);
        let usable = || self.latest.lock().clone().filter(|latest| latest.began.elapsed() < USELESS_AFTER);
        let Some(latest) = usable() else {
            let mut next_reading = self.next_reading.lock().await;
            return match usable() {
                Some(made_meanwhile) => Ok(made_meanwhile),
                None => Box::pin(self.read_again(&mut next_reading)).await,
            };
        };
        if (self.is_outdated.load(Ordering::Relaxed) || latest.began.elapsed() > READING_LIFE)
            && let Ok(mut next_reading) = self.next_reading.try_lock()
            && next_reading.is_none_or(|allowed| allowed <= Instant::now())
        {
            return Box::pin(self.read_again(&mut next_reading)).await;
        }
        Ok(latest)
    }

    async fn read_again(&self, next_reading: &mut Option<Instant>) -> Result<Arc<Reading>> {
        let began = Instant::now();
        self.is_outdated.store(false, Ordering::Relaxed);
        let reading = Arc::new(self.read(began).await?);
        *self.latest.lock() = Some(Arc::clone(&reading));
        let saved_from = began.checked_sub(BURST).unwrap_or(began);
        *next_reading =
            Some(next_reading.map_or(saved_from, |owed| owed.max(saved_from)) + began.elapsed() * TIME_SHARE);
        Ok(reading)
    }

    async fn read(&self, began: Instant) -> Result<Reading> {
        let (Ledger { fleet, dispatches, trips, .. }, round) = (&self.ledger, self.round());
        // The queue comes first, so that an order that is offered meanwhile is in both answers, and not in neither.
        let mut queue = dispatches.searching(round.now, MOST_READ).await?;
        let (trips, limits) =
            tokio::try_join!(trips.of_willing_riders(MOST_READ), fleet.profiles.with_limits(MOST_LIMITS))?;
        let on_trips: HashSet<_> = trips.iter().flat_map(|own| &own.trip.order_ids).collect();
        queue.retain(|order| !on_trips.contains(&order.order_id));
        let limits: HashMap<_, _> = limits.into_iter().map(|profile| (profile.id.clone(), profile)).collect();

        let holders: Vec<_> = trips.iter().map(|own| own.rider.clone()).collect();
        let (busy, free) = tokio::try_join!(fleet.positions.online(&holders), self.free_around(&queue))?;
        let plan = move || {
            let trips: HashMap<_, _> = trips.into_iter().map(|RiderTrip { rider, trip }| (rider, trip)).collect();
            let as_candidate = |rider: &Rider| Candidate::as_seen(rider).with_any(limits.get(&rider.id), round.now);
            let when_free = |rider: &Rider| Some(once_free(as_candidate(rider), trips.get(&rider.id)?, &round));
            let free = free.iter().filter(|rider| !trips.contains_key(&rider.id)).map(as_candidate);
            let riders = busy.iter().filter_map(when_free).chain(free).collect();
            let outlook = Outlook::of(&round, riders, &queue.iter().collect::<Vec<_>>());
            Reading { outlook, limits, began }
        };
        Ok(off_thread(plan).await)
    }

    /// The free riders whom the queue might take.
    async fn free_around(&self, queue: &[Dispatch]) -> Result<Vec<Rider>> {
        let Some(order) = queue.get(queue.len() / 2) else { return Ok(Vec::new()) };
        let region = Region::Circle { centre: order.collect_from(), radius_m: MAX_RADIUS_M };
        let found = self.ledger.fleet.search.find(&Search { region, limit: MOST_READ, filter: available() }).await?;
        Ok(found.into_iter().map(|found| found.rider).collect())
    }
}

fn available() -> Filter {
    Filter { status: Some(Status::Available), ..Filter::default() }
}
