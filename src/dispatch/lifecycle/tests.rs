use std::collections::HashMap;

use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::{
    dispatch::{
        Attention, DispatchView, Edit, Eta, Order, OrderChange, Waiting, WaitingReason, model::shifted, stored,
    },
    events::EventKind,
    fleet::{Settings, Traits},
    spatial::Position,
    store::json,
};

pub fn order_at(pickup: Position) -> Dispatch {
    let (settings, riders) = (Settings::default(), HashMap::new());
    let context = Context::new(Timestamp::UNIX_EPOCH, &settings, &riders);
    Transition::place("1".parse().unwrap(), Order::at(pickup), String::new(), &context).dispatch
}

fn place(metres: f64) -> Position {
    Position::from_e7(Position::new(1.0, 1.0).unwrap().travel(0.0, metres).to_e7())
}

fn id(name: &str) -> RiderId {
    name.parse().unwrap()
}

/// An order's life, with riders who are each 530 m, or 100 s, from its pickup.
struct Life {
    dispatch: Dispatch,
    now: Timestamp,
    settings: Settings,
    riders: HashMap<RiderId, RiderFacts>,
}

impl Life {
    fn new() -> Self {
        let facts =
            RiderFacts { position: Some(place(530.0)), traits: Traits::new(Some("bike"), []), ..RiderFacts::default() };
        Self {
            dispatch: order_at(place(0.0)),
            now: Timestamp::UNIX_EPOCH,
            settings: Settings { release_after_s: Some(20), ..Settings::default() },
            riders: ["rider-a", "rider-b", "rider-c"].map(|name| (id(name), facts.clone())).into(),
        }
    }

    fn after(&mut self, wait_s: u32, action: &Action) -> Result<Vec<Step>, Denial> {
        self.now = shifted(self.now, wait_s);
        let context = Context::new(self.now, &self.settings, &self.riders);
        let Transition { dispatch, steps, .. } = self.dispatch.after(action, &context)?;
        self.dispatch = dispatch;
        Ok(steps)
    }

    fn events_after(&mut self, wait_s: u32, action: &Action) -> Vec<String> {
        self.after(wait_s, action).unwrap().iter().map(|step| step.kind.to_string().replace("dispatch.", "")).collect()
    }
}

fn assign(rider: &str, ask: bool) -> Action {
    Action::Assign { rider: id(rider), ask, remake: false }
}

#[test]
fn an_order_is_late_once_its_estimate_or_its_kitchen_is_overdue() {
    let mut life = Life::new();
    life.after(0, &assign("rider-a", false)).unwrap();
    assert_eq!(life.dispatch.next_deadline(&life.settings), Timestamp::from_second(220).ok());
    assert!(life.events_after(219, &Action::Tick).is_empty());
    assert_eq!(life.events_after(1, &Action::Tick), ["attention"]);
    assert_eq!(life.dispatch.attention, [Attention::Late]);

    let late_kitchen = Edit { ready_at: Some(Timestamp::from_second(600).ok()), ..Edit::default() };
    assert_eq!(life.events_after(0, &Action::Edit(late_kitchen)), ["updated", "attention"]);
    assert_eq!(life.dispatch.next_deadline(&life.settings), Timestamp::from_second(720).ok());
}

#[test]
fn asking_a_silent_rider_again_does_not_end_the_call_for_attention() {
    let mut life = Life::new();
    life.after(0, &assign("rider-a", true)).unwrap();
    assert_eq!(life.events_after(120, &Action::Tick), ["searching", "attention"]);
    assert_eq!(life.events_after(30, &assign("rider-a", true)), ["offered"]);
    assert_eq!(life.events_after(20, &Action::Tick), ["searching"]);
    assert_eq!(life.events_after(1, &assign("rider-b", true)), ["attention", "offered"]);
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
    for action in
        [assign("rider-a", false), Action::Pickup(None), Action::Reassign { rider: id("rider-a"), remake: false }]
    {
        life.after(0, &action).unwrap();
    }
    assert_eq!(life.events_after(1800, &Action::Tick), ["attention"]);
    assert!(life.events_after(86_400, &Action::Tick).is_empty());
    life.after(1799, &Action::Reassign { rider: id("rider-a"), remake: true }).unwrap();
    assert!(life.events_after(1799, &Action::Tick).is_empty());
    assert_eq!(life.events_after(1, &Action::Tick), ["attention", "expired"]);
}

#[test]
fn an_edit_withdraws_only_an_offer_that_it_has_made_unsuitable() {
    let edits = [
        (Edit { dropoff: Some(Some(place(90_000.0))), ..Edit::default() }, false),
        (Edit { vehicle: Some("bike".parse().ok()), radius_m: Some(600.0), ..Edit::default() }, false),
        (Edit { vehicle: Some("car".parse().ok()), ..Edit::default() }, true),
        (Edit { radius_m: Some(500.0), ..Edit::default() }, true),
        (Edit { pickup: Some(place(20_000.0)), ..Edit::default() }, true),
    ];
    for (edit, withdraws) in edits {
        for ask in [true, false] {
            let mut life = Life::new();
            life.after(0, &assign("rider-a", ask)).unwrap();
            life.after(1, &Action::Edit(edit.clone())).unwrap();
            assert_eq!(life.dispatch.holder().is_none(), ask && withdraws);
        }
    }
}

fn any_action(kind: u8, rider: RiderId, version: u32, flag: bool) -> Action {
    match kind {
        0..4 => Action::Offer { rider, version },
        4..8 => Action::Accept(rider),
        8 => Action::Decline(rider),
        9 | 10 => Action::Pickup(Some(rider)),
        11 => Action::Complete(Some(rider)),
        12 | 13 => Action::Reassign { rider, remake: flag },
        14 => Action::Assign { rider, ask: flag, remake: false },
        15 => Action::Assign { rider, ask: false, remake: flag },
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
            let remakes = matches!(action, Action::Assign { remake: true, .. } | Action::Reassign { remake: true, .. });
            prop_assert!(remakes || before.picked_up_at.is_none_or(|at| after.picked_up_at == Some(at)));
            let is_to_collect = matches!(after.state, State::Searching | State::Offered | State::Assigned);
            prop_assert!(!is_to_collect || after.picked_up_at.is_some() == after.handover.is_some());

            let seen = json(&DispatchView::for_rider(&after, Eta::default(), &id(&rider)));
            prop_assert_eq!(seen.matches("rider-").count(), seen.matches(&rider).count());
            prop_assert_eq!(&stored::decode(&stored::encode(&after)).unwrap(), &after);

            match action {
                Action::Tick => prop_assert!(after.next_deadline(&life.settings).is_none_or(|next| next > life.now || after.is_overdue(life.now))),
                Action::Offer { .. } | Action::Wait { .. } | Action::Withdraw(_) | Action::NoteRider { .. } => (),
                // What a person asks for is safe to repeat.
                _ => prop_assert!(life.after(0, &action).unwrap().is_empty() && life.dispatch == after),
            }
        }
    }
}
