use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::tests::support::seeded;

fn read<T>(bytes: Vec<u8>, unpack: impl FnOnce(&mut Cursor) -> Result<T>) -> Result<T> {
    Cursor::read_whole(&Buffer::from_vec(bytes), unpack)
}

fn packed(values: &[i64]) -> Vec<u8> {
    let mut out = vec![];
    integers::pack(values, &mut out);
    out
}

/// Stretches that each suit another way of packing, so that the choice is often a poor one.
fn mixed_integers() -> impl Strategy<Value = Vec<i64>> {
    let start = prop_oneof![Just(0), Just(i64::MIN), Just(i64::MAX), any::<i64>(), -9..9_i64];
    let stretch = (start, -3..4_i64, 0..64_u32, 1..40_usize, vec(any::<u64>(), 0..700)).prop_map(
        |(start, step, noise_bits, run, noise)| {
            let value = |at: usize| {
                let jitter = (noise[at / run * run] >> 1 >> (63 - noise_bits)) as i64;
                start.wrapping_add(step * (at / run) as i64).wrapping_add(jitter)
            };
            (0..noise.len()).map(value).collect::<Vec<_>>()
        },
    );
    let factor = prop::sample::select(&[1, 1, 1_000, 1_000_000, 1_000_000_000][..]);
    (vec(stretch, 1..3), factor).prop_map(|(stretches, factor)| {
        stretches.concat().into_iter().map(|value| value.wrapping_mul(factor)).collect()
    })
}

fn mixed_doubles() -> impl Strategy<Value = Vec<f64>> {
    let odd = [-0.0, f64::NAN, -f64::NAN, f64::INFINITY, 1e300, 5e-324, 2e15 + 0.5, 0.1 + 0.2];
    let odd =
        prop_oneof![prop::sample::select(odd.to_vec()), any::<u64>().prop_map(f64::from_bits)];
    (vec(-99_999..99_999, 0..600), 0..9, vec((any::<prop::sample::Index>(), odd), 0..2)).prop_map(
        |(whole, digits, odd)| {
            let mut values: Vec<_> =
                whole.iter().map(|n| f64::from(*n) / 10_f64.powi(digits)).collect();
            odd.into_iter()
                .for_each(|(at, value)| values.insert(at.index(values.len() + 1), value));
            values
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn integers_come_back_and_their_bounds_are_exact(values in mixed_integers()) {
        let mut out = vec![];
        let bounds = integers::pack(&values, &mut out);
        prop_assert_eq!(&read(out, |bytes| integers::unpack(bytes, values.len())).unwrap(), &values);
        if let Some(exact) = values.iter().copied().min().zip(values.iter().copied().max()) {
            prop_assert_eq!(bounds, exact);
        }
    }

    #[test]
    fn fractions_come_back_bit_for_bit(doubles in mixed_doubles()) {
        fn check<T: fractions::Fraction>(values: Vec<T>) {
            let mut out = vec![];
            fractions::pack(&values, &mut out);
            let back: Vec<T> = read(out, |bytes| fractions::unpack(bytes, values.len())).unwrap();
            assert!(back.into_iter().map(T::bits).eq(values.into_iter().map(T::bits)));
        }
        check(doubles.iter().map(|value| *value as f32).collect());
        check(doubles);
    }

    #[test]
    fn damaged_integers_fail_or_come_in_the_right_number(values in mixed_integers(), at: prop::sample::Index, byte: u8) {
        let mut bytes = packed(&values);
        let early = bytes.len().min(40);
        bytes[at.index(early)] = byte;
        let back = read(bytes, |bytes| integers::unpack(bytes, values.len()));
        prop_assert!(back.is_err() || back.unwrap().len() == values.len());
    }
}

#[test]
fn each_kind_of_regularity_takes_only_the_bits_that_it_needs() {
    const COUNT: i64 = 2048;
    const NOON: i64 = 1_714_996_800_000;
    let noise = |n: i64| {
        (n.wrapping_mul(0x2545_F491_4F6C_DD1D).rotate_left(29).wrapping_mul(n) >> 40) & 0xFF
    };
    let bits = |value: &dyn Fn(i64) -> i64| {
        packed(&Vec::from_iter((0..COUNT).map(value))).len() as i64 * 8 / COUNT
    };
    assert_eq!(bits(&|_| NOON), 0, "a constant");
    assert_eq!(bits(&|n| NOON + 7 * n), 0, "a counter");
    assert_eq!(bits(&|n| NOON + n / 50 * 1000), 0, "a slow clock");
    assert_eq!(bits(&|n| NOON + noise(n)), 8, "a narrow range");
    assert_eq!(bits(&|n| NOON + noise(n) * 1000), 8, "whole seconds");

    let (prices, mut out) = (Vec::from_iter((0..COUNT).map(|n| noise(n) as f64 / 100.0)), vec![]);
    fractions::pack(&prices, &mut out);
    assert_eq!(out.len() as i64 * 8 / COUNT, 8, "prices");
}
