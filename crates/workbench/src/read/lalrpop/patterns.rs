//! LALRPOP's checks of the patterns for its own lexer.
//!
//! The lexer takes the longest match. Between matches of one length, an earlier tier of the `match`
//! block wins, and then a string wins over a regular expression. A tie that is left is an error.

use std::collections::BTreeMap;

use regex_syntax::hir::{Class, Hir, HirKind};
use ublc_source::wording::visible;
use ublc_source::{Diagnostic, Edit, Fix, Span};

use super::ast::LalrpopFile;
use super::comments::ListEntry;
use super::terminals::{FIRST_RANK, LexerEntry};
use crate::grammar::TokenDefinition;
use crate::parse::overlaps::{MatchSet, match_sets};
use crate::read::GrammarReader;

/// More reports would only repeat the first ones, and n patterns can have n² ties.
const MOST_TIES: usize = 20;

pub fn check(reader: &mut GrammarReader, file: &LalrpopFile, entries: &[LexerEntry]) {
    let mut is_supported = true;
    for LexerEntry { literal, definition, .. } in
        entries.iter().filter(|it| it.definition.is_pattern)
    {
        if let Some(feature) =
            regex_syntax::parse(&definition.text).ok().as_ref().and_then(unsupported)
        {
            let message = format!("LALRPOP's lexer does not support {feature}");
            reader.object(Diagnostic::error("bad-pattern", literal.span, message));
            is_supported = false;
        }
    }
    if !is_supported {
        return;
    }
    let Some(sets) = match_sets(&reader.draft.declarations.lexemes) else {
        let message = "the patterns are too large to check that no two of them overlap";
        return reader.object(Diagnostic::warning(
            "patterns-too-large",
            file.keyword.span,
            message,
        ));
    };
    let contests: Vec<Contest> = sets.iter().filter_map(|it| Contest::of(it, entries)).collect();
    report_ties(reader, file, entries, &contests);
    report_losers(reader, entries, &sets, &contests);
}

fn unsupported(pattern: &Hir) -> Option<&'static str> {
    match pattern.kind() {
        HirKind::Look(_) => Some(r"`^`, `$`, `\b` or any other boundary"),
        HirKind::Capture(group) if group.name.is_some() => Some("named groups"),
        HirKind::Repetition(repetition) if !repetition.greedy => Some("`*?`, `+?` or `??`"),
        kind => kind.subs().iter().find_map(unsupported),
    }
}

/// The entries that share the first place for some text.
struct Contest<'a> {
    winners: Vec<usize>,
    text: &'a str,
    /// Whether the white space that LALRPOP skips matches the text too, and so takes it.
    is_skipped: bool,
}

impl<'a> Contest<'a> {
    fn of(set: &'a MatchSet, entries: &[LexerEntry]) -> Option<Contest<'a>> {
        let listed = set.lexemes.iter().copied().filter(|&it| it < entries.len());
        let place = |it: usize| (entries[it].definition.rank, entries[it].definition.is_pattern);
        let best = listed.clone().map(place).min()?;
        let is_skipped = listed.clone().count() < set.lexemes.len();
        Some(Contest {
            winners: listed.filter(|&it| place(it) == best).collect(),
            text: &set.text,
            is_skipped,
        })
    }
}

fn quoted(text: &str) -> String {
    if text.is_empty() { "the empty text".into() } else { format!("`{}`", visible(text)) }
}

fn report_ties(
    reader: &mut GrammarReader,
    file: &LalrpopFile,
    entries: &[LexerEntry],
    contests: &[Contest],
) {
    let mut ties = BTreeMap::new();
    for Contest { winners, text, .. } in contests {
        for pair in winners.windows(2) {
            ties.entry((pair[0], pair[1])).or_insert(*text);
        }
    }
    let mut fix = (!ties.is_empty()).then(|| settle(reader, file, entries, contests));
    for ((first, second), text) in ties.into_iter().take(MOST_TIES) {
        let [first, second] = [first, second].map(|it| entries[it].literal);
        let message = format!("{} and {} both match {}", first.text, second.text, quoted(text));
        let mut error = Diagnostic::error("overlapping-patterns", second.span, message)
            .related(first.span, "the other pattern")
            .note("LALRPOP's lexer takes the longest match, and has no rule for this tie");
        error.fixes.extend(fix.take());
        reader.object(error);
    }
}

/// An estimate of how many texts a pattern matches.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct LanguageSize {
    is_infinite: bool,
    /// The logarithm of the number, in thousandths.
    magnitude: u64,
}

