//! What is asked of the ledger, and by whom.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    dispatch::{Action, Context, Denial, Dispatch, Order, Transition},
    ids::{OrderId, RiderId},
};

/// The dispatch as a request left it, or why the request was refused.
pub type Outcome = Result<Dispatch, Denial>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Actor {
    /// A token's role, or `system` for the matcher and the clock.
    pub role: String,
    /// A rider's id, or the name in a staff token.
    pub name: Option<String>,
}

impl Actor {
    /// The matcher, and the clock.
    pub fn system() -> Self {
        Self { role: "system".into(), name: None }
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    pub order_id: OrderId,
    pub action: Action,
    pub actor: Actor,
    /// Why, in the actor's words.
    pub reason: Option<String>,
}

impl Request {
    pub fn by_system(order_id: OrderId, action: Action) -> Self {
        Self { order_id, action, actor: Actor::system(), reason: None }
    }

    pub(super) fn order_ids(&self) -> Vec<&OrderId> {
        match &self.action {
            Action::Share(proposal) => proposal.orders.iter().map(|(order_id, _)| order_id).collect(),
            _ => vec![&self.order_id],
        }
    }
}

#[derive(Debug, Clone)]
pub struct Placement {
    pub order_id: OrderId,
    pub order: Order,
    /// Who is to have it, if that is not left to the matcher.
    pub rider: Option<RiderId>,
    pub actor: Actor,
}

impl Placement {
    pub fn fingerprint(&self) -> String {
        self.order.fingerprint(self.rider.as_ref())
    }

    pub(super) fn begin<'a>(&self, context: &'a Context<'a>) -> Transition<'a> {
        Transition::place(self.order_id.clone(), self.order.clone(), self.fingerprint(), context)
    }

    pub(super) fn request(&self, action: Action) -> Request {
        Request { order_id: self.order_id.clone(), action, actor: self.actor.clone(), reason: None }
    }
}

#[derive(Debug, Clone)]
pub struct Placed {
    /// The one that is stored under the order's id.
    pub dispatch: Dispatch,
    /// Whether this placement stored it.
    pub is_new: bool,
}
