//! Lowers top-level items. All are declared first, because they may be used in any order.

use rustc_hash::FxHashSet;
use ublc_backend::ir::{
    Act, ActId, AddressedObject, Checks, DataKind, ENTRY, Exit, IrOp, Linkage, Size, Value,
    VariableBinding,
};

use super::sites::ActSignature;
use super::{ActBuilder, Binding, Lowerer};
use crate::semantics::Type;
use crate::semantics::types::VOID;
use crate::syntax::ast::{Node, NodeId};

/// An act with this name in a standard module runs before `main`, if the program can reach it.
pub const BEFORE_MAIN: &str = "_before_main";

impl Lowerer<'_> {
    pub(super) fn items(&mut self, items: &[NodeId]) {
        let ast = self.ast;
        // In a REPL session the main module consists of many files, so list the other modules
        // instead.
        let modules: FxHashSet<_> =
            self.modules.roots()[1..].iter().map(|&root| ast.span(root).file).collect();
        for neighbours in items.chunk_by(|&a, &b| ast.span(a).file == ast.span(b).file) {
            let file = ast.span(neighbours[0]).file;
            let module = match self.sources.file(file).path.file_stem() {
                Some(stem) if modules.contains(&file) => format!("{}.", stem.display()),
                _ => String::new(),
            };
            neighbours.iter().for_each(|&item| self.declare(item, &module));
        }
        items.iter().for_each(|&item| self.define(item));
    }

    pub(super) fn start_at(&mut self, main: NodeId, end_marker: Option<u16>) {
        let Node::Act { name, .. } = self.ast[main] else { unreachable!("`main` is an act") };
        self.program.main = self.declared_act(name);
        let (entry, vector) = (self.program.entry, self.vector_for(self.program.main, end_marker));
        self.program.acts[entry] = vector;
    }

    pub(super) fn export_start(&mut self, main: NodeId, end_marker: Option<u16>) {
        let Node::Act { name, .. } = self.ast[main] else { unreachable!("`main` is an act") };
        let vector = self.vector_for(self.declared_act(name), end_marker);
        self.program.exported.push(self.program.acts.push(vector));
    }

    fn declare(&mut self, item: NodeId, module: &str) {
        let ast = self.ast;
        match ast[item] {
            Node::Var { names, .. } => {
                for &name in &ast[names] {
                    let data = self.declare_data(name, module, DataKind::Variable);
                    self.program.kept.push(AddressedObject::Data(data));
                }
            }
            Node::Const { name, init, .. } => self.declare_constant(name, init, module),
            Node::Act { deep, name, .. } => {
                let linkage = if deep { Linkage::Deep } else { Linkage::Ordinary };
                let full_name = format!("{module}{}", self.spelling(name));
                let id = self.program.acts.push(Act::new(full_name, ast.span(name), linkage));
                let act = AddressedObject::Act(id);
                self.bindings.insert(name, Binding::Object(act));
                self.program.kept.push(act);
                if self.spelling(name) == BEFORE_MAIN
                    && self.modules.is_standard(ast.span(name).file)
                {
                    self.before_main.push(id);
                }
            }
            _ => {}
        }
    }

    fn define(&mut self, item: NodeId) {
        let ast = self.ast;
        match ast[item] {
            Node::Var { names, init: Some(init), .. } => self.fill_data(ast[names][0], init),
            Node::Const { name, init, .. } => self.fill_data(name, init),
            Node::Act { name, parameters, body, .. } => {
                self.act(item, name, &ast[parameters], body)
            }
            _ if self.raw_code.blocks.contains_key(&item) => {
                let assembly = self.assembly(item, None);
                self.program.top_level_assemblies.push(assembly);
            }
            _ => {}
        }
    }

    pub(super) fn declared_act(&self, name: NodeId) -> ActId {
        match self.bindings[&name] {
            Binding::Object(AddressedObject::Act(act)) => act,
            _ => unreachable!("an act's name is bound to the act"),
        }
    }

    fn act(&mut self, item: NodeId, name: NodeId, parameters: &[NodeId], body: NodeId) {
        let id = self.declared_act(name);
        self.b = ActBuilder::new(self.program.acts[id].clone());
        let Type::Act { result, .. } = *self.type_of(name) else {
            unreachable!("an act has its type")
        };
        let (types, result_sizes) = (&self.analysis.types, self.result_sizes(result));
        let names = parameters.iter().map(|&parameter| match self.ast[parameter] {
            Node::Parameter { name, .. } => name,
            _ => unreachable!("the list holds parameters"),
        });
        let names: Vec<NodeId> = names.collect();
        let address = types.is_aggregate(result).then_some(Size::Short);
        let sizes = names.iter().flat_map(|&name| self.sizes_of(name)).copied();
        let arguments = self.receive_arguments(&Vec::from_iter(address.into_iter().chain(sizes)));
        let mut rest = &arguments[address.iter().len()..];
        let words = |&name: &NodeId| {
            (name, rest.split_off(..self.sizes_of(name).len()).unwrap_or_default())
        };
        let passed: Vec<(NodeId, &[Value])> = names.iter().map(words).collect();
        if self.checks() != Checks::None {
            let span = self.ast.span(item);
            self.source_map.acts.push(ActSignature {
                id,
                name: self.b.act.name.clone(),
                span,
                parameters: names.iter().map(|&name| self.spelling(name).into()).collect(),
                is_standard: self.modules.is_standard(span.file),
            });
        }

        if let Node::Raw { .. } = self.ast[body] {
            for &(name, words) in &passed {
                let (declaration, name) = (self.ast.span(name), self.spelling(name));
                let holder = || VariableBinding::new(words[0], declaration, name.into());
                self.b.act.bindings.extend(self.program.follows_variables.then(holder));
            }
            self.b.span = self.ast.span(body);
            let probes = self.balance_probes(body, Some((&arguments, result_sizes)));
            let assembly = self.assembly(body, probes);
            let mut words = self.b.add_giving(IrOp::Assembly(assembly), &arguments, result_sizes);
            // Raw code has no types, so its result may come from anywhere.
            if result_sizes.first() == Some(&Size::Short) {
                words[0] = self.note_conversion(
                    words[0],
                    matches!(types[result], Type::Pointer(_) | Type::Slice(_)),
                );
            }
            self.b.span = self.ast.span(body).after();
            self.b.exit(Exit::Return(words));
        } else {
            // The last argument is on top of the stack, so it is stored first.
            let slots: Vec<AddressedObject> =
                names.iter().map(|&name| self.declare_local(name)).collect();
            for (&(name, words), &slot) in passed.iter().zip(&slots).rev() {
                if self.is_aggregate(name) {
                    let to = self.pointer_into(slot, 0);
                    self.copy(words[0], to, self.bytes(name));
                } else {
                    self.b.store_words(words, slot, 0);
                }
            }
            let slot = address.map(|_| AddressedObject::Slot(self.b.act.add_slot("result", 2)));
            slot.into_iter().for_each(|slot| self.b.store(arguments[0], slot, 0));
            self.result = (result, slot);
            self.statement(body);
            self.b.span = self.ast.span(body).after();
            self.b.exit(if result == VOID {
                Exit::Return(Default::default())
            } else {
                Exit::Unreachable
            });
        }
        self.finish_act(id);
    }

    fn receive_arguments(&mut self, sizes: &[Size]) -> Vec<Value> {
        let in_memory = self.arguments_in_memory(sizes);
        let receive = |(index, &size)| match in_memory.get(index) {
            Some(&(buffer, offset)) => self.b.load(buffer, offset, size),
            None => self.b.act.add_parameter(ENTRY, size),
        };
        sizes.iter().enumerate().map(receive).collect()
    }
}
