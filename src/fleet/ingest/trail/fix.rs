//! A fix of a trail, and its packed form, which `ingest.lua` writes too. No I/O.
//!
//! | Bytes | Field, little-endian |
//! | --- | --- |
//! | 8 | when it was taken, µs, `f64` |
//! | 4 + 4 | latitude and longitude, 10⁻⁷°, `i32` |
//! | 1 | `needs_order` |
//! | 1, then any | the length of the rider's id, then the id |

use bytes::{Buf, BufMut};

use crate::spatial::Position;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TrailFix {
    pub at_ms: i64,
    /// As [`Position::to_e7`] gives it.
    pub e7: [i32; 2],
    /// It belongs in the trail only if its rider held an order at that time.
    pub needs_order: bool,
}

impl TrailFix {
    #[cfg(test)]
    pub fn exact(at_ms: i64, e7: [i32; 2]) -> Self {
        Self { at_ms, e7, needs_order: false }
    }

    pub fn position(&self) -> Position {
        Position::from_e7(self.e7)
    }

    pub fn pack(&self, rider: &str, packed: &mut Vec<u8>) {
        packed.put_f64_le(self.at_ms as f64 * 1000.0);
        packed.put_i32_le(self.e7[0]);
        packed.put_i32_le(self.e7[1]);
        packed.put_u8(self.needs_order.into());
        packed.put_u8(rider.len() as u8);
        packed.put_slice(rider.as_bytes());
    }

    /// Each fix with its rider's id, up to any that is damaged.
    pub fn unpack_all(mut packed: &[u8]) -> impl Iterator<Item = (&str, Self)> {
        std::iter::from_fn(move || {
            let at_ms = (packed.try_get_f64_le().ok()? as i64).div_euclid(1000);
            let e7 = [packed.try_get_i32_le().ok()?, packed.try_get_i32_le().ok()?];
            let needs_order = packed.try_get_u8().ok()? != 0;
            let id_bytes = usize::from(packed.try_get_u8().ok()?);
            let rider = str::from_utf8(packed.split_off(..id_bytes)?).ok()?;
            Some((rider, Self { at_ms, e7, needs_order }))
        })
    }

    /// One rider's fixes among those of many.
    pub fn unpack_of(rider: &str, packed: &[u8]) -> impl Iterator<Item = Self> {
        Self::unpack_all(packed).filter(move |(id, _)| *id == rider).map(|(_, fix)| fix)
    }
}
