//! The kinds of symbol in the symbol table.

use super::builtin::Builtin;
use super::symbols::ScopeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Variable,
    Parameter,
    /// A parameter of an act whose body is raw Uxntal. It stays on the stack, so it has no address.
    RawParameter,
    /// The variable of a `for`.
    Counter,
    Constant,
    Act,
    Builtin(Builtin),
    Struct(ScopeId),
    Field,
    Enum(ScopeId),
    EnumMember,
    Device(ScopeId),
    Port,
    Module(ScopeId),
    /// A name whose declaration has an error or is missing. Its uses cause no further errors.
    Faulty,
}

/// Makes a kind, given the table that the declaration opens.
type MakeKind = fn(Option<ScopeId>) -> Option<SymbolKind>;

impl SymbolKind {
    /// The constants of `Kind` in `grammar/ubl.ag` that a sound declaration can have.
    pub(super) const OF_RULES: [(&str, MakeKind); 13] = [
        ("Variable", |_| Some(SymbolKind::Variable)),
        ("Parameter", |_| Some(SymbolKind::Parameter)),
        ("RawParameter", |_| Some(SymbolKind::RawParameter)),
        ("Counter", |_| Some(SymbolKind::Counter)),
        ("Constant", |_| Some(SymbolKind::Constant)),
        ("Act", |_| Some(SymbolKind::Act)),
        ("Struct", |table| table.map(SymbolKind::Struct)),
        ("Field", |_| Some(SymbolKind::Field)),
        ("Enum", |table| table.map(SymbolKind::Enum)),
        ("EnumMember", |_| Some(SymbolKind::EnumMember)),
        ("Device", |table| table.map(SymbolKind::Device)),
        ("Port", |_| Some(SymbolKind::Port)),
        ("Module", |table| table.map(SymbolKind::Module)),
    ];

    pub fn name(self) -> &'static str {
        match self {
            SymbolKind::Variable => "variable",
            SymbolKind::Parameter | SymbolKind::RawParameter => "parameter",
            SymbolKind::Counter => "counter",
            SymbolKind::Constant => "constant",
            SymbolKind::Act => "act",
            SymbolKind::Builtin(_) => "built-in",
            SymbolKind::Struct(_) => "struct",
            SymbolKind::Field => "field",
            SymbolKind::Enum(_) => "enum",
            SymbolKind::EnumMember => "member",
            SymbolKind::Device(_) => "device",
            SymbolKind::Port => "port",
            SymbolKind::Module(_) => "module",
            SymbolKind::Faulty => "faulty",
        }
    }

    pub fn is_variable(self) -> bool {
        matches!(self, SymbolKind::Variable | SymbolKind::Parameter)
    }

    pub fn is_constant(self) -> bool {
        matches!(self, SymbolKind::Constant | SymbolKind::EnumMember)
    }

    pub fn is_type(self) -> bool {
        matches!(self, SymbolKind::Struct(_) | SymbolKind::Enum(_))
    }

    pub fn is_value(self) -> bool {
        !self.is_type()
            && !matches!(
                self,
                SymbolKind::Builtin(_)
                    | SymbolKind::Device(_)
                    | SymbolKind::Module(_)
                    | SymbolKind::Faulty
            )
    }

    /// Returns the table in which `name.member` looks up the member.
    pub fn namespace(self) -> Option<ScopeId> {
        match self {
            SymbolKind::Module(table) | SymbolKind::Enum(table) | SymbolKind::Device(table) => {
                Some(table)
            }
            _ => None,
        }
    }
}
