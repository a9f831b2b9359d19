use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::{
    dispatch::{DispatchView, Eta, OrderChange, ledger::stored, seconds::shifted},
    events::EventKind,
    fleet::Settings,
    ids::RiderId,
    spatial::Position,
    store::json,
};

pub fn order_at(pickup: Position) -> Dispatch {
    let settings = Settings::default();
    let context = Context::new(Timestamp::UNIX_EPOCH, &settings);
    Transition::place("1".parse().unwrap(), Order::at(pickup), String::new(), Forecast::default(), &context).dispatch
}

/// An order after an action at the start of time, about riders of whom nothing is known.
pub fn after(order: &Dispatch, action: &Action, settings: &Settings) -> Dispatch {
    lifecycle::apply(order, action, &Context::new(Timestamp::UNIX_EPOCH, settings)).unwrap().dispatch
}

fn place(metres: f64) -> Position {
    Position::from_e7(Position::new(1.0, 1.0).unwrap().travel(0.0, metres).to_e7())
}

fn id(name: &str) -> RiderId {
    name.parse().unwrap()
}

/// An order's life, with riders who are each 530 m from its pickup.
struct Life {
    dispatch: Dispatch,
    now: Timestamp,
    settings: Settings,
}

impl Life {
    fn new() -> Self {
        Self {
            dispatch: order_at(place(0.0)),
            now: Timestamp::UNIX_EPOCH,
            settings: Settings { release_after_s: Some(20), ..Settings::default() },
        }
    }

    fn after(&mut self, wait_s: u32, action: &Action) -> Result<Vec<Step>, Denial> {
        self.now = shifted(self.now, wait_s);
        let rider = RiderFacts { position: Some(place(530.0)), is_offline: false };
        let context = Context { holder: rider, chosen: rider, ..Context::new(self.now, &self.settings) };
        let Transition { dispatch, steps, .. } = lifecycle::apply(&self.dispatch, action, &context)?;
        self.dispatch = dispatch;
        Ok(steps)
    }

    fn events_after(&mut self, wait_s: u32, action: &Action) -> Vec<String> {
        self.after(wait_s, action).unwrap().iter().map(|step| step.kind.to_string().replace("dispatch.", "")).collect()
    }
}

pub fn assign(rider: &str, consent: Consent) -> Action {
    Action::Assign { rider: id(rider), consent, food: Food::HandedOver }
}

#[test]
fn an_orders_times_run_forwards_when_the_clock_steps_back() {
    let mut life = Life::new();
    life.after(3600, &assign("rider-a", Consent::Assumed)).unwrap();
    life.now = Timestamp::from_second(60).unwrap();
    let steps = life.after(0, &Action::Complete(Completion::by(Reporter::Staff(None)))).unwrap();
    assert_eq!([Some(steps[0].at), life.dispatch.closed_at()], [Timestamp::from_second(3600).ok(); 2]);
}

#[test]
fn an_order_is_late_once_its_estimate_or_its_kitchen_is_overdue() {
    let mut life = Life::new();
    life.after(0, &assign("rider-a", Consent::Assumed)).unwrap();
    life.dispatch.assignment.as_mut().unwrap().expected_pickup_at = Timestamp::from_second(100).ok();
    assert_eq!(deadlines::next_deadline(&life.dispatch, &life.settings), Timestamp::from_second(220).ok());
    assert!(life.events_after(219, &Action::Tick).is_empty());
    assert_eq!(life.events_after(1, &Action::Tick), ["attention"]);
    assert_eq!(life.dispatch.attention, [Attention::Late]);

    let late_kitchen = Edit { ready_at: Some(Timestamp::from_second(600).ok()), ..Edit::default() };
    assert_eq!(life.events_after(0, &Action::Edit(late_kitchen)), ["updated", "attention"]);
    assert_eq!(deadlines::next_deadline(&life.dispatch, &life.settings), Timestamp::from_second(720).ok());
}

#[test]
fn asking_a_silent_rider_again_does_not_end_the_call_for_attention() {
    let mut life = Life::new();
    life.after(0, &assign("rider-a", Consent::Asked)).unwrap();
    assert_eq!(life.events_after(120, &Action::Tick), ["searching", "attention"]);
    assert_eq!(life.events_after(30, &assign("rider-a", Consent::Asked)), ["offered"]);
    assert_eq!(life.events_after(20, &Action::Tick), ["searching"]);
    assert_eq!(life.events_after(1, &assign("rider-b", Consent::Asked)), ["attention", "offered"]);
}

#[test]
fn waiting_for_a_busy_rider_counts_as_having_none() {
    let wait = |life: &Life, reason| {
        let waiting = Waiting { reason, ..Waiting::NO_RIDER };
        Action::Wait { waiting, shortage: None, version: life.dispatch.version }
    };
    let mut life = Life::new();
    assert!(life.events_after(60, &wait(&life, WaitingReason::RiderFinishing)).is_empty());
    assert_eq!(life.events_after(60, &Action::Tick), ["attention"]);
    for reason in [WaitingReason::NoRider, WaitingReason::RiderFinishing] {
        life.after(1, &wait(&life, reason)).unwrap();
        assert_eq!(life.dispatch.attention, [Attention::NoRider]);
    }
}

