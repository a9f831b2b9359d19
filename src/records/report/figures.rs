//! The figures that the report adds up, each beside its SQL.
//!
//! Past days' sums are stored in the order of these fields. A migration must empty `report_days`' sums when one changes.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sqlx::{FromRow, any::AnyRow};
use utoipa::ToSchema;

use crate::store::from_row;

pub trait Figures: Default + Send + Unpin + Serialize + DeserializeOwned + for<'r> FromRow<'r, AnyRow> {
    const NAMES: &'static [&'static str];
    /// A column for each field, each after a comma.
    const SUMS: &'static str;

    fn add(&mut self, other: &Self);
}

/// Each field is the sum of an expression over the rows.
macro_rules! figures {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident = $of_a_row:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: i64),+
        }

        from_row!($name { $($field),+ });

        impl Figures for $name {
            const NAMES: &'static [&'static str] = &[$(stringify!($field)),+];
            const SUMS: &'static str =
                concat!($(", CAST(COALESCE(SUM(", $of_a_row, "), 0) AS BIGINT) AS ", stringify!($field)),+);

            fn add(&mut self, other: &Self) {
                $(self.$field = self.$field.saturating_add(other.$field);)+
            }
        }
    };
}

figures! {
    StintFigures {
        completed = "CASE WHEN outcome = 'completed' THEN 1 END",
        declined = "CASE WHEN outcome = 'declined' THEN 1 END",
        lapsed = "CASE WHEN outcome = 'lapsed' THEN 1 END",
        failed = "CASE WHEN outcome = 'failed' THEN 1 END",
        ridden_m = "credited_m",
        busy_ms = "credited_ms",
        cash_collected = "cash_collected",
        on_time = "on_time",
        late = "1 - on_time",
    }
}

figures! {
    /// Sums over the orders that closed.
    OrderFigures {
        completed = "CASE WHEN state = 'completed' THEN 1 END",
        failed = "CASE WHEN state = 'failed' THEN 1 END",
        cancelled = "CASE WHEN state = 'cancelled' THEN 1 END",
        expired = "CASE WHEN state = 'expired' THEN 1 END",
        /// Completed by their `deliver_by`.
        on_time = "on_time",
        /// Completed after it.
        late = "1 - on_time",
        /// In minor units.
        cash_collected = "cash_collected",
        /// From pickup to door, of those that were completed.
        delivery_m = "delivery_m",
        /// From being placed to being completed. An order with a `deliver_after` counts from its pickup.
        delivery_s = "delivery_s",
        /// Those whose `delivery_s` was at most 15 minutes.
        within_15_min = "CASE WHEN delivery_s <= 900 THEN 1 END",
        within_30_min = "CASE WHEN delivery_s <= 1800 THEN 1 END",
        within_45_min = "CASE WHEN delivery_s <= 2700 THEN 1 END",
        within_60_min = "CASE WHEN delivery_s <= 3600 THEN 1 END",
        /// Those whose rider was seen to arrive at the pickup, and collected them.
        waits = "CASE WHEN wait_s IS NOT NULL THEN 1 END",
        /// From those arrivals to those pickups.
        wait_s = "wait_s",
    }
}
