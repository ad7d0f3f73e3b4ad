//! Splits a command into its arguments.

/// As a shell would, for a line whose only special characters are spaces and single quotes.
pub fn split(line: &str) -> Vec<String> {
    let parts: Vec<&str> = line.split('\'').collect();
    assert!(parts.len() % 2 == 1, "a quote is left open in: {line}");
    let words = parts.iter().enumerate().flat_map(|(index, part)| match index % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![*part],
    });
    words.map(String::from).collect()
}
