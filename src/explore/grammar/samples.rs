//! Suggests an input for a grammar.

use ublc_workbench::language::sentences;
use ublc_workbench::language::spelling::Speller;
use ublc_workbench::tables::analysis::GrammarAnalysis;

use crate::dialect::scan_input;

/// Returns a sentence to use when the user has given no input. It is short, but not the shortest,
/// which is often trivial.
pub fn sample(analysis: &GrammarAnalysis) -> String {
    const CANDIDATES: usize = 8;
    const LONGEST: usize = 9;
    let sentences = sentences::shortest(analysis, CANDIDATES).unwrap_or_default();
    let is_short = |sentence: &&Vec<_>| sentence.len() <= LONGEST;
    let chosen = sentences.iter().rfind(is_short).or(sentences.first());
    Speller::new(analysis.grammar, scan_input).text(chosen.map_or(&[], Vec::as_slice))
}