impl LanguageSize {
    fn of(definition: &TokenDefinition) -> LanguageSize {
        let pattern = definition.is_pattern.then(|| regex_syntax::parse(&definition.text).ok());
        pattern.flatten().map_or(LanguageSize::default(), |pattern| LanguageSize {
            is_infinite: pattern.properties().maximum_len().is_none(),
            magnitude: (magnitude(&pattern) * 1000.0) as u64,
        })
    }
}

/// Returns about the logarithm of the number of texts that a pattern matches.
fn magnitude(pattern: &Hir) -> f64 {
    /// An endless repetition counts as this many, which is longer than most tokens.
    const REPEATS: u32 = 20;
    let parts = || pattern.kind().subs().iter().map(magnitude);
    let count = |texts: usize| (texts.max(1) as f64).ln();
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => count(class.iter().map(|it| it.len()).sum()),
        HirKind::Class(Class::Bytes(class)) => count(class.iter().map(|it| it.len()).sum()),
        HirKind::Repetition(repetition) => {
            let most = repetition.max.unwrap_or(REPEATS.max(repetition.min));
            f64::from(most) * parts().sum::<f64>() + count((most - repetition.min) as usize + 1)
        }
        HirKind::Alternation(choices) => parts().fold(0.0, f64::max) + count(choices.len()),
        _ => parts().sum(),
    }
}

/// Writes the `match` block that settles every tie. The pattern with more texts moves to a later
/// tier. Moving the other one to an earlier tier would let it win over the keywords.
fn settle(
    reader: &GrammarReader,
    file: &LalrpopFile,
    entries: &[LexerEntry],
    contests: &[Contest],
) -> Fix {
    let mut contests_of: BTreeMap<usize, Vec<&Contest>> = BTreeMap::new();
    for contest in contests {
        contest.winners.iter().for_each(|&it| contests_of.entry(it).or_default().push(contest));
    }
    // A pattern is no larger than one that matches all its texts, and it is in fewer contests.
    let sizes: BTreeMap<usize, LanguageSize> =
        contests_of.keys().map(|&it| (it, LanguageSize::of(&entries[it].definition))).collect();
    let mut order: Vec<usize> = contests_of.keys().copied().collect();
    order.sort_by_cached_key(|entry| {
        let own = &contests_of[entry];
        let covers = |other: &&usize| own.iter().all(|it| it.winners.binary_search(other).is_ok());
        let size = own[0].winners.iter().filter(covers).map(|it| sizes[it]).min();
        (size, own.len(), entries[*entry].literal.text)
    });
    let mut depths: BTreeMap<usize, usize> = BTreeMap::new();
    for entry in order {
        let rivals =
            |contest: &&Contest| contest.winners.iter().filter_map(|it| depths.get(it)).max();
        let rivals: Vec<Option<&usize>> = contests_of[&entry].iter().map(rivals).collect();
        if rivals.iter().all(Option::is_some) {
            let text = entries[entry].literal.text;
            let text =
                format!("no `match` block helps, since other patterns match every text of {text}");
            return Fix { text, edits: Vec::new() };
        }
        depths.insert(entry, rivals.into_iter().flatten().max().map_or(0, |depth| depth + 1));
    }

    let (mut tiers, mut edits) =
        (BTreeMap::<(usize, usize), Vec<(&str, String)>>::new(), Vec::new());
    for (entry, depth) in depths.into_iter().filter(|it| it.1 > 0) {
        let LexerEntry { literal, definition, declaration } = &entries[entry];
        let listed = declaration.map(|span| ListEntry::at(reader.text, span));
        tiers.entry((definition.rank, depth)).or_default().push(match &listed {
            Some(listed) => (&reader.text[listed.code.range()], listed.comments("    ")),
            None => (literal.text, String::new()),
        });
        edits.extend(listed.map(|it| Edit::new(with_line(reader.text, &it), "")));
    }
    let (mut added, mut summary) = (BTreeMap::<usize, String>::new(), String::new());
    for ((rank, _), texts) in tiers {
        let short =
            format!(" else {{ {} }}", texts.iter().map(|it| it.0).collect::<Vec<_>>().join(", "));
        let lines: String =
            texts.iter().map(|(code, comments)| format!("    {code},{comments}\n")).collect();
        summary += &short;
        *added.entry(rank).or_default() += &match texts.iter().all(|it| it.1.is_empty()) {
            true => short,
            false => format!(" else {{\n{lines}}}"),
        };
    }
    let Some(block) = file.matches.first() else {
        let block = format!("match {{ _ }}{}", added.into_values().collect::<String>());
        let header_end = file.keyword.span.hull(file.header).range().end;
        let at = header_end + reader.text[header_end..].find(';').map_or(0, |it| it + 1);
        let edit = Edit::new(Span::new(reader.file, at..at), format!("\n\n{block}"));
        return Fix { text: format!("`{block}` settles it"), edits: vec![edit] };
    };
    let text = format!("a later tier of the `match` settles it: `{}`", summary.trim());
    for (rank, tiers) in added {
        edits.extend(
            block.tiers.get(rank - FIRST_RANK).map(|it| Edit::new(it.close.span.after(), tiers)),
        );
    }
    Fix { text, edits }
}