#[test]
fn an_order_whose_food_is_on_a_bike_asks_for_attention_and_never_expires() {
    let mut life = Life::new();
    for action in [
        assign("rider-a", Consent::Assumed),
        Action::Pickup(None),
        Action::Reassign { rider: id("rider-a"), food: Food::HandedOver },
    ] {
        life.after(0, &action).unwrap();
    }
    assert_eq!(life.events_after(1800, &Action::Tick), ["attention"]);
    assert!(life.events_after(86_400, &Action::Tick).is_empty());
    life.after(1799, &Action::Reassign { rider: id("rider-a"), food: Food::Remade }).unwrap();
    assert!(life.events_after(1799, &Action::Tick).is_empty());
    assert_eq!(life.events_after(1, &Action::Tick), ["attention", "expired"]);
}

fn any_action(kind: u8, rider: RiderId, version: u32, flag: bool) -> Action {
    let consent = if flag { Consent::Asked } else { Consent::Assumed };
    let food = if flag { Food::Remade } else { Food::HandedOver };
    match kind {
        0..4 => Action::Offer { rider, version },
        4..8 => Action::Accept(rider),
        8 => Action::Decline(rider),
        9 | 10 => Action::Pickup(Some(rider)),
        11 => Action::Complete(Completion::by(Reporter::Rider(rider))),
        12 | 13 => Action::Reassign { rider, food },
        14 => Action::Assign { rider, consent, food: Food::HandedOver },
        15 => Action::Assign { rider, consent: Consent::Assumed, food },
        16 => Action::Release(rider),
        17 => Action::Edit(Edit { pickup: Some(place(f64::from(u8::from(flag)) * 20_000.0)), ..Edit::default() }),
        18 => Action::Edit(Edit {
            ready_at: Some(flag.then_some(Timestamp::UNIX_EPOCH + jiff::SignedDuration::from_mins(9))),
            ..Edit::default()
        }),
        19 => Action::Withdraw(rider),
        20 | 21 => Action::NoteRider { rider, is_online: flag },
        22 => Action::Wait { waiting: Waiting::NO_RIDER, shortage: None, version },
        23 if flag => Action::Cancel,
        _ => Action::Tick,
    }
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn any_history_keeps_the_rules(turns in prop::collection::vec((0_u8..28, "rider-[a-c]", 0_u32..25, any::<bool>()), 0..80)) {
        let mut life = Life::new();
        for (kind, rider, wait_s, flag) in turns {
            let before = life.dispatch.clone();
            let action = any_action(kind, id(&rider), before.version, flag);
            let Ok(steps) = life.after(wait_s, &action) else { continue };
            let after = life.dispatch.clone();

            // Each event has the next version, and nothing follows the one that closes the order.
            let versions: Vec<_> = steps.iter().map(|step| step.dispatch.version).collect();
            prop_assert_eq!(versions, (before.version + 1..=after.version).collect::<Vec<_>>());
            prop_assert!(before.state.is_open() || after == before);
            let mut last = &before;
            for step in &steps {
                prop_assert!(last.state.is_open());
                // It changes hands only by way of searching, and no event names two riders.
                prop_assert!(last.holder().zip(step.dispatch.holder()).is_none_or(|(from, to)| from == to));
                prop_assert!(json(&OrderChange::of(step, 1)).matches("rider-").count() <= 1);
                prop_assert_eq!(step.kind == EventKind::OrderAttention, last.attention != step.dispatch.attention);
                last = &step.dispatch;
            }

            prop_assert_eq!(after.waiting.is_some(), after.state == State::Searching);
            prop_assert_eq!(after.holder().is_some(), after.state.is_open() && after.state != State::Searching);
            prop_assert!(after.holder().is_none_or(|holder| after.pass_by(holder).is_none()));
            // Only a remake forgets a pickup, and what has been picked up is never sought at the kitchen.
            let remakes = matches!(action, Action::Assign { food: Food::Remade, .. } | Action::Reassign { food: Food::Remade, .. });
            prop_assert!(remakes || before.picked_up_at.is_none_or(|at| after.picked_up_at == Some(at)));
            let is_to_collect = matches!(after.state, State::Searching | State::Offered | State::Assigned);
            prop_assert!(!is_to_collect || after.picked_up_at.is_some() == after.handover.is_some());

            let seen = json(&DispatchView::for_rider(&after, Eta::default(), &id(&rider)));
            prop_assert_eq!(seen.matches("rider-").count(), seen.matches(&rider).count());
            prop_assert_eq!(&stored::decode(&stored::encode(&after)).unwrap(), &after);

            match action {
                Action::Tick => prop_assert!(deadlines::next_deadline(&after, &life.settings).is_none_or(|next| next > life.now || after.is_overdue(life.now))),
                Action::Offer { .. } | Action::Wait { .. } | Action::Withdraw(_) | Action::NoteRider { .. } => (),
                // What a person asks for is safe to repeat.
                _ => prop_assert!(life.after(0, &action).unwrap().is_empty() && life.dispatch == after),
            }
        }
    }
}
