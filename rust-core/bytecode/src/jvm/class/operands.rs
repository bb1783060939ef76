//! Where a value goes, by counting what is pushed on top of it.

use super::{Instruction, Method, Test};

impl Instruction {
    /// How many values it takes from the stack and how many it leaves, where that is plain.
    fn pops_and_pushes(&self) -> Option<(usize, usize)> {
        use Instruction::*;
        Some(match self {
            Goto(_) | Increment(..) | Pop(0) => (0, 0),
            Constant(_) | Load(_) | GetStatic(_) | New(_) => (0, 1),
            Duplicate { slots: 1, beneath: 0 } => (0, 1),
            Branch(Test::Ints(_) | Test::IsSame(_), _) | PutField(_) => (2, 0),
            Branch(..) | Switch { .. } | Store(_) | Pop(_) | PutStatic(_) => (1, 0),
            Cast(_) => (0, 0),
            Negate | Convert(_) | Narrow(_) | GetField(_) => (1, 1),
            NewArray(_) | ArrayLength | InstanceOf(_) => (1, 1),
            Arithmetic(_) | Order(_) | ArrayLoad(_) => (2, 1),
            ArrayStore => (3, 0),
            Invoke(call) | Dynamic(_, call) => (
                call.parameters().len() + usize::from(call.has_receiver()),
                usize::from(call.returns() != "V"),
            ),
            Duplicate { .. } | Swap | Return | Throw | Unsupported => return None,
        })
    }
}

impl Method {
    /// The instructions that plainly take `this`, each with the number of the operand that it is.
    pub(crate) fn uses_of_this(&self) -> impl Iterator<Item = (usize, usize)> {
        let has_this = !self.flags.contains(cafebabe::MethodAccessFlags::STATIC);
        let loads = (0..self.code.len())
            .filter(move |at| has_this && matches!(self.code[*at], Instruction::Load(0)));
        loads.filter_map(|at| self.taker(at))
    }

    fn taker(&self, pushed_at: usize) -> Option<(usize, usize)> {
        let (mut at, mut above) = (pushed_at + 1, 0);
        loop {
            let instruction = self.code.get(at)?;
            let (pops, pushes) = instruction.pops_and_pushes()?;
            if pops > above {
                return Some((at, pops - 1 - above));
            }
            above = above - pops + pushes;
            at = match instruction {
                Instruction::Goto(to) | Instruction::Switch { default: to, .. } => {
                    Some(*to).filter(|to| *to > at)?
                }
                _ => at + 1,
            };
        }
    }
}
