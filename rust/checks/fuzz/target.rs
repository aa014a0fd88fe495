//! Each binary runs the target that it is named after.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| trackside_checks::run(env!("CARGO_BIN_NAME"), bytes));
