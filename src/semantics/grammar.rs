//! UBL's attribute grammar, loaded from `grammar/ubl.ag` and perhaps from the user's files.

use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use ublc_attributes::Rules;
use ublc_attributes::signature::Signature;
use ublc_source::{Diagnostic, has_errors};

use super::{abstract_syntax, functions, messages, values};

const RULES: &str = include_str!("../../grammar/ubl.ag");
const NAME: &str = "ubl.ag";

static SIGNATURE: LazyLock<Signature> = LazyLock::new(|| Signature {
    kinds: abstract_syntax::KINDS,
    sorts: abstract_syntax::SORTS,
    types: values::TYPES,
    constants: values::constants().leak(),
    functions: functions::FUNCTIONS,
    messages: messages::MESSAGES,
});

/// Rules that have no errors.
#[derive(Clone)]
pub struct AttributeGrammar(Arc<Rules>);

impl AttributeGrammar {
    pub fn built_in() -> &'static AttributeGrammar {
        static BUILT_IN: LazyLock<AttributeGrammar> =
            LazyLock::new(|| AttributeGrammar(Rules::built_in(&SIGNATURE, NAME, RULES).into()));
        &BUILT_IN
    }

    /// Reads the user's files, each as its name and its text, after the built-in one. `report` is given the messages, which point into
    /// [`Rules::sources`].
    pub fn read(
        files: &[(&str, &str)],
        report: impl FnOnce(&[Diagnostic], &Rules),
    ) -> Option<AttributeGrammar> {
        // A message may point into both files, so they need different names.
        let own =
            if files.iter().any(|file| file.0 == NAME) { "the built-in ubl.ag" } else { NAME };
        let (rules, diagnostics) = Rules::read(&SIGNATURE, (own, RULES), files);
        report(&diagnostics, &rules);
        (!has_errors(&diagnostics)).then(|| AttributeGrammar(rules.into()))
    }
}

impl Deref for AttributeGrammar {
    type Target = Rules;
    fn deref(&self) -> &Rules {
        &self.0
    }
}
