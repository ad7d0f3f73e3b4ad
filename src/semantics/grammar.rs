//! UBL's attribute grammar, loaded from `grammar/ubl.ag` and perhaps from a user's file.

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

    /// Reads a user's file after the built-in one. `report` is given the messages, which point into
    /// [`Rules::sources`].
    pub fn read(
        name: &str,
        text: &str,
        report: impl FnOnce(&[Diagnostic], &Rules),
    ) -> Option<AttributeGrammar> {
        // A message may point into both files, so they need different names.
        let own = if name == NAME { "the built-in ubl.ag" } else { NAME };
        let (rules, diagnostics) = Rules::read(&SIGNATURE, (own, RULES), (name, text));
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
