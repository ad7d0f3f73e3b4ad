//! Environments: immutable maps from names to the nodes that declare them.
//!
//! Attributes are evaluated in any order, so declaring a name cannot change a table in place. It makes
//! a new map, which shares all but one path of its search tree with the old one. The tree is a digital
//! search tree on the number of the name, so both operations take logarithmic time however deeply the
//! scopes nest.

use ublc_source::wording::counted;

use super::spelling::item_name;
use super::values::Spelling;
use crate::syntax::ast::{Ast, Node, NodeId};

/// The declarations that are visible at one point. `Env(0)` is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Env(pub u32);

#[derive(Clone, Copy, Debug, Default)]
pub struct Environment {
    /// The node that opened the innermost table.
    pub owner: Option<NodeId>,
    /// How many names that table has so far.
    pub declared: u32,
    /// The environment in which that table was opened.
    pub outer: Env,
    root: u32,
}

/// Each level of the tree takes this many bits of the name's number.
const BITS: u32 = 2;

#[derive(Clone, Copy, Debug)]
struct Binding {
    name: u32,
    node: NodeId,
    table: Option<NodeId>,
    /// Each is an index into the bindings, counted from 1, or is 0.
    children: [u32; 1 << BITS],
}

#[derive(Debug)]
pub struct Environments {
    environments: Vec<Environment>,
    bindings: Vec<Binding>,
}

impl Default for Environments {
    fn default() -> Environments {
        Environments { environments: vec![Environment::default()], bindings: Vec::new() }
    }
}

impl std::ops::Index<Env> for Environments {
    type Output = Environment;
    fn index(&self, env: Env) -> &Environment {
        &self.environments[env.0 as usize]
    }
}

impl Environments {
    fn add(&mut self, environment: Environment) -> Env {
        self.environments.push(environment);
        Env(self.environments.len() as u32 - 1)
    }

    /// Returns `outer` with a new, empty table inside it.
    pub fn open(&mut self, outer: Env, owner: NodeId) -> Env {
        self.add(Environment { owner: Some(owner), declared: 0, outer, root: self[outer].root })
    }

    /// Returns `env` with one more name in its innermost table. It hides any other of that spelling.
    pub fn declare(&mut self, env: Env, Spelling(name): Spelling, node: NodeId) -> Env {
        let (old, root) = (self[env], self.bindings.len() as u32 + 1);
        let (mut next, mut digits) = (self.binding(old.root).copied(), name);
        while let Some(mut copy) = next.filter(|it| it.name != name) {
            let child = &mut copy.children[digit(&mut digits)];
            next = self.binding(*child).copied();
            // The copy of that child is the binding after this copy.
            *child = self.bindings.len() as u32 + 2;
            self.bindings.push(copy);
        }
        let children = next.map(|hidden| hidden.children).unwrap_or_default();
        self.bindings.push(Binding { name, node, table: old.owner, children });
        self.add(Environment { declared: old.declared + 1, root, ..old })
    }

    fn binding(&self, number: u32) -> Option<&Binding> {
        self.bindings.get((number as usize).wrapping_sub(1))
    }

    fn find(&self, env: Env, Spelling(name): Spelling) -> Option<&Binding> {
        let (mut binding, mut digits) = (self.binding(self[env].root)?, name);
        while binding.name != name {
            binding = self.binding(binding.children[digit(&mut digits)])?;
        }
        Some(binding)
    }

    /// Returns the innermost declaration of a name.
    pub fn lookup(&self, env: Env, name: Spelling) -> Option<NodeId> {
        self.find(env, name).map(|binding| binding.node)
    }

    /// Searches only the innermost table.
    pub fn declared_in(&self, env: Env, name: Spelling) -> Option<NodeId> {
        self.find(env, name).filter(|binding| binding.table == self[env].owner).map(|it| it.node)
    }

    /// The environment, and those in which its tables were opened.
    pub fn outwards(&self, env: Env) -> impl Iterator<Item = &Environment> {
        let all = std::iter::successors(Some(&self[env]), |it| Some(&self[it.outer]));
        all.take_while(|it| it.owner.is_some())
    }

    /// `main, 2 names` counts the visible locals, and `file, 5 names` the top-level names.
    pub fn spell(&self, env: Env, ast: &Ast) -> String {
        // Counting through every enclosing block of every node would take quadratic time.
        const MOST_TABLES: usize = 100;
        let mut count = 0;
        for table in self.outwards(env).take(MOST_TABLES) {
            count += table.declared;
            let name = match table.owner.map(|owner| (owner, ast[owner])) {
                Some((_, Node::Block { .. } | Node::For { .. } | Node::Let { .. })) | None => {
                    continue;
                }
                Some((_, Node::File { .. })) => "file",
                Some((_, Node::Fields { .. })) => "given",
                // The act around a single expression has no name.
                Some((owner, _)) if let Some(name) = item_name(ast, owner) => name,
                Some(_) => return "built-ins".into(),
            };
            return format!("{name}, {}", counted(count, "name"));
        }
        if env == Env(0) {
            "empty".into()
        } else {
            format!("a block, at least {}", counted(count, "name"))
        }
    }
}

fn digit(digits: &mut u32) -> usize {
    let lowest = *digits & ((1 << BITS) - 1);
    *digits >>= BITS;
    lowest as usize
}
