//! Programs of any length. At 10,000 lines each still fits in the machine, and every line is used.

/// Makes a program of about so many lines.
pub type Shape = fn(usize) -> String;

pub const SHAPES: [(&str, Shape); 2] = [("many acts", many_acts), ("one long act", one_long_act)];

const START: &str = "\
device Console = 0x10 { vector: act(), read: u8 }
var table: [256]u8;
";

fn many_acts(lines: usize) -> String {
    let count = lines / 10;
    let act = |index: usize| {
        let (limit, factor, earlier) = (20 + index % 200, 3 + index % 90, index - 1);
        format!(
            "\
act step{index}(seed: u8) -> u8 {{
    var sum: u8 = step{earlier}(seed);
    while sum > {limit} {{
        if table[sum] == seed {{
            break;
        }}
        sum -= {factor};
    }}
    return sum ^ seed;
}}
"
        )
    };
    let acts: String = (1..=count).map(act).collect();
    format!(
        "{START}act step0(seed: u8) -> u8 {{ table[seed] = Console.read; return seed; }}\n\
         {acts}act main() {{ println(step{count}(Console.read)); }}\n"
    )
}

fn one_long_act(lines: usize) -> String {
    let piece = |index: usize| {
        let (limit, factor) = (20 + index % 200, 3 + index % 90);
        format!(
            "    seed = Console.read;
    while sum > {limit} {{
        if table[sum] == seed {{
            break;
        }}
        sum -= {factor};
    }}
    if seed > sum {{
        sum ^= seed;
    }}
"
        )
    };
    let body: String = (0..lines / 10).map(piece).collect();
    format!(
        "{START}act main() {{\n    var seed, sum: u8;\n    table[Console.read] = 1;\n\
         \x20   sum = Console.read;\n{body}    println(sum);\n}}\n"
    )
}
