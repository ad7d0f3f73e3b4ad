//! The checker starts from a file, so an expression that stands alone is given one.

use crate::semantics::{Builtin, Modules};
use crate::syntax::ast::{Ast, Node, NodeId};

/// `act _() { var _ = EXPRESSION; }`, or with `EXPRESSION;` if it is a call with no result. The
/// new nodes have no text and declare no name, so nothing that is shown can mention them.
pub fn wrap(ast: &mut Ast, expression: NodeId) -> Modules {
    let nowhere = ast.outer_span(expression).before();
    let gives_nothing = match ast[expression] {
        Node::Call { callee, .. } => {
            matches!(ast[callee], Node::Name(name) if Builtin::gives_nothing(&ast[name]))
        }
        _ => false,
    };
    let [variable, name] = [(); 2].map(|()| ast.add(Node::Wildcard, nowhere));
    let statement = match gives_nothing {
        true => Node::Evaluate { value: expression },
        false => Node::Var { names: ast.add_list([variable]), ty: None, init: Some(expression) },
    };
    let statement = ast.add(statement, nowhere);
    let (none, body) = (ast.add_list([]), ast.add_list([statement]));
    let body = ast.add(Node::Block { body }, nowhere);
    let act =
        ast.add(Node::Act { deep: false, name, parameters: none, result: None, body }, nowhere);
    let items = ast.add_list([act]);
    let mut modules = Modules::default();
    modules.add_root(ast.add(Node::File { futures: none, items }, nowhere));
    modules
}
