//! The bodies of actions.
//!
//! Each is read twice: strictly as its own type, which says what it may hold, and then as [`Circumstances`], the fields
//! that mean the same in every action.
#![expect(dead_code, reason = "some fields are read only as circumstances")]

use axum::extract::{FromRequest, Request};
use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use utoipa::ToSchema;
use validator::{Validate, ValidationError};

use crate::{
    api::http::{
        body::{Payload, from_json},
        problem::{Problem, Result},
    },
    dispatch::{DoorCode, FailureCause, OnFailure, StopAction},
    ids::RiderId,
    spatial::Position,
    store::json,
};

const MAX_TEXT_CHARS: usize = 500;
/// So that a rider's sum is exact in a spreadsheet, and in JavaScript.
pub const MAX_CASH: i64 = 1_000_000_000_000;

/// Why, when, where and on what condition an action is asked for.
#[derive(Default, Deserialize, Validate)]
pub struct Circumstances {
    pub reason: Option<String>,
    pub if_version: Option<u32>,
    pub offer_id: Option<String>,
    pub at: Option<Timestamp>,
    pub position: Option<Position>,
    /// With an `if_version`: the path and the body, however its JSON was laid out.
    #[serde(skip)]
    pub request: String,
}

pub struct ActionBody<T>(pub T, pub Circumstances);

impl<S: Sync, T: DeserializeOwned + Validate> FromRequest<S> for ActionBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let uri = request.uri().clone();
        let Payload(bytes) = Payload::from_request(request, state).await?;
        let body = from_json(&bytes)?;
        let mut circumstances: Circumstances = from_json(&bytes)?;
        if circumstances.if_version.is_some() {
            let mut fields: Value = serde_json::from_slice(&bytes).map_err(Problem::unparsable)?;
            fields.sort_all_objects();
            circumstances.request = json(&(uri.path(), fields));
        }
        Ok(Self(body, circumstances))
    }
}

/// PostgreSQL's text cannot hold a NUL.
pub(super) fn usable_text(text: &str) -> Result<(), ValidationError> {
    if text.chars().count() <= MAX_TEXT_CHARS && !text.contains('\0') {
        return Ok(());
    }
    let message = format!("must be at most {MAX_TEXT_CHARS} characters, none of them NUL");
    Err(ValidationError::new("text").with_message(message.into()))
}

/// Declares a body, with the field that every action takes.
macro_rules! action_body {
    (#[$($example:tt)+] $name:ident { $($fields:tt)* }) => {
        #[derive(Deserialize, Validate, ToSchema)]
        #[serde(deny_unknown_fields)]
        #[$($example)+]
        pub struct $name {
            $($fields)*
            /// Refuses the request if the order's state or rider has changed since this `version`, or a person has
            /// edited it.
            if_version: Option<u32>,
        }
    };
}

/// The same, with the fields that every action of a rider's takes.
macro_rules! rider_action_body {
    (#[$($example:tt)+] $name:ident { $($fields:tt)* }) => {
        action_body! {
            #[$($example)+]
            $name {
                /// Implied by a rider's token. `cancel` needs none.
                pub rider_id: Option<RiderId>,
                $($fields)*
                /// When the button was pressed, if that was with no signal. It is kept between the order's last change
                /// of state and now.
                at: Option<Timestamp>,
            }
        }
    };
}

rider_action_body! {
    #[schema(example = json!({"rider_id": "42"}))]
    RiderAction {
        /// With `accept` or `decline`: refuses the answer if another offer has taken this one's place.
        offer_id: Option<String>,
    }
}

rider_action_body! {
    #[schema(example = json!({"rider_id": "42", "reason": "Flat tyre"}))]
    ActionWithReason {
        #[validate(custom(function = usable_text))]
        #[schema(max_length = 500)]
        reason: Option<String>,
        /// With `accept` or `decline`: refuses the answer if another offer has taken this one's place.
        offer_id: Option<String>,
    }
}

rider_action_body! {
    #[schema(example = json!({"stop": "pickup"}))]
    ArrivalReport {
        /// The order's next unless given. Give it, so that a late repeat cannot count for the stop after.
        pub stop: Option<StopAction>,
    }
}

rider_action_body! {
    #[schema(example = json!({"rider_id": "42", "note": "Left with the porter"}))]
    DeliveryReport {
        /// What the customer told the rider.
        pub code: Option<DoorCode>,
        /// For staff.
        #[validate(custom(function = usable_text))]
        #[schema(max_length = 500)]
        pub note: Option<String>,
        /// In whole minor units.
        #[validate(range(min = 0, max = MAX_CASH))]
        #[schema(minimum = 0, maximum = 1_000_000_000_000_i64)]
        pub cash_collected: Option<i64>,
        /// With one, staff can complete an order without its proof.
        #[validate(custom(function = usable_text))]
        #[schema(max_length = 500)]
        reason: Option<String>,
        /// Where the phone was when the button was pressed. Otherwise the rider's fixes say.
        position: Option<Position>,
    }
}

rider_action_body! {
    #[schema(example = json!({"cause": "nobody_there", "reason": "Rang three times"}))]
    FailureReport {
        pub cause: FailureCause,
        /// The order's unless given.
        pub on_failure: Option<OnFailure>,
        #[validate(custom(function = usable_text))]
        #[schema(max_length = 500)]
        reason: Option<String>,
        /// Where the phone was when the button was pressed. Otherwise the rider's fixes say.
        position: Option<Position>,
    }
}

action_body! {
    #[schema(example = json!({"rider_id": "42"}))]
    Assignment {
        pub rider_id: RiderId,
        /// Makes it an offer, which the rider may decline.
        pub ask: Option<bool>,
        /// After pickup: sends this rider to the pickup, and not to where the last was seen.
        pub remake: Option<bool>,
        #[validate(custom(function = usable_text))]
        #[schema(max_length = 500)]
        reason: Option<String>,
    }
}

action_body! {
    #[schema(example = json!({"rider_id": "42"}))]
    Reassignment {
        /// Who to take it from.
        pub rider_id: RiderId,
        /// After pickup: sends the next rider to the pickup, and not to where this one was last seen.
        pub remake: Option<bool>,
        #[validate(custom(function = usable_text))]
        #[schema(max_length = 500)]
        reason: Option<String>,
    }
}

action_body! {
    #[schema(example = json!({"reason": "Spoke to the customer"}))]
    StaffAction {
        #[validate(custom(function = usable_text))]
        #[schema(max_length = 500)]
        reason: Option<String>,
    }
}

action_body! {
    #[schema(example = json!({"rider_id": "42", "reason": "Delivered was pressed by mistake"}))]
    Reopening {
        /// The rider who had it gets it back as it was. Any other starts from the pickup. With none, it searches.
        pub rider_id: Option<RiderId>,
        #[validate(custom(function = usable_text))]
        #[schema(max_length = 500)]
        reason: Option<String>,
    }
}

action_body! {
    #[schema(example = json!({}))]
    LinkRequest {
        /// Ends the old link, and changes the order's `code`. Send `if_version` with it, so that a repeat does neither again.
        pub replace: Option<bool>,
    }
}

action_body! {
    #[schema(example = json!({}))]
    ReadyReport {}
}
