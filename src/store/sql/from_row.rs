//! Reads a struct from a row. To derive this, sqlx would compile SQLite and both drivers a second time, for its macros.

/// Each field is read from the column of its name, and one marked `as Type` by way of that type.
macro_rules! from_row {
    ($name:ident { $($field:ident $(as $column:ty)?),+ $(,)? }) => {
        impl sqlx::FromRow<'_, sqlx::any::AnyRow> for $name {
            fn from_row(row: &sqlx::any::AnyRow) -> sqlx::Result<Self> {
                use sqlx::Row;
                Ok(Self { $($field: row.try_get(stringify!($field))$(.map(<$column>::into))??),+ })
            }
        }
    };
}
pub(crate) use from_row;
