//! The cases in `tests/conformance`, whose format is in that folder's README.

use super::*;

fn run_case(program: &Path, flags: &str) -> Result<(), String> {
    let source = fs::read_to_string(program).unwrap();
    let setting = |name| source.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
    let arguments: Vec<&str> = setting("// args:").unwrap_or("").split_whitespace().collect();
    let common = ["run", "--max-steps=20000000", "--message-format=short"];
    let ran =
        ublc(&Vec::from_iter(common.into_iter().chain(flags.split(' '))), program, &arguments);
    compare_output(program, &ran)?;

    let status = setting("// exit:").map_or(0, |status| status.parse().unwrap());
    let errors: String =
        ran.stderr.split_inclusive('\n').filter(|line| !line.contains(": warning: ")).collect();
    let has_right_errors =
        setting("// stderr:").map_or(errors.is_empty(), |text| errors.contains(text));
    if ran.status == Some(status) && has_right_errors {
        return Ok(());
    }
    Err(format!("status {:?}, and on standard error {errors:?}", ran.status))
}

fn run_cases(flags: &str) {
    check_each(&programs_in("tests/conformance/run"), |program| run_case(program, flags));
}

#[test]
fn programs_run_unoptimised() {
    run_cases("-O0");
}

#[test]
fn programs_run_optimised_for_speed() {
    run_cases("-O2");
}

#[test]
fn programs_run_optimised_for_size() {
    run_cases("-Os");
}

#[test]
fn programs_run_with_the_basic_checks() {
    run_cases("--checks=basic");
}

#[test]
fn programs_run_with_all_checks() {
    run_cases("--checks=all");
    run_cases("-O0 --checks=all");
}

#[test]
fn each_fault_gives_one_error_on_its_line() {
    check_each(&programs_in("tests/conformance/errors"), |program| {
        let source = fs::read_to_string(program).unwrap();
        let line = 1 + source.lines().position(|line| line.ends_with("// error")).unwrap();
        let place = format!("{}:{line}:", program.display());
        LEVELS.into_iter().try_for_each(|level| {
            let ran = ublc(&["build", level, "--message-format=short", "-o-"], program, &[]);
            let errors: Vec<&str> =
                ran.stderr.lines().filter(|line| !line.contains(": warning: ")).collect();
            match errors[..] {
                [error] if error.starts_with(&place) && ran.status == Some(1) => Ok(()),
                _ => Err(format!("at {level}, status {:?} and {errors:#?}", ran.status)),
            }
        })
    });
}
