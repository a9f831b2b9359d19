use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use super::*;
use crate::{
    dispatch::{
        DispatchView, Eta, OrderChange,
        ledger::stored,
        order::{
            Action, Consent, Context, Denial, Dispatch, Food, Step, lifecycle,
            tests::{after, assign, order_at},
        },
        trip::stops_of,
    },
    fleet::{ProofKind, Settings},
    spatial::Position,
    store::json,
};

const CODE: &str = "7391";

fn ann() -> RiderId {
    "ann".parse().unwrap()
}

/// One that Ann has picked up, and that needs a code.
fn carried() -> Dispatch {
    let mut order = order_at(Position::new(1.0, 1.0).unwrap());
    order.order.dropoff = Position::new(1.01, 1.0).ok();
    order.order.proof_required = Some(vec![ProofKind::Code]);
    order.order.code = CODE.parse().ok();
    let steps = [assign("ann", Consent::Assumed), Action::Pickup(None)];
    steps.iter().fold(order, |order, action| after(&order, action, &Settings::default()))
}

fn with_code(by: Reporter, code: &str) -> Action {
    Action::Complete(Completion { code: code.parse().ok(), ..Completion::by(by) })
}

fn act_at(
    order: &mut Dispatch,
    action: &Action,
    now: Timestamp,
    pressed_at: Option<Timestamp>,
) -> Result<Vec<Step>, Denial> {
    let settings = Settings::default();
    let transition = lifecycle::apply(order, action, &Context { pressed_at, ..Context::new(now, &settings) })?;
    *order = transition.dispatch;
    transition.refusal.map_or(Ok(transition.steps), Err)
}

fn act(order: &mut Dispatch, action: &Action) -> Result<Vec<Step>, Denial> {
    act_at(order, action, Timestamp::UNIX_EPOCH, None)
}

#[test]
fn a_code_keeps_its_zeros_and_is_four_digits() {
    for written in [r#""0042""#, "42", r#"" 0042 ""#] {
        assert_eq!(json(&serde_json::from_str::<DoorCode>(written).unwrap()), r#""0042""#);
    }
    for written in [r#""42""#, r#""+042""#, "10000", "-1", "true"] {
        assert!(serde_json::from_str::<DoorCode>(written).is_err(), "{written}");
    }
}

#[test]
fn five_different_wrong_codes_lock_the_rider_out_and_not_staff() {
    let mut order = carried();
    for (wrong, tries_left) in [("0001", 4), ("0001", 4), ("0002", 3), ("0003", 2), ("0004", 1), ("0005", 0)] {
        assert_eq!(
            act(&mut order, &with_code(Reporter::Rider(ann()), wrong)).unwrap_err(),
            Denial::WrongCode { tries_left }
        );
    }
    assert_eq!(act(&mut order, &with_code(Reporter::Rider(ann()), CODE)).unwrap_err(), Denial::CodeLocked);
    act(&mut order, &with_code(Reporter::Staff(None), CODE)).unwrap();
    assert!(order.doorstep.proof.unwrap().code);
}

#[test]
fn a_press_counts_from_when_it_was_made_but_not_from_before_the_last_step_or_the_future() {
    let second = |seconds| Timestamp::from_second(seconds).unwrap();
    for (pressed_s, closed_s) in [(40, 40), (-500, 0), (9000, 100)] {
        let mut order = carried();
        act_at(&mut order, &with_code(Reporter::Rider(ann()), CODE), second(100), Some(second(pressed_s))).unwrap();
        assert_eq!(order.closed_at(), Some(second(closed_s)));
    }
}

#[test]
fn an_order_can_be_reopened_for_a_day() {
    let mut order = carried();
    act(&mut order, &Action::Cancel).unwrap();
    let a_day_on = Timestamp::UNIX_EPOCH + SignedDuration::from_hours(24);
    let too_late = act_at(&mut order, &Action::Reopen(None), a_day_on + SignedDuration::from_secs(1), None);
    assert_eq!(too_late.unwrap_err(), Denial::TooLateToReopen);
    act_at(&mut order, &Action::Reopen(None), a_day_on, None).unwrap();
    assert!(order.state == State::Searching && order.search_expires_at > a_day_on && order.picked_up_at.is_none());
}

fn any_action(kind: u8, rider: RiderId, flag: bool) -> Action {
    let kind_of_picture = if flag { PictureKind::Photo } else { PictureKind::Signature };
    let picture =
        Picture { kind: kind_of_picture, media_type: "image/png", bytes: Bytes::new(), digest: String::new() };
    match kind {
        0 => Action::Assign {
            rider,
            consent: Consent::Assumed,
            food: if flag { Food::Remade } else { Food::HandedOver },
        },
        1 | 2 => Action::Pickup(Some(rider)),
        3 => Action::Arrive { rider: Some(rider), stop: flag.then_some(StopAction::Dropoff) },
        4 => Action::AddPicture { rider, picture },
        5 => with_code(Reporter::Rider(rider), if flag { CODE } else { "0000" }),
        6 | 7 => Action::Fail {
            rider: Some(rider),
            cause: FailureCause::Refused,
            on_failure: flag.then_some(OnFailure::Discard),
        },
        8 => Action::Return(Some(rider)),
        9 => Action::Retry,
        10 | 11 => Action::Reopen(flag.then_some(rider)),
        12 => Action::Review,
        13 => Action::Reassign { rider, food: Food::HandedOver },
        _ => Action::Cancel,
    }
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn any_history_at_the_door_keeps_the_rules(turns in prop::collection::vec((0_u8..15, "ann|bob", any::<bool>()), 0..60)) {
        let mut order = carried();
        for (kind, rider, flag) in turns {
            let rider: RiderId = rider.parse().unwrap();
            let action = any_action(kind, rider.clone(), flag);
            let Ok(steps) = act(&mut order, &action) else { continue };
            let doorstep = order.doorstep.clone();

            prop_assert_eq!(doorstep.proof.is_some(), matches!(order.state, State::Completed | State::Failed));
            prop_assert!(doorstep.review.is_empty() || !order.state.is_open());
            prop_assert!(order.state != State::Completed || doorstep.proof.is_some_and(|proof| proof.code));
            let has_failed = doorstep.failure.is_some();
            prop_assert!(!matches!(order.state, State::PickedUp | State::Completed) || !has_failed);
            prop_assert!(!matches!(order.state, State::Returning | State::Failed) || has_failed);
            let last_stop = stops_of(&order).last().map(|stop| stop.action);
            prop_assert_eq!(last_stop == Some(StopAction::Return), has_failed && order.state.is_open());
            prop_assert!(!order.is_yet_to_be_collected() || order.picked_up_at.is_some() == order.handover.is_some());

            let events: Vec<_> = steps.iter().map(|step| OrderChange::of(step, 1)).collect();
            prop_assert!(!json(&(events, DispatchView::for_rider(&order, Eta::default(), &rider))).contains(CODE));
            prop_assert_eq!(&stored::decode(&stored::encode(&order)).unwrap(), &order);
            let before_repeat = order.clone();
            prop_assert!(act(&mut order, &action).unwrap().is_empty() && order == before_repeat, "{action:?}");
        }
    }
}
