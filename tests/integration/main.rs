//! The service as its users meet it: a file per behaviour, against real Redis and real SQL.

#![allow(clippy::unwrap_used, clippy::float_cmp)]

mod access;
mod commands;
mod exactness;
mod harness;
mod ingest;
mod openapi;
mod riders;
mod search;
mod startup;
mod sweep;