/// Returns the span of an entry with its comma and comments, or its line if nothing else is on it.
fn with_line(text: &str, entry: &ListEntry) -> Span {
    let span = entry.code;
    let (before, after) =
        (&text[..span.range().start], text[entry.end..].trim_start_matches([' ', '\t']));
    let margin = before.trim_end_matches([' ', '\t']);
    match after.strip_prefix('\n').or(after.strip_prefix("\r\n")) {
        Some(rest) if margin.ends_with('\n') => {
            Span::new(span.file, margin.len()..text.len() - rest.len())
        }
        _ => Span::new(span.file, before.len()..text.len() - after.len()),
    }
}

/// Warns of a terminal that the lexer can never produce. LALRPOP builds such a file in silence.
fn report_losers(
    reader: &mut GrammarReader,
    entries: &[LexerEntry],
    sets: &[MatchSet],
    contests: &[Contest],
) {
    let mut can_win = vec![false; entries.len()];
    for contest in contests.iter().filter(|it| !it.is_skipped) {
        contest.winners.iter().for_each(|&it| can_win[it] = true);
    }
    let losers = entries
        .iter()
        .enumerate()
        .filter(|(index, it)| !can_win[*index] && it.definition.terminal.is_some());
    for (index, LexerEntry { literal, .. }) in losers.take(MOST_TIES) {
        let set = sets.iter().find(|set| set.lexemes.contains(&index));
        let Some(contest) = set.and_then(|set| Contest::of(set, entries)) else { continue };
        let message = format!("the lexer never gives {}", literal.text);
        let warning = Diagnostic::warning("unmatched-terminal", literal.span, message);
        let (text, winner) = (quoted(contest.text), entries[contest.winners[0]].literal);
        reader.object(match contest.is_skipped {
            true => warning
                .note(format!("LALRPOP skips {text} as white space"))
                .help("say what to skip in a `match` block, as in `r\"[ \\t]+\" => {}`"),
            false => warning.related(
                winner.span,
                format!("this is in an earlier tier or is a string, and takes {text}"),
            ),
        });
    }
}
