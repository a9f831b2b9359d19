//! A fix's accuracy, as closely as a trail needs it. No I/O.

const FINEST_M: f32 = 10.0;
const STEPS_PER_DOUBLING: f32 = 4.0;
const HIGHEST_CODE: u8 = 127;

/// Rounded up by at most a fifth, so that it fits in seven bits and seldom changes from one fix to the next.
/// The default is 10 m, which also stands for any that is better or was not given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Accuracy(u8);

impl Accuracy {
    pub fn new(metres: Option<f32>) -> Self {
        let doublings = metres.filter(|&metres| metres > FINEST_M).map_or(0.0, |metres| (metres / FINEST_M).log2());
        Self(((doublings * STEPS_PER_DOUBLING).ceil() as u8).min(HIGHEST_CODE))
    }

    pub fn metres(self) -> f64 {
        f64::from(FINEST_M * (f32::from(self.0) / STEPS_PER_DOUBLING).exp2())
    }

    pub fn from_code(code: u8) -> Self {
        Self(code & HIGHEST_CODE)
    }

    /// The stored form.
    pub fn code(self) -> u8 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_rounded_up_by_at_most_a_fifth() {
        for metres in 10..5_000_u16 {
            let kept_m = Accuracy::from_code(Accuracy::new(Some(metres.into())).code()).metres();
            assert!((0.9999..1.2).contains(&(kept_m / f64::from(metres))), "{metres}");
        }
        assert_eq!([None, Some(0.0), Some(3.0)].map(Accuracy::new), [Accuracy::default(); 3]);
    }
}
