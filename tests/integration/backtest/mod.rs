//! `nearhand backtest`

mod export;
mod folders;
mod tables;
