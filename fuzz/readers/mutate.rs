//! A quick stand-in for the fuzzer, with a fixed seed.

use std::panic::catch_unwind;

const NUMBERS: [&str; 8] = [
    "0",
    "-1",
    "2147483647",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "1e400",
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound.max(1)
    }
}

fn mutate(input: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(input.len());
    let end = input.len().min(at + 1 + random.below(12));
    match random.below(8) {
        _ if input.is_empty() => {}
        0 => input[at] ^= 1 << random.below(8),
        1 => input[at] = [0, 1, 0x7f, 0x80, 0xff][random.below(5)],
        2 => drop(input.drain(at..end)),
        3 => {
            let (part, to) = (input[at..end].to_vec(), random.below(input.len()));
            input.splice(to..to, part);
        }
        _ if input.iter().skip(1).any(|byte| *byte == 0) => input[at] = random.below(256) as u8,
        // In text, an extreme number gets further than a wrong byte.
        _ => {
            let start = (at..input.len()).find(|at| input[*at].is_ascii_digit()).unwrap_or(at);
            let digits = input[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            input.splice(start..start + digits, NUMBERS[random.below(NUMBERS.len())].bytes());
        }
    }
}

/// Reads the seeds, what the fuzzer has found, and `cases` mutants. `MUTANTS` asks for more.
pub fn check(name: &str, seeds: Vec<Vec<u8>>, read: fn(&[u8]) -> bool, cases: usize) {
    assert!(!seeds.is_empty() && seeds.iter().all(|seed| read(seed)), "a seed is not valid");
    let findings = format!("{}/../../fuzz/findings/{name}", env!("CARGO_MANIFEST_DIR"));
    for file in std::fs::read_dir(findings).into_iter().flatten().map(|entry| entry.unwrap().path())
    {
        let input = std::fs::read(&file).unwrap();
        assert!(catch_unwind(|| read(&input)).is_ok(), "{}", file.display());
    }
    let cases = std::env::var("MUTANTS").map_or(cases, |cases| cases.parse().unwrap());
    let (mut random, mut taken, mut panics) = (Random(2013), 0, vec![]);
    for case in 0..cases {
        let mut input = seeds[case % seeds.len()].clone();
        (0..=random.below(2)).for_each(|_| mutate(&mut input, &mut random));
        match catch_unwind(|| read(&input)) {
            Ok(is_taken) => taken += usize::from(is_taken),
            Err(_) => {
                let file = format!("{}/{name}-{case}", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&file, input).unwrap();
                panics.push(file);
            }
        }
    }
    assert!(panics.is_empty(), "these inputs panic: {panics:?}");
    assert!(0 < taken && taken < cases, "{taken} of {cases} mutants were taken");
}
