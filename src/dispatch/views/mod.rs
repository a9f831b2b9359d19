//! How orders and trips are shown outside: in answers, in events, and to a rider's pings. No I/O.

mod dispatch;
mod event;
mod trip;

pub use self::{
    dispatch::DispatchView,
    event::OrderChange,
    trip::{PingCopy, StopView, TripView, ping_copy},
};
