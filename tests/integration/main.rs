//! The service as its users meet it: a file per behaviour, against real Redis and real SQL.

#![allow(clippy::unwrap_used, clippy::float_cmp)]

mod access;
mod backtest;
mod cache;
mod catalog;
mod commands;
mod connections;
mod dispatch;
mod events;
mod exactness;
mod faults;
mod guarantee;
mod harness;
mod import;
mod ingest;
mod invalidation;
mod limits;
mod monitoring;
mod openapi;
mod osrm;
mod overload;
mod pages;
mod permissions;
mod phones;
mod rebuilding;
mod riders;
mod roads;
mod search;
mod startup;
mod stores;
mod sweep;
mod topologies;
mod trackers;
mod webhooks;
mod zone_events;
