//! What is shown is what runs.

use super::*;

#[test]
fn the_states_of_a_trace_are_those_of_the_table() {
    let table = json("grammar table ubl", "");
    for subject in ["@/storage.ubl", "-e 'f(a + b * c, -x as u8)'"] {
        let trace = json(&format!("show trace {subject}"), "");
        let steps = list(&trace["steps"]);
        let mut stack = vec![steps[0]["states"][0].as_u64().unwrap() as usize];
        for step in steps {
            let shown: Vec<usize> = serde_json::from_value(step["states"].clone()).unwrap();
            assert!(stack.ends_with(&shown), "{step}");
            let row = &table["rows"][stack[stack.len() - 1]];
            let action = row["action"][step["token"].as_str().unwrap()][0].as_str().unwrap();
            let target = match action.split_at(1) {
                ("s", state) => state.parse().unwrap(),
                ("r", rule) => {
                    let rule = &table["rules"][rule.parse::<usize>().unwrap()];
                    let head = rule["head"].as_str().unwrap();
                    assert!(step["rule"].as_str().unwrap().starts_with(&format!("{head} →")));
                    stack.truncate(stack.len() - list(&rule["body"]).len());
                    table["rows"][stack[stack.len() - 1]]["goto"][head].as_u64().unwrap() as usize
                }
                _ => {
                    assert_eq!((action, &step["action"]), ("acc", &"accept".into()));
                    break;
                }
            };
            assert_eq!(step["target"], target);
            stack.push(target);
        }
        assert_eq!(stack.len(), 2, "{subject}");
    }
}

#[test]
fn the_nodes_of_a_trace_are_those_of_the_ast() {
    let (trace, ast) = (json("show trace @/gcd.ubl", ""), json("show ast @/gcd.ubl", ""));
    for node in list(&ast["nodes"]) {
        let value = format!("#{}", node["number"]);
        let step = list(&trace["steps"]).iter().find(|step| step["value"] == value).unwrap();
        assert!(step["node"].as_str().unwrap().starts_with(node["kind"].as_str().unwrap()));
    }
}

#[test]
fn the_uxntal_is_what_build_writes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("built.tal");
    for level in ["-O0", "-O2", "-Os"] {
        output(&format!("build @/storage.ubl {level} -o '{}'", path.display()), "");
        let shown = output(&format!("show tal @/storage.ubl {level}"), "");
        assert_eq!(shown, std::fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn a_name_is_stored_at_the_address_that_the_running_program_sees() {
    let program = "var zeroed: u8; var given: u16 = 7; const TABLE: [2]u8 = [1, 2];
        act main() {
            var local: [3]u8;
            zeroed = getc();
            print(&zeroed as u16, \" \", &given as u16, \" \");
            println(&TABLE as u16, \" \", &local as u16);
        }";
    for level in ["-O0", "-O2", "-Os"] {
        let tables = json(&format!("show symbols - {level}"), program);
        let symbols = list(&tables["scopes"]).iter().flat_map(|scope| list(&scope["symbols"]));
        let addresses: Vec<String> = (symbols.filter(|symbol| symbol["kind"] != "act"))
            .map(|symbol| symbol["places"][0]["address"].to_string())
            .collect();
        assert_eq!(output(&format!("run - {level}"), program).trim(), addresses.join(" "));
    }
}

/// The optimiser folds the operations by the machine's arithmetic, and the checker by its own.
#[test]
fn a_lone_expression_is_lowered_to_code_with_its_value() {
    for expression in [
        "1 + 2 * 3",
        "100000 / 1000 - 1",
        "-7 / 2 + -7 % 2",
        "-(1 + 2) as i8 >> 1",
        "(200 as u8 + 100) as u16 << 4",
        "~3 & 0xff as u8",
        "(1 << 20 >> 18) + 1",
        "-1 < 2 && !(3 >= 4) || false",
        "(70000 > 5000) == true",
    ] {
        let attributes = json(&format!("show attrs --attr value,size -e '{expression}'"), "");
        let of_root = |name: &str| -> i64 {
            let is_it = |it: &&Value| it["node"] == attributes["root"] && it["attribute"] == name;
            let instance = list(&attributes["instances"]).iter().find(is_it).unwrap();
            instance["value"].as_str().unwrap().parse().unwrap()
        };
        let bits = of_root("value") & ((1 << (8 * of_root("size"))) - 1);
        let folded = output(&format!("show cfg -e '{expression}'"), "");
        assert_eq!(folded, format!("on-reset():\n    return {bits}\n"), "{expression}");
        assert!(output(&format!("show cfg -O0 -e '{expression}'"), "").lines().count() > 2);
    }
}
