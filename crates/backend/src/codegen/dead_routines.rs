//! Removes the routines of Uxntal libraries that no remaining raw block can reach.

use ublc_uxn::assembler::{Routines, full_names};

use crate::ir::{AssemblyId, CallGraph, InlineWord, IrOp, Program};

/// A segment keeps them all, because a later segment may need any of them.
pub fn run(program: &mut Program, graph: &CallGraph) {
    let assemblies = &program.statics.assemblies;
    let (libraries, mut blocks): (Vec<AssemblyId>, Vec<_>) =
        program.top_level_assemblies.iter().partition(|&&id| assemblies[id].is_library);
    if libraries.is_empty() || program.segment.is_some() {
        return;
    }
    for act in graph.bottom_up().map(|id| &program.acts[id]) {
        blocks
            .extend(act.instructions().filter_map(|it| {
                if let IrOp::Assembly(id) = act[it].op { Some(id) } else { None }
            }));
    }
    let texts = |id: AssemblyId| {
        assemblies[id]
            .words
            .iter()
            .filter_map(|it| if let InlineWord::Text(text) = &it.0 { Some(&**text) } else { None })
    };
    let roots = Vec::from_iter(blocks.into_iter().flat_map(|id| full_names(texts(id))).flatten());
    let words = Vec::from_iter(libraries.iter().map(|&id| texts(id).collect()));
    let kept = Routines::new(&words).reached_from(roots.iter().map(String::as_str));
    for (id, kept) in libraries.into_iter().zip(kept) {
        let mut kept = kept.into_iter();
        program.statics.assemblies[id].words.retain(|_| kept.next() == Some(true));
    }
}
