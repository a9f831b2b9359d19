//! Ids go into statements and come out of rows as themselves. A stored id that is not valid fails its query.

use sqlx::{Any, Database, Decode, Encode, Type, any::AnyTypeInfo, encode::IsNull, error::BoxDynError};

use super::table_row::Column;
use crate::ids::{FleetId, OrderId, RestaurantId, RiderId, ZoneId};

macro_rules! stored_as_text {
    ($($name:ident),+) => {$(
        impl Type<Any> for $name {
            fn type_info() -> AnyTypeInfo {
                <str as Type<Any>>::type_info()
            }
        }

        impl Encode<'_, Any> for $name {
            fn encode_by_ref(&self, arguments: &mut <Any as Database>::ArgumentBuffer) -> Result<IsNull, BoxDynError> {
                <&str as Encode<Any>>::encode(self.as_str(), arguments)
            }
        }

        impl<'r> Decode<'r, Any> for $name {
            fn decode(value: <Any as Database>::ValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(<&str as Decode<Any>>::decode(value)?.parse()?)
            }
        }

        impl Column for $name {
            const SQL_TYPE: &'static str = "TEXT";
        }
    )+};
}

stored_as_text!(FleetId, RiderId, OrderId, RestaurantId, ZoneId);
