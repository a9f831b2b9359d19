//! Who a caller is: the signing secret, tokens, and their revocation.

mod claims;
mod identity;
mod link;
mod revocations;
mod secret;
mod subject;
mod token;

pub use self::{
    claims::Claims,
    identity::{Identity, Role, Scope},
    link::Link,
    revocations::Revocations,
    secret::Secret,
    subject::Subject,
    token::{InvalidToken, Lifetime, Signer, Token},
};
