//! Passes that keep what a function does, before and after it is given lanes.

mod loops;
mod preheaders;
mod promote;
mod prune;
mod rebuild;
mod reducible;

pub(crate) use self::promote::promote;
pub(crate) use self::prune::prune;
use crate::ir::{Flow, Function};

/// Unoptimised code may need several rounds, as each folded branch reveals more constants.
const ROUNDS: usize = 4;

/// The result has no variables, and each of its loops has one entry.
pub(crate) fn optimise(mut function: Function) -> Function {
    let mut flow = Flow::new(&function);
    if !flow.is_reducible() {
        reducible::add_dispatchers(&mut function, &flow);
        flow = Flow::new(&function);
    }
    promote(&mut function, &flow);
    prune(&mut function);
    simplify(function)
}

/// The same, and then what pays in the loops of a work-item's code.
pub(crate) fn optimise_loops(function: Function) -> Function {
    [loops::spell_out, loops::hoist_loads].iter().fold(optimise(function), |mut function, pass| {
        if pass(&mut function) {
            prune(&mut function);
            function = simplify(function);
        }
        function
    })
}

fn simplify(mut function: Function) -> Function {
    for _ in 0..ROUNDS {
        preheaders::add(&mut function);
        let has_folded_branch;
        (function, has_folded_branch) = rebuild::rebuild(function);
        prune(&mut function);
        if !has_folded_branch {
            break;
        }
    }
    function
}
