//! Error messages for an enum that would be initialised to zero but has no member with the value 0.

use rustc_hash::FxHashSet;
use ublc_source::wording::counted;

use super::*;
use crate::semantics::zeros::NonzeroField;

/// The longest initialiser that a fix suggests, in bytes. A longer one would fill several lines,
/// and adding a member with the value 0 is then the better fix.
const LONGEST_INITIALISER: usize = 200;

impl MessageWriter<'_> {
    pub fn zero_variable(&self, declaration: NodeId) -> Diagnostic {
        let Node::Var { names, ty: Some(ty), .. } = self.ast[declaration] else {
            unreachable!("a variable with no initialiser has a type")
        };
        let names = &self.ast[names];
        let subject = list(names.iter().map(|&name| self.text(name)));
        let place = self.span(names[0]).hull(self.span(ty));
        let edits = self.initial_value(self.denoted(ty), ty).map(|value| {
            // Names that are declared together cannot have an initialiser, so split the
            // declaration.
            let ending = format!(": {} = {value}; var ", self.text(ty));
            let gap =
                |pair: &[NodeId]| self.span(pair[0]).after().hull(self.span(pair[1]).before());
            let splits = names.windows(2).map(|pair| Edit::new(gap(pair), &ending));
            splits.chain([Edit::new(self.span(ty).after(), format!(" = {value}"))]).collect()
        });
        let advice =
            if names.len() == 1 { "give it an initialiser" } else { "give each an initialiser" };
        self.zero_enum(place, &subject, self.denoted(ty), advice, edits)
            .label("a variable with no initialiser is filled with zeros")
    }

    pub fn zero_elements(&self, init: NodeId) -> Diagnostic {
        let (ty, items) = (self.analysis.type_of(init), self.listed(init));
        let missing = self.types.length(ty).unwrap_or(0) as usize - items.len();
        let values = self.initial_value(self.types.element(ty), init).map(|it| vec![it; missing]);
        let edits = values.and_then(|values| self.appended(init, items, &values));
        let subject = counted(missing, "missing element");
        self.zero_enum(self.span(init), &subject, ty, "give every element", edits)
            .label("elements that are left out are filled with zeros")
    }

    pub fn zero_fields(&self, init: NodeId) -> Diagnostic {
        let (ty, fields) = (self.analysis.type_of(init), self.listed(init));
        let given: FxHashSet<SymbolId> = fields.iter().map(|&field| self.symbol(field)).collect();
        let missing = Vec::from_iter(
            self.zeros.fields(ty).iter().filter(|it| !given.contains(&it.symbol)).copied(),
        );
        let name = |field: &NonzeroField| &self.ast[field.name];
        let value = |it| Some(format!("{}: {}", name(it), self.initial_value(it.ty, init)?));
        let values: Option<Vec<String>> = missing.iter().map(value).collect();
        let edits = values.and_then(|values| self.appended(init, fields, &values));
        let noun = if missing.len() == 1 { "field" } else { "fields" };
        let subject = format!("the {noun} {}", list(missing.iter().map(name)));
        self.zero_enum(
            self.span(init),
            &subject,
            missing.first().map_or(ty, |it| it.ty),
            &format!("give the {noun}"),
            edits,
        )
        .label("fields that are left out are filled with zeros")
    }

    /// `subject` has the type `ty`. `edits` give it an initialiser, unless that is too long.
    fn zero_enum(
        &self,
        place: Span,
        subject: &str,
        ty: TypeId,
        advice: &str,
        edits: Option<Vec<Edit>>,
    ) -> Diagnostic {
        let enumeration = self.zeros.first_enum(self.types, ty);
        let name = self.describe(enumeration);
        let message = format!("{subject} would start as zero, but {name} has no member 0");
        let error =
            Diagnostic::error("zero-enum", place, message).fix(advice, edits.unwrap_or_default());
        let table = self.types.declaration(enumeration).and_then(|it| self.symbols.table_of(it));
        let Some(members) = table.map(|table| &self.symbols[table].entries) else { return error };
        let first = self.span(self.symbols.site(members[0].symbol).declaration);
        if self.modules.is_standard(first.file) {
            return error;
        }
        // The first member has an explicit value, so a new member before it changes no other
        // values.
        let is_free = |word: &&str| members.iter().all(|member| &self.ast[member.name] != *word);
        let word = ["None", "Empty", "Zero"].into_iter().find(is_free);
        let edit = word.map(|word| Edit::new(first.before(), format!("{word} = 0, ")));
        error.fix(format!("you can give {name} a member 0"), edit)
    }

    /// An initialiser for `ty`, as it is written in the file of `node`.
    fn initial_value(&self, ty: TypeId, node: NodeId) -> Option<String> {
        let path = |named| self.path(named, node);
        let limit = if self.suggests { LONGEST_INITIALISER } else { 0 };
        self.zeros.initialiser((self.ast, self.types), ty, &path, limit)
    }

    /// The edit that puts `values` after the `parts` of a list between brackets.
    fn appended(&self, list: NodeId, parts: &[NodeId], values: &[String]) -> Option<Vec<Edit>> {
        let text = Some(values.join(", ")).filter(|text| text.len() <= LONGEST_INITIALISER)?;
        Some(vec![match (parts.last(), self.ast[list]) {
            (Some(&last), _) => Edit::new(self.ast.outer_span(last).after(), format!(", {text}")),
            (None, Node::Fields { .. }) => Edit::new(self.span(list), format!("{{ {text} }}")),
            (None, _) => Edit::new(self.span(list), format!("[{text}]")),
        }])
    }
}
