//! Where SQLite and PostgreSQL need different words.

/// Each row is a placeholder, SQLite's words, PostgreSQL's words.
///
/// A list of any length travels as JSON in `$1`, so that each statement is prepared once. `{rows}` is a table with
/// one `value` per item, whose fields are `value ->> 0` and so on.
const DIALECT: &[(&str, [&str; 2])] = &[
    (
        "{in list}",
        ["IN (SELECT value FROM json_each($1))", "= ANY (ARRAY(SELECT jsonb_array_elements_text($1::jsonb)))"],
    ),
    (
        "{in numbers}",
        ["IN (SELECT value FROM json_each($1))", "= ANY (ARRAY(SELECT jsonb_array_elements($1::jsonb)::bigint))"],
    ),
    // With `json_each`, SQLite would print and parse an item again for each of its fields.
    ("{rows}", ["jsonb_each($1)", "jsonb_array_elements($1::jsonb)"]),
    // `{rows} CROSS JOIN {look up} table AS found WHERE … {for each row}` searches an index once for each row. Given a
    // plain join, PostgreSQL may read the whole table.
    ("{look up}", ["", "LATERAL (SELECT * FROM"]),
    ("{for each row}", ["", "OFFSET 0) AS found"]),
    // For a statement that runs often. SQLite prepares one afresh each time if its limit is a bare parameter.
    ("{limit}", ["LIMIT 0 +", "LIMIT"]),
    // SQLite's transactions lock the whole database from their start.
    ("{for update}", ["", "FOR UPDATE"]),
    ("{skip locked}", ["", "FOR UPDATE SKIP LOCKED"]),
    // The id of the transaction that last wrote a row, and of this one. SQLite has none.
    ("{row's writer}", ["0", "xmin::text::bigint"]),
    ("{this writer}", ["0", "txid_current() % 4294967296"]),
    // What to cast a text column to, to read its fields with `->>`.
    ("{json}", ["TEXT", "jsonb"]),
    // Before a JSON array in brackets: a table with one `value` per item.
    ("{items of}", ["json_each", "jsonb_array_elements"]),
    // Around a time in RFC 3339.
    ("{seconds at}", ["unixepoch(", "EXTRACT(EPOCH FROM CAST("]),
    ("{since 1970}", [", 'subsec')", "AS TIMESTAMPTZ))"]),
    // With two texts in brackets: where the second begins in the first, or 0.
    ("{position}", ["instr", "strpos"]),
    // After a table's columns: its rows are stored in the order of its key.
    ("{clustered}", ["WITHOUT ROWID", ""]),
    // Around an index's name, after its table's. Unless told, SQLite prefers a clustered table's own order.
    ("{by index}", ["INDEXED BY", "/*"]),
    ("{and no other}", ["", "*/"]),
    ("{greatest}", ["MAX", "GREATEST"]),
    ("{serial key}", ["INTEGER PRIMARY KEY AUTOINCREMENT", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"]),
    // What to cast a column to, to read it as `UncheckedText`.
    ("{unchecked}", ["BLOB", "TEXT"]),
    ("{bytes}", ["BLOB", "BYTEA"]),
    // Ids sort by their bytes in both, as they do in Rust.
    ("{id}", ["TEXT", "TEXT COLLATE \"C\""]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    /// `text` with its placeholders put into this database's words.
    pub fn translate(self, text: &str) -> String {
        let used = DIALECT.iter().filter(|(placeholder, _)| text.contains(placeholder));
        used.fold(text.to_owned(), |text, (placeholder, words)| text.replace(placeholder, self.choose(*words)))
    }

    /// This database's half of a pair.
    pub fn choose<T>(self, [sqlite, postgres]: [T; 2]) -> T {
        match self {
            Self::Sqlite => sqlite,
            Self::Postgres => postgres,
        }
    }
}
