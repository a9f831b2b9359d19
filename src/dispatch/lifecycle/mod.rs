//! Every way in which a dispatch can change. No I/O.

mod action;
#[cfg(test)]
pub(super) mod tests;
mod transition;

pub use self::{
    action::{Action, Context, Denial, Proposal, RiderChange, RiderFacts},
    transition::{Step, Transition},
};
use super::{Dispatch, PassReason, State};
use crate::ids::RiderId;

impl Dispatch {
    /// The dispatch after an action, and the steps that led there. An action that has already taken effect has none.
    #[expect(clippy::match_same_arms, reason = "one rule a line, and their order matters")]
    pub fn after<'a>(&self, action: &Action, context: &'a Context<'a>) -> Result<Transition<'a>, Denial> {
        use State::{Assigned, Cancelled, Completed, Expired, Offered, PickedUp, Searching};
        let is_theirs = |rider: &RiderId| self.rider_id() == Some(rider);
        let has_passed = |rider, reason| self.pass_by(rider).is_some_and(|pass| pass.reason == reason);
        let is_overdue = self.is_overdue(context.now);
        let mut next = Transition::from(self.clone(), context);

        match (action, self.state) {
            // The matcher chose by what it saw, which an edit may have changed.
            (Action::Offer { rider, version }, Searching) if *version == self.version => {
                next.give_to(rider, !self.order.auto_accept);
            }
            (Action::Wait { waiting, shortage, version }, Searching) if *version == self.version => {
                next.wait_in_backlog(waiting.clone(), shortage.clone());
            }

            (Action::Assign { rider, ask: false, remake }, Offered) if is_theirs(rider) => {
                next.remake_if(*remake);
                next.confirm();
            }
            (Action::Assign { rider, remake, .. }, Offered | Assigned) if is_theirs(rider) && !is_overdue => {
                next.remake_if(*remake);
            }
            (Action::Assign { rider, remake: false, .. }, PickedUp) if is_theirs(rider) => (),
            (Action::Assign { rider, ask, remake }, state) if state.is_open() => {
                if state != Searching {
                    next.take_back(PassReason::Reassigned);
                }
                next.remake_if(*remake);
                next.give_to(rider, *ask);
            }

            (Action::Accept(rider), Offered) if is_theirs(rider) && !is_overdue => next.confirm(),
            (Action::Accept(rider), Assigned | PickedUp | Completed) if is_theirs(rider) => (),

            (Action::Decline(rider) | Action::Release(rider), Offered) if is_theirs(rider) => {
                next.take_back(PassReason::Declined);
            }
            (Action::Decline(rider) | Action::Release(rider), _) if has_passed(rider, PassReason::Declined) => (),
            (Action::Release(rider), Assigned) if is_theirs(rider) => next.take_back(PassReason::Released),
            (Action::Release(rider), _) if has_passed(rider, PassReason::Released) => (),

            (Action::Reassign { rider, remake }, Offered | Assigned | PickedUp) if is_theirs(rider) => {
                next.take_back(PassReason::Reassigned);
                next.remake_if(*remake);
            }
            (Action::Reassign { rider, remake }, _) if has_passed(rider, PassReason::Reassigned) => {
                if *remake && self.handover.is_some() && !self.can_still_remake_for(rider) {
                    return Err(Denial::TooLateToRemake);
                }
                next.remake_if(*remake);
            }

            (action, _) if action.acting_rider().is_some_and(|rider| !is_theirs(rider) || is_overdue) => {
                return Err(Denial::NotTheirs);
            }

            // It may be a late repeat of the request that reported an earlier rider's pickup.
            (Action::Pickup(None), Assigned) if self.picked_up_at.is_some() || self.is_remade => {
                return Err(Denial::RiderNotNamed);
            }
            (Action::Pickup(_), Assigned) => next.pick_up(),
            (Action::Pickup(_), PickedUp | Completed) if self.picked_up_at.is_some() => (),
            (Action::Complete(_), Assigned | PickedUp) => next.close(Completed),
            (Action::Cancel, state) if state.is_open() => next.close(Cancelled),
            (Action::Complete(_), Completed) | (Action::Cancel, Cancelled) => (),

            (Action::Edit(edit), _) if self.order.edited(edit) == self.order => (),
            (Action::Edit(edit), state) if state.is_open() => next.edit(edit)?,

            (Action::Withdraw(rider), Offered) if is_theirs(rider) => next.take_back(PassReason::Withdrawn),
            (Action::ReviewOffer(change), Offered) if is_theirs(&change.rider) => next.review_offer(change),
            (Action::NoteRider { rider, is_online }, state) if is_theirs(rider) && state.is_open() => {
                next.note_rider(*is_online);
            }

            (Action::Tick, Offered) if is_overdue => next.take_back(PassReason::Lapsed),
            // Food that is on a bike needs a rider or a person, however long that takes.
            (Action::Tick, Searching) if is_overdue && self.handover.is_some() => next.extend_search(),
            (Action::Tick, Searching) if is_overdue => next.close(Expired),
            (Action::Tick, Searching) => next.review_waiting(),
            (Action::Tick, _) => (),

            (_, state) => return Err(Denial::WrongState(state)),
        }
        if next.steps.is_empty() && context.given_reason.is_some() && context.given_reason != self.reason_for(action) {
            return Err(Denial::AlreadyDone);
        }
        next.keep_reason_for(action);
        next.update_attention();
        Ok(next)
    }

    /// Staff may choose a remake after taking an order from a rider, until the next rider has collected it.
    fn can_still_remake_for(&self, rider: &RiderId) -> bool {
        let is_from_them = self.rider_handing_over() == Some(rider);
        let last_reassigned = self.passed.iter().rfind(|pass| pass.reason == PassReason::Reassigned);
        let is_still_about_them = is_from_them || last_reassigned.is_some_and(|pass| pass.rider_id == *rider);
        is_still_about_them && self.is_yet_to_be_collected()
    }

    /// The reason that is on record for an action that has already taken effect.
    fn reason_for(&self, action: &Action) -> Option<&str> {
        match action {
            Action::Cancel => self.cancel_reason.as_deref(),
            Action::Assign { .. } => self.assignment.as_ref()?.given_reason.as_deref(),
            _ => self.pass_by(action.acting_rider()?)?.given_reason.as_deref(),
        }
    }
}
