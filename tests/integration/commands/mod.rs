//! The commands that feed a service with riders.

mod replay;
mod simulate;
