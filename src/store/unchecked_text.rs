//! Text that another program may have written. SQLite lets a text column hold any bytes, and one such row must not
//! fail a query of many.

use std::string::FromUtf8Error;

use sqlx::{
    Any, Decode, Type, ValueRef,
    any::{AnyTypeInfo, AnyTypeInfoKind, AnyValueRef},
    error::BoxDynError,
};

/// Selected as `CAST(column AS {unchecked})`.
pub struct UncheckedText(Vec<u8>);

impl UncheckedText {
    pub fn checked(self) -> Result<String, FromUtf8Error> {
        String::from_utf8(self.0)
    }
}

impl From<UncheckedText> for String {
    fn from(text: UncheckedText) -> Self {
        text.checked().unwrap_or_else(|error| Self::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

impl Type<Any> for UncheckedText {
    fn type_info() -> AnyTypeInfo {
        <String as Type<Any>>::type_info()
    }

    fn compatible(_: &AnyTypeInfo) -> bool {
        true
    }
}

impl<'r> Decode<'r, Any> for UncheckedText {
    fn decode(value: AnyValueRef<'r>) -> Result<Self, BoxDynError> {
        // Trying one type and then the other would be slow: the first error spells out every byte.
        let bytes = match value.type_info().kind() {
            AnyTypeInfoKind::Blob => <Vec<u8> as Decode<Any>>::decode(value)?,
            _ => <String as Decode<Any>>::decode(value)?.into_bytes(),
        };
        Ok(Self(bytes))
    }
}
