//! Generates UBL's parser from `grammar/ubl.lalrpop`, lists the page's files, and says how to link the
//! command.

use std::env;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use lalrpop::Configuration;
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    link_at_fixed_address()?;
    widen_stack_on_windows()?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    // The site has the page beside the module, so a change to the page needs no new module.
    if env::var("CARGO_CFG_TARGET_FAMILY")? != "wasm" {
        fs::write(out.join("page.rs"), list_of_files("web/page")?)?;
    }
    println!("cargo::rerun-if-changed=grammar");
    Configuration::new().set_out_dir(&out).process_dir("grammar")?;

    // A parser with `!` rules never stops at an error, and trying out a repair needs one that
    // does. So UBL's grammar gives a second parser, which alone has those rules.
    Configuration::new()
        .set_features(["recovery".to_owned()])
        .set_out_dir(out.join("recovering"))
        .process_file("grammar/ubl.lalrpop")
}

/// Returns Rust code for an array of the scripts and styles under a folder, each as its path and its text.
fn list_of_files(folder: &str) -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={folder}");
    let (root, mut code) =
        (Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(folder), String::new());
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "js" || it == "css") {
            let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            code += &format!("({name:?}, include_str!({path:?})),");
        }
    }
    Ok(format!("[{code}]"))
}

/// A movable executable has its pointers patched at each start, which is a tenth of a short build.
fn link_at_fixed_address() -> Result<(), env::VarError> {
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if env::var("TARGET")?.ends_with("-linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    Ok(())
}

/// Windows gives the main thread 1 MB of stack. The limits are tested with the 8 MB of other hosts.
fn widen_stack_on_windows() -> Result<(), env::VarError> {
    const BYTES: usize = 8 << 20;
    let target = env::var("TARGET")?;
    if target.ends_with("-windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{BYTES}");
    } else if target.contains("-windows-gnu") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{BYTES}");
    }
    Ok(())
}
