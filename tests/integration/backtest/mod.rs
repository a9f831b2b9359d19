//! `nearhand backtest`

mod etas;
mod export;
mod folders;
mod tables;
