//! Nearhand knows where every rider is, answers "who is closest?" exactly, and gives each order to one rider.
//!
//! Imports point down this list:
//!
//! | Module | Job |
//! | --- | --- |
//! | [`cli`] | arguments, and what commands print |
//! | `commands` | the work of the commands other than `serve` |
//! | [`server`] | connections, background jobs and shutdown |
//! | [`api`] | the only code that knows HTTP |
//! | [`app`], [`telemetry`] | opens the stores and wires the rest together; logs and metrics |
//! | [`follow`] | what a customer sees of an order |
//! | [`push`] | Web Push to riders' phones |
//! | [`auth`] | tokens and their revocation |
//! | [`records`] | trails, the report and erasure |
//! | [`webhooks`] | sends events to the operator's URLs |
//! | [`dispatch`] | the order lifecycle, and matching |
//! | [`travel`] | travel times, from straight lines, the road graph or OSRM |
//! | [`fleet`] | ingest, search, sweep and rider profiles |
//! | [`catalog`] | restaurants and zones |
//! | [`cache`] | a stampede-proof read-through cache |
//! | [`events`] | each fleet's stream and its fan-out |
//! | [`city`] | a made-up city |
//! | [`places`] | finds addresses, streets and named places |
//! | [`roads`] | the road graph and its searches |
//! | [`extract`] | reads OpenStreetMap files |
//! | [`spatial`] | positions, boxes, polygons and the zone index; no I/O |
//! | [`store`] | Redis, SQL, key names and the change relay |
//! | `outbound`, `spreadsheet` | which requests may go through a proxy; CSV that is safe to open |
//! | `search_text` | finds what a person typed in ids, names and details; no I/O |
//! | [`ids`], `bounded` | names that users choose; lists of a limited length |

pub mod api;
pub mod app;
pub mod auth;
mod bounded;
pub mod cache;
pub mod catalog;
pub mod city;
pub mod cli;
mod commands;
pub mod dispatch;
pub mod events;
pub mod extract;
pub mod fleet;
pub mod follow;
pub mod ids;
mod outbound;
pub mod places;
pub mod push;
pub mod records;
pub mod roads;
mod search_text;
pub mod server;
pub mod spatial;
mod spreadsheet;
pub mod store;
pub mod telemetry;
#[cfg(test)]
mod test_support;
pub mod travel;
pub mod webhooks;
