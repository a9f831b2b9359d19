//! What is kept of past work, and how it is erased.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`erasure`] | retention, and deleting things for good from every table and key |
//! | [`report`] | each rider's work in a period |
//! | [`trails`] | where riders have been, and how far they rode with each order |
//! | `whereabouts` | the doors and handovers in an order's events |

pub mod erasure;
pub mod report;
pub mod trails;
pub(crate) mod whereabouts;
