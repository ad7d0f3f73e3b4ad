//! Makes the subject of an exercise from a seed.
//!
//! **A seed gives the same subject in every release.** So nothing in these files may change what is
//! drawn, or in which order. A new kind of subject needs a new word in the request.
//!
//! | Read | For |
//! | --- | --- |
//! | `request` | what a lecturer can ask of a grammar, and the test for it |
//! | `sketch` | the idioms of textbook grammars, and how they are put together |
//! | this file | the search for a grammar that meets a request |
//! | `languages` | a language in words with its grammar, and grammars of operators |
//! | `definitions` | syntax-directed definitions of each class |

mod definitions;
mod languages;
mod request;
mod sketch;

use ublc_workbench::print::with_notation;

pub use self::definitions::{DefinitionClass, definition};
pub use self::languages::{language, operators};
pub use self::request::{Bounds, Request, Trait};
use self::sketch::Sketch;
use crate::Unfit;
use crate::random::Random;

/// A grammar or a definition, with what it is meant to do.
pub struct Described {
    pub text: String,
    pub description: Description,
}

pub struct Description {
    pub words: String,
    /// The subjects of one family differ only in their numbers and their signs.
    pub family: &'static str,
}

/// The search gives up after it has analysed this many rules in all, which takes about a second.
const MOST_WORK: usize = 200_000;
/// A sketch that cannot take one more idiom after this many tries is dropped.
const TRIES_TO_GROW: usize = 12;
/// With more, the idioms would be hard to recognise.
const VARIATIONS: usize = 2;

/// Grows a grammar one idiom at a time. A step that leaves the wanted classes is undone at once, so
/// a large grammar is not much harder to find than a small one.
pub fn grammar(request: &Request, seed: u64) -> Result<String, Unfit> {
    request.check()?;
    let (random, mut work) = (&mut Random::new(seed), 0);
    let (rules, states) = request.sizes();
    while work < MOST_WORK {
        let wanted = random.within(rules.least..=rules.most);
        let (mut sketch, mut tries) = (Sketch::start(request, random), 0);
        work += sketch.rule_count();
        while sketch.rule_count() < wanted && tries < TRIES_TO_GROW {
            let grown = sketch.grown(request, random);
            work += grown.rule_count();
            if grown.rule_count() <= rules.most && request.allows(&grown.grammar(), states.most) {
                (sketch, tries) = (grown, 0);
            } else {
                tries += 1;
            }
        }
        for _ in 0..VARIATIONS {
            sketch = sketch.varied(random);
        }
        if rules.holds(sketch.rule_count())
            && sketch.is_exercise()
            && request.is_met(&sketch.grammar(), states)
        {
            return Ok(with_notation(sketch.text(), false));
        }
    }
    let sizes = [(request.rules, "rules"), (request.states, "states")].into_iter();
    let sizes: Vec<String> =
        sizes.filter_map(|(bounds, noun)| Some(format!(" with {} {noun}", bounds?))).collect();
    Err(Unfit(format!(
        "no such grammar was found{}; allow more rules or states, or ask for less",
        sizes.join(" and")
    )))
}
