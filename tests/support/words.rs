//! Splits a command into its arguments.

/// As a shell would, for a line whose only special characters are spaces and quotes.
pub fn split(line: &str) -> Vec<String> {
    let (mut words, mut word, mut open_quote) = (Vec::new(), None::<String>, None);
    for character in line.chars() {
        match (open_quote, character) {
            (None, ' ') => words.extend(word.take()),
            (None, '\'' | '"') => {
                open_quote = Some(character);
                word.get_or_insert_default();
            }
            (Some(quote), _) if quote == character => open_quote = None,
            _ => word.get_or_insert_default().push(character),
        }
    }
    assert_eq!(open_quote, None, "a quote is left open in: {line}");
    words.into_iter().chain(word).collect()
}
