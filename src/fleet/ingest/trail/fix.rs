//! A fix of a trail, and its packed form, to whose head `ingest.lua` may add the id. No I/O.
//!
//! | Bytes | Field, little-endian |
//! | --- | --- |
//! | 8 | when it was taken, µs, `f64` |
//! | 4 + 4 | latitude and longitude, 10⁻⁷°, `i32` |
//! | 1 | 252 plus the source's code. Earlier releases left it out, and their next byte is never so high. |
//! | 1 | `needs_order` in the lowest bit, and the accuracy's code above it |
//! | 1, then any | the length of the rider's id, then the id |

use bytes::{Buf, BufMut};

use super::{Accuracy, FixSource};
use crate::spatial::Position;

const FIRST_SOURCE_BYTE: u8 = 252;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TrailFix {
    pub at_ms: i64,
    /// As [`Position::to_e7`] gives it.
    pub e7: [i32; 2],
    pub accuracy: Accuracy,
    pub source: FixSource,
    /// It belongs in the trail only if its rider held an order at that time.
    pub needs_order: bool,
}

impl TrailFix {
    #[cfg(test)]
    pub fn exact(at_ms: i64, e7: [i32; 2]) -> Self {
        Self { at_ms, e7, ..Self::default() }
    }

    pub fn position(&self) -> Position {
        Position::from_e7(self.e7)
    }

    pub fn pack(&self, rider: &str, packed: &mut Vec<u8>) {
        self.pack_head(packed);
        packed.put_u8(rider.len() as u8);
        packed.put_slice(rider.as_bytes());
    }

    /// All but the rider's id.
    pub(in crate::fleet::ingest) fn pack_head(&self, packed: &mut Vec<u8>) {
        packed.put_f64_le(self.at_ms as f64 * 1000.0);
        packed.put_i32_le(self.e7[0]);
        packed.put_i32_le(self.e7[1]);
        packed.put_u8(FIRST_SOURCE_BYTE + self.source.code());
        packed.put_u8(self.accuracy.code() << 1 | u8::from(self.needs_order));
    }

    /// Each fix with its rider's id, up to any that is damaged.
    pub fn unpack_all(mut packed: &[u8]) -> impl Iterator<Item = (&str, Self)> {
        std::iter::from_fn(move || {
            let at_ms = (packed.try_get_f64_le().ok()? as i64).div_euclid(1000);
            let e7 = [packed.try_get_i32_le().ok()?, packed.try_get_i32_le().ok()?];
            let (mut source, mut flags) = (FixSource::default(), packed.try_get_u8().ok()?);
            if let Some(code) = flags.checked_sub(FIRST_SOURCE_BYTE) {
                (source, flags) = (FixSource::from_code(code), packed.try_get_u8().ok()?);
            }
            let (accuracy, needs_order) = (Accuracy::from_code(flags >> 1), flags & 1 == 1);
            let id_bytes = usize::from(packed.try_get_u8().ok()?);
            let rider = str::from_utf8(packed.split_off(..id_bytes)?).ok()?;
            Some((rider, Self { at_ms, e7, accuracy, source, needs_order }))
        })
    }

    /// One rider's fixes among those of many.
    pub fn unpack_of(rider: &str, packed: &[u8]) -> impl Iterator<Item = Self> {
        Self::unpack_all(packed).filter(move |(id, _)| *id == rider).map(|(_, fix)| fix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_that_was_packed_without_its_source_reads_as_it_did() {
        let coarsest = Accuracy::new(Some(1e7));
        let fix = TrailFix { accuracy: coarsest, needs_order: true, ..TrailFix::exact(7, [5, 6]) };
        let mut packed = [&7000_f64.to_le_bytes()[..], &5_i32.to_le_bytes(), &6_i32.to_le_bytes()].concat();
        packed.extend([coarsest.code() * 2 + 1, 1, b'a']);
        fix.pack("b", &mut packed);
        assert_eq!(TrailFix::unpack_all(&packed).collect::<Vec<_>>(), [("a", fix), ("b", fix)]);
    }
}
