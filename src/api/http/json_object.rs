//! Writes JSON objects field by field, for answers that list hundreds of riders.
//!
//! Serde looks through every field's name for characters to escape, and finds the digits of a float the slow way. That
//! is a third of the cost of a large viewport.

use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::body::json_response;

pub struct JsonObject {
    bytes: Vec<u8>,
}

#[expect(clippy::inline_always, reason = "a name whose length is known is copied without a call")]
impl JsonObject {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut bytes = Vec::with_capacity(capacity);
        bytes.push(b'{');
        Self { bytes }
    }

    /// Any value, as serde writes it.
    #[inline(always)]
    pub fn field(&mut self, name: &'static str, value: &(impl Serialize + ?Sized)) {
        self.begin_field(name);
        serde_json::to_writer(&mut self.bytes, value).expect("answers have string keys and cannot fail to serialize");
        self.bytes.push(b',');
    }

    /// Text that seldom needs escaping.
    #[inline(always)]
    pub fn text(&mut self, name: &'static str, text: &str) {
        if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            return self.escaped_text(name, text);
        }
        self.begin_field(name);
        self.bytes.push(b'"');
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.extend_from_slice(b"\",");
    }

    #[cold]
    fn escaped_text(&mut self, name: &'static str, text: &str) {
        self.field(name, text);
    }

    /// A field that is left out when it has no value.
    #[inline(always)]
    pub fn optional(&mut self, name: &'static str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.field(name, &value);
        }
    }

    /// A number below 10⁹, rounded to `PLACES` decimals (1 to 9) and written with no more of them than it needs.
    #[inline(always)]
    pub fn decimal<const PLACES: usize>(&mut self, name: &'static str, value: f64) {
        self.begin_field(name);
        let one = 10_u64.pow(PLACES as u32);
        let units = (value.abs() * one as f64 + 0.5) as u64;
        if value < 0.0 && units > 0 {
            self.bytes.push(b'-');
        }
        self.bytes.extend_from_slice(itoa::Buffer::new().format((units / one) as u32).as_bytes());
        self.bytes.push(b'.');
        let mut fraction = [b'0'; PLACES];
        let mut rest = (units % one) as u32;
        for digit in fraction.iter_mut().rev() {
            *digit += (rest % 10) as u8;
            rest /= 10;
        }
        let unneeded = fraction[1..].iter().rev().take_while(|&&digit| digit == b'0').count();
        self.bytes.extend_from_slice(&fraction);
        self.bytes.truncate(self.bytes.len() - unneeded);
        self.bytes.push(b',');
    }

    pub fn object(&mut self, name: &'static str, write_fields: impl FnOnce(&mut Self)) {
        self.begin_field(name);
        self.enclose(*b"{}", write_fields);
    }

    /// A list that has an object for each item.
    pub fn list<T>(&mut self, name: &'static str, items: &[T], write_fields: impl Fn(&T, &mut Self)) {
        self.begin_field(name);
        self.enclose(*b"[]", |list| {
            for item in items {
                list.enclose(*b"{}", |object| write_fields(item, object));
            }
        });
    }

    /// Names are the program's own, and need no escaping.
    #[inline(always)]
    fn begin_field(&mut self, name: &'static str) {
        self.bytes.push(b'"');
        self.bytes.extend_from_slice(name.as_bytes());
        self.bytes.extend_from_slice(b"\":");
    }

    fn enclose(&mut self, [opening, closing]: [u8; 2], write_contents: impl FnOnce(&mut Self)) {
        self.bytes.push(opening);
        write_contents(self);
        self.close(closing);
        self.bytes.push(b',');
    }

    /// Every value is written with a comma after it, which the last one loses here.
    fn close(&mut self, closing: u8) {
        self.bytes.pop_if(|last| *last == b',');
        self.bytes.push(closing);
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.close(b'}');
        self.bytes
    }
}

impl IntoResponse for JsonObject {
    fn into_response(self) -> Response {
        json_response(self.into_bytes())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn written(write_fields: impl FnOnce(&mut JsonObject)) -> String {
        let mut object = JsonObject::with_capacity(0);
        write_fields(&mut object);
        String::from_utf8(object.into_bytes()).unwrap()
    }

    #[test]
    fn a_decimal_has_no_more_digits_than_it_needs() {
        let decimals =
            [0.0, -0.001, 37.0, -0.05, 126.978, 9.999].map(|value| written(|to| to.decimal::<2>("n", value)));
        assert_eq!(
            decimals,
            ["0.0", "0.0", "37.0", "-0.05", "126.98", "10.0"].map(|text| format!(r#"{{"n":{text}}}"#))
        );
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn what_is_written_reads_back_the_same(
            items in prop::collection::vec(("[\\x00-\\x7fé😀]{0,6}", -1_800_000_000..=1_800_000_000, any::<Option<bool>>()), 0..4),
        ) {
            let text = written(|to| {
                to.list("items", &items, |(text, e7, flag), to| {
                    to.text("text", text);
                    to.decimal::<7>("degrees", f64::from(*e7) / 1e7);
                    to.object("inner", |to| to.optional("flag", *flag));
                });
            });
            let expected = items.iter().map(|(text, e7, flag)| {
                let inner = flag.map_or(json!({}), |flag| json!({"flag": flag}));
                json!({"text": text, "degrees": f64::from(*e7) / 1e7, "inner": inner})
            });
            prop_assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), json!({"items": expected.collect::<Vec<_>>()}));
        }
    }
}
