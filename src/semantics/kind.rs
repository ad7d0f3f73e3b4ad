//! What a name can be declared as.

use super::builtin::Builtin;
use super::symbols::ScopeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    Parameter,
    /// A parameter of an act whose body is raw Uxntal. It lies on the stack, and has no address.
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
    /// A name whose declaration is faulty, or missing. Its uses give no further message.
    Faulty,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Variable => "variable",
            Kind::Parameter | Kind::RawParameter => "parameter",
            Kind::Counter => "counter",
            Kind::Constant => "constant",
            Kind::Act => "act",
            Kind::Builtin(_) => "built-in",
            Kind::Struct(_) => "struct",
            Kind::Field => "field",
            Kind::Enum(_) => "enum",
            Kind::EnumMember => "member",
            Kind::Device(_) => "device",
            Kind::Port => "port",
            Kind::Module(_) => "module",
            Kind::Faulty => "faulty",
        }
    }

    pub fn is_variable(self) -> bool {
        matches!(self, Kind::Variable | Kind::Parameter)
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Kind::Constant | Kind::EnumMember)
    }

    pub fn is_type(self) -> bool {
        matches!(self, Kind::Struct(_) | Kind::Enum(_))
    }

    pub fn is_value(self) -> bool {
        !self.is_type()
            && !matches!(self, Kind::Builtin(_) | Kind::Device(_) | Kind::Module(_) | Kind::Faulty)
    }

    /// The table that `name.` leads into.
    pub fn namespace(self) -> Option<ScopeId> {
        match self {
            Kind::Module(table) | Kind::Enum(table) | Kind::Device(table) => Some(table),
            _ => None,
        }
    }
}
