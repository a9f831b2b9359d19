//! Nearhand knows where every rider is, answers "who is closest?" exactly, and gives each order to one rider.
//!
//! Imports point down this list:
//!
//! | Module | Job |
//! | --- | --- |
//! | [`cli`] | arguments, and what commands print |
//! | `import`, `replay`, `simulation`, `backtest` | the work of the commands of those names |
//! | `files`, `client` | reads users' files as rows; calls a running service |
//! | [`server`] | connections, background jobs and shutdown |
//! | [`api`] | the only code that knows HTTP |
//! | [`app`], [`telemetry`] | opens the stores and wires the rest together; logs and metrics |
//! | [`follow`] | what a customer sees of an order |
//! | [`auth`] | tokens and their revocation |
//! | [`webhooks`] | sends events to the operator's URLs |
//! | [`erasure`] | deleting things for good, from every table and key |
//! | [`report`], [`trails`] | each rider's work in a period; where riders have been |
//! | `whereabouts` | the doors and handovers in an order's events |
//! | [`dispatch`] | the order lifecycle, and matching |
//! | [`travel`] | travel times, from straight lines, the road graph or OSRM |
//! | [`fleet`] | ingest, search, sweep and rider profiles |
//! | [`catalog`] | restaurants and zones |
//! | [`cache`] | a stampede-proof read-through cache |
//! | [`events`] | each fleet's stream and its fan-out |
//! | [`city`], [`roads`] | a made-up city; the road graph and its searches |
//! | [`spatial`] | positions, boxes, polygons and the zone index; no I/O |
//! | [`store`] | Redis, SQL, key names and the change relay |
//! | `outbound`, `spreadsheet` | which requests may go through a proxy; CSV that is safe to open |
//! | [`ids`], `bounded` | names that users choose; lists of a limited length |

pub mod api;
pub mod app;
pub mod auth;
mod backtest;
mod bounded;
pub mod cache;
pub mod catalog;
pub mod city;
pub mod cli;
mod client;
pub mod dispatch;
pub mod erasure;
pub mod events;
mod files;
pub mod fleet;
pub mod follow;
pub mod ids;
mod import;
mod outbound;
mod replay;
pub mod report;
pub mod roads;
pub mod server;
mod simulation;
pub mod spatial;
mod spreadsheet;
pub mod store;
pub mod telemetry;
#[cfg(test)]
mod test_support;
pub mod trails;
pub mod travel;
pub mod webhooks;
mod whereabouts;
