//! Cuts and corrupts every format, the same way in each run. One test, since panics and memory are counted globally.

use std::sync::Mutex;

use peak_alloc::PeakAlloc;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use trackside_checks::TARGETS;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;
/// The readers catch their own panics, so only the hook sees them all.
static PANIC: Mutex<Option<String>> = Mutex::new(None);

/// The most that deflate can expand, over a floor for a whole import of the test data.
fn allowance(input: usize) -> usize {
    (32 << 20) + 1032 * input
}

#[derive(Debug, Clone)]
enum Damage {
    Cut,
    Write(Vec<u8>),
    Remove(usize),
    Repeat(usize),
}

fn damage() -> impl Strategy<Value = Damage> {
    let floats = [f32::NAN, f32::INFINITY, f32::MAX, -1e30, 1e-40].map(f32::to_bits);
    let words = [&floats[..], &[0, 1, 0xFFFF, 0x10_0000, 0x7FFF_FFFF, 0x8000_0000, u32::MAX]].concat();
    let texts = ["-1", "0", "1e308", "1e-9", "99999999", "nan", "\"", "<a>", "\n"];
    prop_oneof![
        1 => Just(Damage::Cut),
        4 => select(words).prop_map(|word| Damage::Write(word.to_le_bytes().into())),
        3 => vec(any::<u8>(), 1..3).prop_map(Damage::Write),
        1 => select(texts.to_vec()).prop_map(|text| Damage::Write(text.into())),
        1 => (1..40usize).prop_map(Damage::Remove),
        1 => (1..200usize).prop_map(Damage::Repeat),
    ]
}

fn apply(bytes: &mut Vec<u8>, at: usize, damage: Damage) {
    let until = |length: usize| at..bytes.len().min(at + length);
    match damage {
        Damage::Cut => bytes.truncate(at),
        Damage::Write(new) => drop(bytes.splice(until(new.len()), new)),
        Damage::Remove(length) => drop(bytes.drain(until(length))),
        Damage::Repeat(length) => drop(bytes.splice(at..at, bytes[until(length)].to_vec())),
    }
}

#[test]
fn no_damage_causes_a_panic_or_an_allocation_out_of_proportion() {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| *PANIC.lock().unwrap() = Some(panic.to_string())));
    let mut failures = Vec::new();
    for target in &TARGETS {
        let seeds = (target.seeds)();
        let cases = if ["pgzp", "zip", "track", "open_world", "forge", "style", "kart_track"].contains(&target.name) {
            250
        } else {
            3000
        };
        let config = Config { cases, failure_persistence: None, max_shrink_iters: 50, ..Config::default() };
        let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
        // Half of the damage falls near the start, where the counts and offsets are.
        let strategy = (any::<Index>(), vec((any::<Index>(), any::<bool>(), damage()), 1..4));
        let outcome = runner.run(&strategy, |(seed, damages)| {
            let mut bytes = seed.get(&seeds).clone();
            for (place, is_early, damage) in damages {
                let at = place.index(bytes.len().min(if is_early { 400 } else { usize::MAX }) + 1);
                apply(&mut bytes, at, damage);
            }
            MEMORY.reset_peak_usage();
            let before = MEMORY.current_usage();
            (target.run)(&bytes);
            let taken = MEMORY.peak_usage().saturating_sub(before);
            prop_assert_eq!(PANIC.lock().unwrap().take(), None);
            prop_assert!(taken < allowance(bytes.len()), "{taken} bytes were taken for {}", bytes.len());
            Ok(())
        });
        failures.extend(
            outcome.err().map(|failure| format!("{}: {failure} {:?}", target.name, PANIC.lock().unwrap().take())),
        );
    }
    std::panic::set_hook(usual_hook);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
