//! Makes a program a library, whose public acts Uxntal can call.

use ublc_backend::ir::{ENTRY, Exit, Library};

use super::Lowerer;
use crate::semantics::types::{NEVER, Types, VOID};
use crate::semantics::{Type, TypeId};
use crate::syntax::ast::{Ast, Node, NodeId};

/// Returns the `Act` node and the name of each act that a library exports.
pub fn public_acts(ast: &Ast, root: NodeId) -> impl Iterator<Item = (NodeId, &str)> {
    let named = |&item: &NodeId| match ast[item] {
        Node::Act { name, .. } if let Node::Identifier(name) = ast[name] => {
            Some((item, &ast[name]))
        }
        _ => None,
    };
    let is_public = |name: &str| !name.starts_with('_') && !name.starts_with("test_");
    ast.items(root).iter().filter_map(named).filter(move |it| is_public(it.1))
}

/// The bytes of arguments that a call of an act with this type has.
pub fn passed_bytes(types: &Types, act: TypeId) -> usize {
    let Type::Act { ref parameters, result } = types[act] else { return 0 };
    let all = parameters.iter().copied().chain(Some(result).filter(|&it| types.is_aggregate(it)));
    all.map(|ty| if types.is_aggregate(ty) { 2 } else { usize::from(types.size_of(ty)) }).sum()
}

impl Lowerer<'_> {
    pub(super) fn export_library(&mut self, root: NodeId) {
        let path = &self.sources.file(self.ast.span(root).file).path;
        let mut library = Library {
            name: path.file_stem().unwrap_or_default().display().to_string(),
            exports: Vec::new(),
        };
        for (item, spelling) in public_acts(self.ast, root) {
            let Node::Act { name, parameters, .. } = self.ast[item] else { continue };
            let (id, effect) =
                (self.declared_act(name), self.stack_effect(name, &self.ast[parameters]));
            library.exports.push((id, format!("{}/{spelling}", library.name), effect));
            self.program.exported.push(id);
        }
        self.program.acts[self.program.entry][ENTRY].exit = Exit::Stop;
        (self.program.library, self.program.zero_page) = (Some(library), 0..0);
    }

    /// A comment such as `( width* height* -- result* )`. By Uxntal's convention, each `*` is a short.
    fn stack_effect(&self, act: NodeId, parameters: &[NodeId]) -> String {
        let types = &self.analysis.types;
        let item = |name: &str, ty: TypeId| match types.size_of(ty) {
            _ if types.is_aggregate(ty) => format!("{name}-address* "),
            _ if types.is_slice(ty) => format!("{name}* {name}-length* "),
            1 => format!("{name} "),
            2 => format!("{name}* "),
            _ => format!("{name}** "),
        };
        let parameter = |&parameter: &NodeId| match self.ast[parameter] {
            Node::Parameter { name, .. } => item(self.spelling(name), self.analysis.type_of(name)),
            _ => String::new(),
        };
        let before: String = parameters.iter().map(parameter).collect();
        match types.result(self.analysis.type_of(act)) {
            VOID => format!("( {before}-- )"),
            NEVER => format!("( {before}-- never returns )"),
            result if types.is_aggregate(result) => {
                format!("( {}{before}-- )", item("result", result))
            }
            result => format!("( {before}-- {})", item("result", result)),
        }
    }
}
