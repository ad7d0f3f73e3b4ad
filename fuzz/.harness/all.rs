//! Fuzzes the target that `UBLC_TARGET` names. They share one program, since each is slow to link.
#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("UBLC_TARGET").unwrap_or_default();
    let found = ublc::fuzz::TARGETS.iter().find(|target| target.0 == name);
    found.expect("UBLC_TARGET names one of the targets in src/fuzz/mod.rs").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
