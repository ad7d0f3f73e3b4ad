//! The checker starts from a file, so an expression that stands alone is given one.

use crate::semantics::{Builtin, Modules};
use crate::syntax::ast::{Ast, Node, NodeId};

/// A file with nothing but an act around the expression.
pub fn wrap(ast: &mut Ast, expression: NodeId) -> Modules {
    let gives_nothing = match ast[expression] {
        Node::Call { callee, .. } => {
            matches!(ast[callee], Node::Name(name) if Builtin::gives_nothing(&ast[name]))
        }
        _ => false,
    };
    let act = act_around(ast, expression, !gives_nothing);
    let file = Node::File { futures: ast.add_list([]), items: ast.add_list([act]) };
    let mut modules = Modules::default();
    modules.add_root(ast.add(file, ast.span(act)));
    modules
}

/// `act _() { var _ = EXPRESSION; }`, or with `EXPRESSION;` if it is not to keep a value. The new
/// nodes have no text and declare no name, so nothing that is shown can mention them.
pub fn act_around(ast: &mut Ast, expression: NodeId, keeps_value: bool) -> NodeId {
    let nowhere = ast.outer_span(expression).before();
    let [variable, name] = [(); 2].map(|()| ast.add(Node::Wildcard, nowhere));
    let statement = match keeps_value {
        true => Node::Var { names: ast.add_list([variable]), ty: None, init: Some(expression) },
        false => Node::Evaluate { value: expression },
    };
    let statement = ast.add(statement, nowhere);
    let (parameters, body) = (ast.add_list([]), ast.add_list([statement]));
    let body = ast.add(Node::Block { body }, nowhere);
    ast.add(Node::Act { deep: false, name, parameters, result: None, body }, nowhere)
}
