//! Who a caller is: the signing secret, tokens, and their revocation.

mod revocations;
mod secret;
mod token;

pub use self::{
    revocations::Revocations,
    secret::Secret,
    token::{Claims, InvalidToken, Role, Signer},
};
