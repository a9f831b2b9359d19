//! Finds orders by any part of their ids and details. It needs nothing of a database but ordinary tables.
//!
//! Each order has a row of text, which SQL can test. That is quick for some thousands of rows, so closed orders are
//! indexed some thousands at a time, in segments. A search tests the rows that are in no segment, and those that the
//! segments suggest. A segment is never changed: when one of its orders is reopened or deleted, it goes whole.
//!
//! | Module | Job |
//! | --- | --- |
//! | `terms`, `postings` | what a segment holds; no I/O |
//! | `texts`, `segments` | the tables |
//! | `find` | a search |

mod find;
mod postings;
mod segments;
mod terms;
mod texts;

pub(super) use self::find::find;
pub use self::{
    segments::{SegmentTable, fleets_to_index},
    texts::{OrderText, Standing, TextTable},
};
