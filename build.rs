//! Generates the parsers in `grammar/`.

use std::env;
use std::error::Error;
use std::path::PathBuf;

use lalrpop::Configuration;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=grammar");
    Configuration::new().set_out_dir(&out).process_dir("grammar")?;

    // A parser with `!` rules never stops at an error, and trying out a repair needs one that
    // does. So UBL's grammar gives a second parser, which alone has those rules.
    Configuration::new()
        .set_features(["recovery".to_owned()])
        .set_out_dir(out.join("recovering"))
        .process_file("grammar/ubl.lalrpop")
}
