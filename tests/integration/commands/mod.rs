//! The commands that feed a service with riders.

mod proxies;
mod replay;
mod simulate;
