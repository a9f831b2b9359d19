//! A simulated day's ids and times. Orders and couriers are named by their places in its lists.

use jiff::Timestamp;

pub fn at(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}

pub fn numbered<Id: std::str::FromStr<Err: std::fmt::Debug>>(number: usize) -> Id {
    number.to_string().parse().expect("digits are a valid id")
}

pub fn number_of(id: &str) -> usize {
    id.parse().expect("every id is a number")
}
