//! TEMPORARY
pub mod load;

use crate::source::*;
pub enum Level {
    O0,
    O2,
    Os,
}
pub struct Options {
    pub level: Level,
    pub assertions: bool,
}
pub struct Program {
    pub assembly: crate::uxn::Assembly,
}
impl Program {
    pub fn uxntal(&self, _: &Sources) -> String {
        todo!()
    }
    pub fn explain(&self, _: &crate::uxn::StackFault) -> Diagnostic {
        todo!()
    }
}
pub fn check(_: &mut Sources, _: &dyn Loader, _: FileId, _: bool) -> Vec<Diagnostic> {
    todo!()
}
pub fn compile(
    _: &mut Sources,
    _: &dyn Loader,
    _: FileId,
    _: &Options,
) -> (Option<Program>, Vec<Diagnostic>) {
    todo!()
}
