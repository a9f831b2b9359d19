//! What is asked of the rules, and by whom.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    dispatch::{
        order::{Action, Forecast, Holder, Order},
        trip::{Proposal, RoutedLeg},
    },
    ids::{OrderId, RiderId},
    spatial::Position,
    travel::Profile,
};

#[derive(Debug, Clone)]
pub enum Command {
    Place(Placement),
    Act(Request),
    /// Offers all of its orders, or none.
    Propose(Proposal),
    /// Withdraws a rider's offer if a change to the rider has made it unsuitable, and times its trip for its vehicle.
    ReviewRider(RiderChange),
    AddRoutes(Routes),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Actor {
    /// A token's role, or `system` for the matcher and the clock.
    pub role: String,
    /// A rider's or a restaurant's id, or the name in a staff token.
    pub name: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Placement {
    pub order_id: OrderId,
    pub order: Order,
    /// Who is to have it, if that is not left to the matcher. If that rider cannot, the order is not placed.
    pub rider: Option<RiderId>,
    pub forecast: Forecast,
    pub actor: Actor,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub order_id: OrderId,
    pub action: Action,
    pub actor: Actor,
    /// Why, in the actor's words.
    pub reason: Option<String>,
    pub if_version: Option<IfVersion>,
    /// The offer that it answers.
    pub offer_id: Option<String>,
    /// When a rider with no signal pressed the button.
    pub pressed_at: Option<Timestamp>,
    /// Where the rider was then.
    pub pressed_from: Option<Position>,
}

/// The version of the order that a request's sender had read.
#[derive(Debug, Clone)]
pub struct IfVersion {
    pub version: u32,
    /// Of the whole request, and of who sent it.
    pub digest: String,
}

/// What has just been changed about a rider. Only that is judged, since staff may have chosen one who never met the rest.
#[derive(Debug, Clone)]
pub struct RiderChange {
    pub rider: RiderId,
    pub shift_end: Option<Timestamp>,
    pub has_new_traits: bool,
    pub has_new_size: bool,
    pub actor: Actor,
}

/// What the roads have said of some legs of a rider's trip.
#[derive(Debug, Clone)]
pub struct Routes {
    pub rider: RiderId,
    pub profile: Profile,
    pub legs: Vec<RoutedLeg>,
}

/// The orders and riders that commands name. The riders of those orders, and those riders' trips, are needed too.
#[derive(Default)]
pub struct Named<'a> {
    pub orders: Vec<&'a OrderId>,
    pub riders: Vec<&'a RiderId>,
    /// Riders who are said to hold one of the orders, and may not.
    pub supposed_holders: Vec<&'a RiderId>,
    /// Those of the orders that may have a rider whom the command does not name.
    pub with_unnamed_holder: Vec<&'a OrderId>,
}

impl Actor {
    /// The matcher, and the clock.
    pub fn system() -> Self {
        Self { role: "system".into(), name: None }
    }

    pub fn is_restaurant(&self) -> bool {
        self.role == "restaurant"
    }
}

impl Placement {
    /// For whichever rider the matcher finds, with nothing more known of it.
    pub fn new(order_id: OrderId, order: Order, actor: Actor) -> Self {
        Self { order_id, order, rider: None, forecast: Forecast::default(), actor }
    }
}

impl Request {
    /// With no reason and no conditions, and made just now.
    pub fn new(order_id: OrderId, action: Action, actor: Actor) -> Self {
        Self {
            order_id,
            action,
            actor,
            reason: None,
            if_version: None,
            offer_id: None,
            pressed_at: None,
            pressed_from: None,
        }
    }
}

impl Command {
    pub fn by_system(order_id: OrderId, action: Action) -> Self {
        Self::Act(Request::new(order_id, action, Actor::system()))
    }

    /// The order that its sender is answered with.
    pub fn order_id(&self) -> Option<&OrderId> {
        match self {
            Self::Place(Placement { order_id, .. }) | Self::Act(Request { order_id, .. }) => Some(order_id),
            Self::Propose(_) | Self::ReviewRider(_) | Self::AddRoutes(_) => None,
        }
    }
}

impl<'a> Named<'a> {
    pub fn by(commands: &'a [Command]) -> Self {
        let mut named = Self::default();
        for command in commands {
            named.add(command);
        }
        named
    }

    fn add(&mut self, command: &'a Command) {
        self.orders.extend(command.order_id());
        match command {
            Command::Place(placement) => self.riders.extend(&placement.rider),
            Command::Act(request) => {
                let needs = request.action.needs();
                self.riders.extend(needs.chosen);
                match needs.holder {
                    Holder::Acts(rider) | Holder::Named(rider) => self.supposed_holders.push(rider),
                    Holder::Unnamed => self.with_unnamed_holder.push(&request.order_id),
                }
            }
            Command::Propose(proposal) => {
                self.orders.extend(proposal.orders.iter().map(|order| &order.id));
                self.riders.push(&proposal.rider);
            }
            Command::ReviewRider(RiderChange { rider, .. }) | Command::AddRoutes(Routes { rider, .. }) => {
                self.riders.push(rider);
            }
        }
    }
}
