//! Keeps Redis's copies of profiles equal to SQL: after each change, after Redis loses them, and slowly all the time.

mod common_traits;
mod copier;
mod readiness;
mod rebuilder;
mod relay;

pub(super) use self::{
    common_traits::{CommonTraits, LONGEST_TRAIT_LIST},
    copier::Copier,
    readiness::Readiness,
};
pub use self::{rebuilder::Rebuilder, relay::Relay};
