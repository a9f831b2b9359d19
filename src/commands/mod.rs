//! The work of the commands other than `serve`. The service uses none of it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `import`, `replay`, `simulation`, `backtest` | the work of the commands of those names |
//! | `files` | reads users' files as rows |
//! | `client` | calls a running service |

pub mod backtest;
pub mod client;
pub mod files;
pub mod import;
pub mod replay;
pub mod simulation;
