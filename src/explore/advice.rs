//! The core's advice names commands and flags. This names the page's own controls in their place.

const REWORDINGS: [(&str, &str); 11] = [
    ("`grammar check` on the result explains", "the result's Conflicts view explains"),
    ("`ublc grammar check` explains", "the Conflicts view explains"),
    ("`grammar print --as textbook` shows", "the Class view shows"),
    ("; `grammar print` shows its terminals", "; the Table view shows its terminals"),
    ("`grammar transform` with", "in the Transform view,"),
    ("; `--max-steps` searches further", ""),
    ("; `--count` tries more", ""),
    ("; `--max-trees` shows more", ""),
    ("`--order dependency` finds an order that works", "another order works"),
    ("`--grammar` needs", "to parse programs, a grammar needs"),
    (": `ublc grammar print ubl > my.lalrpop`", ", which is `ubl.lalrpop` among the examples"),
];

pub fn for_page(text: &str) -> String {
    let text = text.split(" or give `--notation ").next().unwrap_or_default();
    REWORDINGS.iter().fold(text.into(), |text: String, (old, new)| text.replace(old, new))
}
