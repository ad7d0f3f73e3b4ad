//! Error carried forward: an answer that follows rightly from an earlier slip is not marked down.

use ublc_workbench::tables::method::Method;

use super::items::OwnStates;
use super::sets::Pins;
use super::tables::ParseTable;
use crate::form::Slip;

/// What a student's earlier answers said about one subject.
#[derive(Default)]
pub struct OwnWork {
    pub(super) sets: Pins,
    pub(super) states: Option<OwnStates>,
    pub(super) tables: Vec<(Method, ParseTable)>,
}

impl OwnWork {
    pub(super) fn table(&self, method: Method) -> Option<&ParseTable> {
        self.tables.iter().rfind(|it| it.0 == method).map(|it| &it.1)
    }
}

/// Finds a few wrong entries from which all the other wrong entries follow.
///
/// `unexplained` takes some entries as the student wrote them, computes the other entries from those,
/// and returns the entries that are still wrong. Finding the fewest is NP-hard, so the search is greedy.
pub fn first_slips(unexplained: impl Fn(&[usize]) -> Vec<usize>) -> Vec<usize> {
    /// Each round tries this many entries, so that an answer with no right entry is quick too.
    const MOST_TRIED: usize = 12;
    let (mut blamed, mut open) = (Vec::new(), unexplained(&[]));
    while !open.is_empty() {
        let trials = open.iter().take(MOST_TRIED).map(|&entry| {
            let more = [&blamed[..], &[entry]].concat();
            (unexplained(&more), more)
        });
        (open, blamed) = trials.min_by_key(|it| it.0.len()).expect("an entry is open");
    }
    // A later slip may explain one that was blamed earlier.
    for entry in blamed.clone() {
        let fewer: Vec<usize> = blamed.iter().copied().filter(|&it| it != entry).collect();
        if unexplained(&fewer).is_empty() {
            blamed = fewer;
        }
    }
    blamed.sort_unstable();
    blamed
}

/// An entry with several wrong members is several slips, and each of them may have spoilt a later
/// entry. Otherwise every terminal in every set would pass as one slip and its consequences.
///
/// `members` has the number of wrong members for each slip. The entries that are charged are removed
/// from `followed`.
pub fn charge_members<T>(slips: &mut [Slip], members: &[usize], followed: &mut Vec<T>) {
    for (slip, members) in slips.iter_mut().zip(members) {
        let more = members.saturating_sub(1).min(followed.len());
        followed.drain(..more);
        slip.cost += more;
        slip.reasons.extend(
            (more > 0).then(|| {
                format!("these are {members} slips, and they make later entries wrong too")
            }),
        );
    }
}

/// The note for entries that are wrong only because of a slip.
pub fn carried_forward(names: Vec<String>) -> Option<String> {
    const MOST_NAMED: usize = 8;
    let mut shown: Vec<String> = names.iter().take(MOST_NAMED).cloned().collect();
    shown.extend((names.len() > MOST_NAMED).then(|| format!("{} more", names.len() - MOST_NAMED)));
    let list = ublc_source::wording::series(shown, "and");
    (!names.is_empty())
        .then(|| format!("Wrong only because of an earlier slip, at no cost: {list}."))
}
