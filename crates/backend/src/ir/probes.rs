//! Probes: the instructions through which [the monitor](ublc_uxn::monitor) sees a checked run.

use ublc_uxn::monitor::ProbeAction;

use super::ActId;

index_vec::define_index_type! {
    /// The number of a probe, which is also its site for the monitor. Copies of an instruction share
    /// it.
    pub struct ProbeId = u32;
}

/// Which mistakes stop a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Checks {
    /// None: the ROM is the plain one.
    #[default]
    None,
    /// A bad index, a null pointer, a bad enum, a write to a constant, and unbalanced raw code.
    Basic,
    /// Also a pointer that is used outside its object, or after its block has ended.
    All,
}

#[derive(Clone, Debug)]
pub struct ProbeDefinition {
    pub action: ProbeAction,
    /// For a probe that notes or unwinds a direct call, the act that is called.
    pub callee: Option<ActId>,
}
