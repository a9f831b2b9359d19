//! What every route shares: who may call, reading requests, writing errors, and limits.

pub mod access;
pub mod body;
pub mod cached;
pub mod caller;
pub mod capacity;
pub mod cors;
pub mod gzip;
pub mod json_object;
pub mod observe;
pub mod phone;
pub mod problem;
pub mod query;
pub mod quota;
pub mod upload;
