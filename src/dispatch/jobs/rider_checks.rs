//! Tells each order what its rider's fixes show: that it has arrived, fallen behind, gone offline or come back.

use std::collections::HashMap;

use super::{
    Worker,
    arrivals::Arrivals,
    for_a_whole_period,
    upkeep::{PAGE_TIMEOUT, apply_all},
};
use crate::{
    dispatch::{
        estimates::{Conditions, Schedule, Speeds},
        ledger::{Held, Ledger, RiderTrip},
        order::{Action, deadlines},
        rules::{Actor, Command, Request},
        seconds::shifted,
    },
    fleet::{Fleet, Rider},
    ids::RiderId,
    store::{Result, Sql},
};

const RIDERS_PER_LOOKUP: usize = 1_000;

/// Runs until no order has a rider. One instance keeps the job meanwhile, since an arrival is told from several looks.
pub async fn run(worker: Worker<'_>) -> Result<()> {
    let mut arrivals = Arrivals::default();
    while for_a_whole_period(Box::pin(look_at_all(worker, &mut arrivals))).await? > 0 {}
    Ok(())
}

/// Returns how many orders have a rider.
async fn look_at_all(worker: Worker<'_>, arrivals: &mut Arrivals) -> Result<usize> {
    let (ledger, mut after, mut count) = (worker.ledger, None, 0);
    arrivals.begin_look();
    loop {
        let mut page = Sql::within(PAGE_TIMEOUT, ledger.dispatches.held(after.as_ref(), RIDERS_PER_LOOKUP)).await?;
        let holders: Vec<_> = page.iter().map(|held| held.holder.clone()).collect();
        let online = ledger.fleet.positions.online(&holders).await?;
        let online: HashMap<_, _> = online.iter().map(|rider| (&rider.id, rider)).collect();
        let mut commands = Vec::new();
        for held in &page {
            let rider = online.get(&held.holder);
            commands.extend(note_for(&ledger.fleet, held, rider.is_some()));
            commands.extend(rider.and_then(|rider| arrival_of(&ledger.fleet, held, rider, arrivals)));
        }
        commands.extend(Sql::within(PAGE_TIMEOUT, changes_of_outlook(ledger, &page, &online)).await?);
        apply_all(worker, commands).await?;
        count += page.len();
        if page.len() < RIDERS_PER_LOOKUP {
            return Ok(count);
        }
        after = page.pop();
    }
}

/// A tick for each order that is now expected on the other side of its `deliver_by`, which has its trip timed afresh.
async fn changes_of_outlook(
    ledger: &Ledger,
    page: &[Held],
    online: &HashMap<&RiderId, &Rider>,
) -> Result<Vec<Command>> {
    let promised = || page.iter().filter(|held| held.deliver_by().is_some() && online.contains_key(&held.holder));
    let trips = ledger.trips.get(&promised().map(|held| &held.holder).collect::<Vec<_>>()).await?;
    let (settings, speeds) = (ledger.fleet.settings(), Speeds::of(&ledger.fleet, &ledger.travel));
    let conditions = Conditions { now: ledger.fleet.now(), settings: &settings, speeds: &speeds };
    let schedule_of = |own: &RiderTrip| Schedule::of(&own.trip.itinerary, online[&own.rider].position, &conditions);
    let schedules: HashMap<_, _> = trips.iter().map(|own| (&own.rider, schedule_of(own))).collect();
    let tick_if_changed = |held: &Held| {
        let eta = schedules.get(&held.holder)?.eta_of(&held.order_id).dropoff?;
        let has_changed = deadlines::is_behind(eta, held.deliver_by()?, held.is_behind()) != held.is_behind();
        has_changed.then(|| Command::by_system(held.order_id.clone(), Action::Tick))
    };
    Ok(promised().filter_map(tick_if_changed).collect())
}

fn arrival_of(fleet: &Fleet, held: &Held, rider: &Rider, arrivals: &mut Arrivals) -> Option<Command> {
    let awaited = held.awaited_stop()?;
    let stopped_at = arrivals.notice(&held.order_id, awaited, rider, fleet.settings().arrival_radius_m)?;
    let note = Action::NoteArrival { rider: rider.id.clone(), stop: awaited.stop, position: awaited.position };
    Some(Command::Act(Request {
        pressed_at: Some(stopped_at),
        ..Request::new(held.order_id.clone(), note, Actor::system())
    }))
}

fn note_for(fleet: &Fleet, held: &Held, is_online: bool) -> Option<Command> {
    let (now, settings) = (fleet.now(), fleet.settings());
    // After an outage every rider looks silent, until its phone has had time to be heard.
    let is_silence_its_own = shifted(fleet.rebuilder.steady_since(), settings.stale_after_s) <= now;
    let is_news = match held.offline_since() {
        Some(_) if is_online => true,
        Some(since) => {
            let is_given_up = settings.release_after_s.is_some_and(|limit_s| shifted(since, limit_s) <= now);
            held.is_assigned() && is_given_up && is_silence_its_own
        }
        None => !is_online && is_silence_its_own,
    };
    let note = Action::NoteRider { rider: held.holder.clone(), is_online };
    is_news.then(|| Command::by_system(held.order_id.clone(), note))
}
