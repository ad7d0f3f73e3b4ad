//! Counts the instructions of 32-bit operations, beside those of the Uxntal library `math32.tal`.
//!
//! `UBLC_PEER=path/to/math32.tal cargo bench --bench wide`. Both sides run the same loop over the same
//! operands, and must print the same. The loop's own instructions are subtracted.

use std::process::Command;
use std::{env, fs};

const PAIRS: usize = 1000;

/// Each has a name, the bits of its second operands, UBL's code, and the code that calls the library.
const CASES: [(&str, u32, &str, &str); 6] = [
    ("addition", 32, "return a + b;", "return add(a, b);"),
    ("multiplication", 32, "return a * b;", "return multiply(a, b);"),
    ("division by 8 bits", 8, "return a / b;", "return divide(a, b);"),
    ("division by 16 bits", 16, "return a / b;", "return divide(a, b);"),
    ("division by 30 bits", 30, "return a / b;", "return divide(a, b);"),
    (
        "CRC-32 of a byte",
        8,
        "a ^= b; for _ in 0..8 { a = if a & 1 != 0 { a >> 1 ^ 0xedb88320 } else { a >> 1 }; } return a;",
        "a = xor(a, b);
        for _ in 0..8 { a = if a as u8 & 1 != 0 { xor(shift(a, 1), 0xedb88320) } else { shift(a, 1) }; }
        return a;",
    ),
];

const LIBRARY: &str = "use \"math32.tal\";
act add(a: u32, b: u32) -> u32 {@ add32 @}
act multiply(a: u32, b: u32) -> u32 {@ mul32 @}
act divide(a: u32, b: u32) -> u32 {@ div32 @}
act xor(a: u32, b: u32) -> u32 {@ xor32 @}
act shift(a: u32, count: u8) -> u32 {@ rshift32 @}
";

fn main() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let peer = env::var_os("UBLC_PEER").map(|path| {
        fs::copy(path, folder.path().join("math32.tal")).expect("UBLC_PEER names a file")
    });
    // The operation is called through a variable, so that the loop around it stays the same.
    let run = |items: &str, bits: u32, body: &str| {
        let mut random = fastrand::Rng::with_seed(32);
        let pairs: String = (0..PAIRS)
            .map(|_| format!("[{}, {}],", random.u32(..), random.u32(1 << 31..) >> (32 - bits)))
            .collect();
        let text = format!(
            "{items} const PAIRS: [_][2]u32 = [{pairs}];
            act operation(a: u32, b: u32) -> u32 {{ {body} }}
            act hidden(f: act(u32, u32) -> u32) -> act(u32, u32) -> u32 {{@ @}}
            act main() {{
                var f = hidden(operation);
                var check: u32;
                for pair in PAIRS {{ check ^= f(pair[0], pair[1]); }}
                print(hex(check));
            }}"
        );
        fs::write(folder.path().join("main.ubl"), text).expect("the program is written");
        let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
        let output = command
            .args(["run", "-O2", "--stats", "main.ubl"])
            .current_dir(folder.path())
            .output()
            .expect("it runs");
        let report = String::from_utf8_lossy(&output.stderr);
        let count = report
            .lines()
            .find_map(|line| line.strip_prefix("instructions: ")?.parse::<f64>().ok());
        (count.unwrap_or_else(|| panic!("{report}")) / PAIRS as f64, output.stdout)
    };

    println!("| Instructions for one | `-O2` | `math32.tal` |\n| --- | ---: | ---: |");
    let overhead = run("", 32, "return a;").0;
    for (name, bits, own, theirs) in CASES {
        let (ours, expected) = run("", bits, own);
        let library = peer.map_or("not given".into(), |_| {
            let (count, output) = run(LIBRARY, bits, theirs);
            assert_eq!(output, expected, "{name}");
            format!("{:.0}", count - overhead)
        });
        println!("| {name} | {:.0} | {library} |", ours - overhead);
    }
}
