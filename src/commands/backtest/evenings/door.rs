//! What riders do at their stops: arrive, prove, take cash, get codes wrong and give up.

use bytes::Bytes;
use rand::{RngExt, seq::IndexedRandom};

use super::Done;
use crate::{
    commands::backtest::{actions, play::Play, world::Random},
    dispatch::{
        Action, Actor, Completion, Denial, DoorCode, FailureCause, OnFailure, Picture, PictureKind, Reporter, Request,
        StopAction, rules::Command, trip::Stop,
    },
    ids::{OrderId, RiderId},
};

pub const NAMES: [&str; 5] = ["arrive at a stop", "fail at the door", "wrong code", "proof", "waived proof"];

pub fn picture(kind: PictureKind) -> Picture {
    Picture { kind, media_type: "image/png", bytes: Bytes::new(), digest: "picture".into() }
}

pub fn make_stop(play: &mut Play, rider: &RiderId, stop: &Stop, random: &mut Random, done: &mut Done) {
    let act = |action| Command::by_system(stop.order_id.clone(), action);
    if random.random_bool(0.5) {
        play.insist(&act(Action::Arrive { rider: Some(rider.clone()), stop: Some(stop.action) }));
        done.insert("arrive at a stop");
    }
    if stop.action != StopAction::Dropoff {
        play.insist(&actions::report(rider, stop, play.now_s));
    } else if random.random_bool(0.15) {
        let on_failure = *[None, Some(OnFailure::Return), Some(OnFailure::Discard)].choose(random).unwrap();
        play.insist(&act(Action::Fail { rider: Some(rider.clone()), cause: FailureCause::NobodyThere, on_failure }));
        done.insert("fail at the door");
    } else {
        deliver(play, rider, &stop.order_id, random, done);
    }
}

fn deliver(play: &mut Play, rider: &RiderId, id: &OrderId, random: &mut Random, done: &mut Done) {
    let order = play.service.set.orders[id].order.clone();
    let cash_collected = order.cash_due.map(|due| if random.random_bool(0.2) { due / 2 } else { due });
    let completion = |by, code| Action::Complete(Completion { code, cash_collected, ..Completion::by(by) });
    let by_rider = |code| Command::by_system(id.clone(), completion(Reporter::Rider(rider.clone()), code));
    if !order.proofs().is_empty() {
        for kind in [PictureKind::Photo, PictureKind::Signature] {
            let add = Action::AddPicture { rider: rider.clone(), picture: picture(kind) };
            play.insist(&Command::by_system(id.clone(), add));
        }
    }
    if let Some(right) = order.code_in_use() {
        for _ in 0..*[0, 1, 6].choose(random).unwrap() {
            let guess = std::iter::repeat_with(|| DoorCode::random(random)).find(|guess| *guess != right);
            assert!(matches!(play.apply(&by_rider(guess)), Err(Denial::WrongCode { .. } | Denial::CodeLocked)));
            done.insert("wrong code");
        }
    }
    if order.code_in_use().is_some() && play.service.set.orders[id].doorstep.code_tries_left() == 0 {
        assert_eq!(play.apply(&by_rider(order.code)), Err(Denial::CodeLocked));
        let request = Request::new(id.clone(), completion(Reporter::Staff(Some(rider.clone())), None), Actor::system());
        play.insist(&Command::Act(Request { reason: Some("phoned the customer".into()), ..request }));
        done.insert("waived proof");
    } else {
        play.insist(&by_rider(order.code));
        done.extend(order.code_in_use().map(|_| "proof"));
    }
}
