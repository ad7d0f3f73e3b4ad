//! Widens a loop that fills or copies bytes, so that each iteration moves a short. It is the
//! vectorisation of a machine whose widest value has two bytes. [`super::loop_pairing`] first makes
//! the number of iterations even.
//!
//! ```text
//! B1(p): *p = 7             a byte            B1(p): *p = 0x0707        a short
//!     if p + 1 != end goto B1(p + 1)    =>        if p + 2 != end goto B1(p + 2)
//! ```
//!
//! The System's expansion port can fill and copy memory too, but not every emulator has it.

use index_vec::IndexVec;

use super::block_cloning;
use super::loop_pairing::SteppedLoop;
use crate::ir::{
    Access, Act, Binary, BlockId, Exit, FlowEdge, IrOp, Size, Statics, Value, may_alias,
};

/// A loop of one block that only stores a byte, at an address that rises by one.
pub struct ByteLoop {
    header: BlockId,
    store: Value,
    /// Where the byte comes from, unless it is always the same.
    load: Option<Value>,
    /// The addition that moves each variable.
    steps: Vec<Value>,
}

impl ByteLoop {
    pub fn of(
        act: &Act,
        header: BlockId,
        defined_in: &IndexVec<Value, BlockId>,
        uses: &IndexVec<Value, u32>,
    ) -> Option<ByteLoop> {
        let block = &act[header];
        let steps =
            block.exit.edges().iter().find(|edge| edge.target == header)?.arguments.to_vec();
        let mut stepped = block.parameters.iter().zip(&steps);
        if !stepped.all(|(&it, &step)| step != it && act.split_constant_offset(step).0 == it) {
            return None;
        }
        let store = *block.body.iter().find(|&&it| matches!(act[it].op, IrOp::Store(_)))?;
        let stored = Some(act[store].operands[0]).filter(|&it| act.size(it) == Size::Byte)?;
        let load = (defined_in[stored] == header).then_some(stored);
        let mut expected = vec![store, block.exit.test()?];
        let mut address_uses = 0;
        for access in load.into_iter().chain([store]) {
            let (address, _) = act.access(access)?;
            let (position, distance) = pointer_of(act, header, address)?;
            let rises_by_one = act.split_constant_offset(steps[position]).1 == 1;
            if !rises_by_one
                || distance.is_some_and(|it| defined_in[it] == header || uses[address] > 1)
            {
                return None;
            }
            expected.extend([access, address]);
            address_uses += 1;
        }
        // Any other use would see only every second value.
        let parameter_uses: usize = block.parameters.iter().map(|&it| uses[it] as usize).sum();
        let is_plain = parameter_uses == steps.len() + address_uses
            && load.is_none_or(|load| uses[load] == 1)
            && block.body.iter().all(|it| expected.contains(it) || steps.contains(it));
        is_plain.then_some(ByteLoop { header, store, load, steps })
    }

    /// A copy to the very next byte repeats its first byte, which a copy of shorts would not do. So
    /// that case gets the loop as it was. Returns the block from which the other cases go on.
    pub fn guard(&self, act: &mut Act, statics: &Statics, stepped: &SteppedLoop) -> BlockId {
        let preheader = stepped.preheader;
        let within = |access: Value| Access::of(act, access).and_then(|it| it.within);
        let may_overlap = |&load: &Value| may_alias(within(load), within(self.store), act, statics);
        let Some(load) = self.load.filter(may_overlap) else { return preheader };

        let entry = act[preheader].exit.edges()[0].clone();
        let [from, to] = [load, self.store].map(|access| {
            let pointer = act.access(access).and_then(|it| pointer_of(act, self.header, it.0));
            let (position, distance) = pointer.expect("the loop was matched");
            let start = entry.arguments[position];
            distance.map_or(start, |it| act.append_binary(preheader, Binary::Add, start, it))
        });
        let (gap, one) =
            (act.append_binary(preheader, Binary::Subtract, to, from), act.number(1, Size::Short));
        let is_apart = act.append_binary(preheader, Binary::NotEqual, gap, one);
        let original = block_cloning::copy_blocks(act, stepped.blocks());
        for edge in act[original].exit.edges_mut().iter_mut().filter(|it| it.target == self.header)
        {
            edge.target = original;
        }
        let end = act[preheader].body.len();
        let rest = act.split_block(preheader, end, act[preheader].name);
        act[preheader].exit =
            Exit::Branch(is_apart, [FlowEdge::to(rest), FlowEdge { target: original, ..entry }]);
        rest
    }

    pub fn widen(&self, act: &mut Act, preheader: BlockId) {
        for &step in &self.steps {
            let amount = act.split_constant_offset(step).1.wrapping_mul(2);
            act[step].operands[1] = act.number(amount, act.size(step));
        }
        if let Some(load) = self.load {
            act[load].size = Some(Size::Short);
            return;
        }
        let (byte, span) = (act[self.store].operands[0], act[self.store].span);
        let low = act.append(preheader, IrOp::Widen, &[byte], Some(Size::Short), span);
        let twice = act.number(0x0101, Size::Short);
        act[self.store].operands[0] = act.append_binary(preheader, Binary::Multiply, low, twice);
    }
}

/// If an address is a variable of the loop, or one plus something: the variable's position, and that
/// addend.
fn pointer_of(act: &Act, header: BlockId, address: Value) -> Option<(usize, Option<Value>)> {
    let position = |value: Value| act[header].parameters.iter().position(|&it| it == value);
    match (position(address), act.as_binary(address)) {
        (Some(position), _) => Some((position, None)),
        (_, Some((Binary::Add, a, b))) => {
            position(a).map(|at| (at, Some(b))).or(position(b).map(|at| (at, Some(a))))
        }
        _ => None,
    }
}
