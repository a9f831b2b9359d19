//! Writes many rows of a fleet in one statement. A row is a struct, whose fields give the columns and their types.

use serde::Serialize;

/// A value that a column can hold.
pub trait Column: Serialize {
    const SQL_TYPE: &'static str;
}

macro_rules! columns {
    ($($rust:ty => $sql:literal),+) => {
        $(impl Column for $rust {
            const SQL_TYPE: &'static str = $sql;
        })+
    };
}

columns!(i32 => "INTEGER", i64 => "BIGINT", f64 => "DOUBLE PRECISION", str => "TEXT", String => "TEXT");

impl<T: Column> Column for Option<T> {
    const SQL_TYPE: &'static str = T::SQL_TYPE;
}

impl<T: Column + ?Sized> Column for &T {
    const SQL_TYPE: &'static str = T::SQL_TYPE;
}

/// Made by [`table_row`]. It serializes as an array, in the order of its columns.
pub trait TableRow: Serialize {
    const TABLE: &'static str;
    /// Each one's name and type. `fleet` is not among them.
    const COLUMNS: &'static [(&'static str, &'static str)];
}

/// What to do about a row whose key is taken.
#[derive(Debug, Clone, Copy)]
pub enum OnConflict {
    Fail,
    /// `key` is the columns that follow `fleet` in the primary key.
    Replace {
        key: &'static str,
    },
}

/// Declares a struct with a field for each column of a table, but for `fleet`.
macro_rules! table_row {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident $(<$life:lifetime>)? in $table:literal {
            $($(#[$field_doc:meta])* $field_visibility:vis $field:ident: $type:ty),+ $(,)?
        }
    ) => {
        $(#[$doc])*
        $visibility struct $name $(<$life>)? {
            $($(#[$field_doc])* $field_visibility $field: $type),+
        }

        impl $(<$life>)? $crate::store::TableRow for $name $(<$life>)? {
            const TABLE: &'static str = $table;
            const COLUMNS: &'static [(&'static str, &'static str)] =
                &[$((stringify!($field), <$type as $crate::store::Column>::SQL_TYPE)),+];
        }

        impl $(<$life>)? serde::Serialize for $name $(<$life>)? {
            fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
                use serde::ser::SerializeSeq;
                let mut values = to.serialize_seq(None)?;
                $(values.serialize_element(&self.$field)?;)+
                values.end()
            }
        }
    };
}
pub(crate) use table_row;

/// It takes the rows as JSON in `$1`, and the fleet in `$2`.
pub(super) fn insert_statement<Row: TableRow>(on_conflict: OnConflict) -> String {
    let names = || Row::COLUMNS.iter().map(|(name, _)| name.trim_start_matches("r#"));
    let value = |(index, (_, sql_type)): (usize, &(&str, &str))| format!("CAST(value ->> {index} AS {sql_type})");
    let values: Vec<_> = Row::COLUMNS.iter().enumerate().map(value).collect();
    let (table, columns, values) = (Row::TABLE, names().collect::<Vec<_>>().join(", "), values.join(", "));
    // Without a `WHERE`, SQLite would take `ON CONFLICT` for part of a join.
    let insert = format!("INSERT INTO {table} (fleet, {columns}) SELECT $2, {values} FROM {{rows}} WHERE true");
    let OnConflict::Replace { key } = on_conflict else { return insert };
    let others = names().filter(|name| !key.split(", ").any(|part| part == *name));
    let updates: Vec<_> = others.map(|name| format!("{name} = excluded.{name}")).collect();
    format!("{insert} ON CONFLICT (fleet, {key}) DO UPDATE SET {}", updates.join(", "))
}
