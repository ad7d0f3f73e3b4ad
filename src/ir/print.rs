//! An act as text, one instruction a line.

use std::fmt::{self, Display, Formatter};

use super::{Act, BlockName, Edge, Exit, Flow, Literal, Object, Op, Value};

impl Display for BlockName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.number {
            0 => write!(f, "{}-{}", self.construct, self.part),
            number => write!(f, "{}-{number}-{}", self.construct, self.part),
        }
    }
}

impl Display for Act {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // Values and blocks are numbered afresh, so that the text does not show what passes removed.
        let order = Flow::of(self).order;
        let (mut block_numbers, mut numbers) = (self.block_table(0), self.value_table(0));
        let mut count = 0..;
        for (number, &block) in order.iter().enumerate() {
            block_numbers[block] = number;
            let defined = self[block].parameters.iter().chain(&self[block].body);
            for (&value, number) in
                defined.filter(|&&value| self[value].size.is_some()).zip(&mut count)
            {
                numbers[value] = number;
            }
        }
        let name = |value: Value| match self.as_literal(value) {
            None => format!("v{}", numbers[value]),
            Some(Literal::Number(number)) => number.to_string(),
            Some(Literal::Address(object, 0)) => self.object_name(object),
            Some(Literal::Address(object, offset)) => {
                format!("{}+{offset}", self.object_name(object))
            }
        };
        let list =
            |values: &[Value]| values.iter().map(|&v| name(v)).collect::<Vec<_>>().join(", ");
        let edge =
            |edge: &Edge| format!("b{}({})", block_numbers[edge.target], list(&edge.arguments));

        for &id in &order {
            let block = &self[id];
            writeln!(f, "b{}({}):", block_numbers[id], list(&block.parameters))?;
            for &value in &block.body {
                let result =
                    self[value].size.map_or(String::new(), |_| format!("{} = ", name(value)));
                writeln!(
                    f,
                    "    {result}{}({})",
                    op_name(self[value].op),
                    list(&self[value].operands)
                )?;
            }
            let edges = block.exit.edges().iter().map(edge).collect::<Vec<_>>();
            match block.exit {
                Exit::Jump(_) => writeln!(f, "    goto {}", edges[0]),
                Exit::Branch(test, _) => {
                    writeln!(f, "    if {} {} else {}", name(test), edges[0], edges[1])
                }
                Exit::Table(index, _) => {
                    writeln!(f, "    table {} {}", name(index), edges.join(" "))
                }
                Exit::Return(value) => writeln!(f, "    return({})", list(value.as_slice())),
                Exit::Stop => writeln!(f, "    stop"),
                Exit::Unreachable => writeln!(f, "    unreachable"),
            }?;
        }
        Ok(())
    }
}

impl Act {
    fn object_name(&self, object: Object) -> String {
        match object {
            Object::Slot(slot) => format!("&{}", self.slots[slot].name),
            Object::Data(data) => format!("&data{}", data.index()),
            Object::Act(act) => format!("&act{}", act.index()),
        }
    }
}

fn op_name(op: Op) -> String {
    match op {
        Op::Binary(op) => format!("{op:?}"),
        Op::Service(service) => format!("{service:?}"),
        Op::Load(_) => "Load".into(),
        Op::Store(_) => "Store".into(),
        Op::Call(act) => format!("Call act{}", act.index()),
        Op::Assembly(_) => "Assembly".into(),
        other => format!("{other:?}"),
    }
}
