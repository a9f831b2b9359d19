//! The handlers, with their requests and answers: a file for each resource.

pub mod catalog;
pub mod coverage;
pub mod dispatches;
pub mod events;
pub mod fleets;
pub mod follow;
pub mod locations;
pub mod map;
pub mod operations;
pub mod pace;
pub mod pages;
pub mod places;
pub mod push;
pub mod records;
pub mod restaurants;
pub mod riders;
pub mod roads;
pub mod roster;
pub mod search;
pub mod tokens;
pub mod track;
pub mod webhooks;
pub mod work;
pub mod zones;
