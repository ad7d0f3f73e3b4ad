//! Lists a definition's rules and equations as texts. The list has none of the file's comments, and
//! other equations can take the place of a rule's own.

use super::{SchemeWriter, block, is_implied, spell};
use crate::grammar::RuleId;
use crate::sdd::definition::{EquationId, HEAD, Sdd};

pub struct ListedRule {
    pub id: RuleId,
    /// The head and then the body. A symbol that occurs twice has a subscript.
    occurrences: Vec<String>,
    /// The rule as it is shown, with the actions that stand inside its body.
    pub text: String,
    /// The equations at its end.
    pub equations: Vec<(EquationId, String)>,
}

pub struct DefinitionListing<'a> {
    definition: &'a Sdd,
    pub rules: Vec<ListedRule>,
    subscripted: Vec<String>,
}

impl<'a> DefinitionListing<'a> {
    pub fn of(definition: &'a Sdd) -> DefinitionListing<'a> {
        let (mut writer, mut rules) = (SchemeWriter::of_any_class(definition), Vec::new());
        for (id, rule) in definition.grammar.own_rules() {
            let occurrences = writer.occurrences(id, writer.symbols(id));
            let name = |variable| writer.spell(&occurrences, variable);
            let at = |place: usize| -> Vec<(EquationId, String)> {
                let own = definition.equations_in(id);
                let own =
                    own.filter(|it| it.1.written_place == place && !is_implied(definition, it.1));
                own.map(|(id, it)| (id, spell::statement(definition, it, &name))).collect()
            };
            let mut parts = vec![occurrences[HEAD].clone(), "→".into()];
            for place in 0..rule.body.len() {
                parts.extend(block(at(place).into_iter().map(|it| it.1).collect()));
                parts.push(occurrences[place + 1].clone());
            }
            parts.extend(rule.body.is_empty().then(|| "ε".into()));
            let equations = at(rule.body.len());
            rules.push(ListedRule { id, text: parts.join(" "), equations, occurrences });
        }
        DefinitionListing { definition, rules, subscripted: writer.subscripted }
    }

    /// Returns the text of a definition that has the same rules, and one of `blocks` after each.
    pub fn with_blocks(&self, blocks: &[impl AsRef<str>]) -> String {
        let subscripted = self.subscripted.clone();
        let mut writer =
            SchemeWriter { subscripted, ..SchemeWriter::of_any_class(self.definition) };
        for (rule, equations) in self.rules.iter().zip(blocks) {
            writer.add_rule(&rule.occurrences[HEAD], rule.occurrences[1..].to_vec(), Some(rule.id));
            // The brace has a line of its own, so that a comment cannot hide it.
            let body = &mut writer.rules.last_mut().expect("a rule has been added").1;
            *body += &format!(" {{ {}\n}}", equations.as_ref());
        }
        writer.finish(true)
    }
}
