//! The launch of the general kernel.

use butterfly_plan::recipe::{GeneralEnd, GeneralPass, GeneralRound, GeneralTurn, Parts, Samples};

use super::{ANYWHERE, on_grid};
use crate::run::binder::DeviceMemory;
use crate::run::fourier::gain_arg;
use crate::run::{Binder, storage};
use crate::steps::Operand;
use crate::steps::general::{
    EndLaunch, LinesLaunch, TurnLaunch, general_kernel, phasor_code, rounds_arg,
};

type Input = DeviceMemory<Operand<0>>;
type Output = DeviceMemory<Operand<1>>;
type Response = DeviceMemory<Operand<2>>;

/// # Safety
///
/// As for [`launch`](super::launch).
pub unsafe fn pass(binder: &Binder, pass: &GeneralPass) {
    let ([input, output], [read, written]) = (&pass.ends, pass.points());
    let faster = &pass.rows[..pass.rows.len() - 1];
    let lines = LinesLaunch::new(
        pass.lines() as u32,
        pass.len as u32,
        (pass.total / pass.len) as u32,
        pass.before as u32,
        if pass.are_rows_first {
            pass.rows[0] as u32
        } else {
            1
        },
        faster.iter().map(|&extent| extent as u32).collect(),
        pass.columns.ilog2(),
    );
    let turn = pass.turn.as_ref().map(|turn| turn_arg(binder, pass, turn));
    // SAFETY: the kernel keeps to the batch's lines, and each view guards every position. The
    // recipe's check found that the lines and their rounds fit the cube's shared memory.
    unsafe {
        on_grid!(
            binder,
            general_kernel::launch_unchecked::<Input, Response, Output>,
            binder.shared_buffers().collect(),
            binder.memory(&input.memory, ANYWHERE),
            end_arg(pass, input, read),
            turn.into(),
            binder.memory(&output.memory, ANYWHERE),
            end_arg(pass, output, written),
            lines,
            rounds_arg(&pass.rounds[0]),
            pass.tile,
            storage(pass.compute),
        );
    }
}

fn end_arg(pass: &GeneralPass, end: &GeneralEnd, points: usize) -> EndLaunch {
    let (first_mirrored, period) = end.mirror.unwrap_or((u32::MAX as usize, 0));
    let (samples, step, gap) = match end.samples {
        None => (0, 1, 0),
        Some(Samples::Single) => (1, 1, 0),
        Some(Samples::Pairs) => (2, 2, 1),
        Some(Samples::Halves(half)) => (2, 1, half as u32),
    };
    let (phasor, order) = phasor_code(end.phasor.map(|(phasor, _)| phasor), pass.total);
    EndLaunch::new(
        points as u32,
        end.count as u32,
        first_mirrored as u32,
        period as u32,
        end.real_len.unwrap_or(0) as u32,
        samples,
        step,
        gap,
        gain_arg(Some(end.gain), pass.compute),
        phasor,
        order as u32,
        end.phasor
            .is_some_and(|(_, is_conjugated)| is_conjugated)
            .into(),
        end.is_across.into(),
        end.memory.values.parts == Parts::Real,
    )
}

fn turn_arg(binder: &Binder, pass: &GeneralPass, turn: &GeneralTurn) -> TurnLaunch<Response> {
    let response = (!turn.is_expression).then(|| binder.memory(&turn.memory, ANYWHERE));
    let expression = turn.is_expression.then(|| {
        let computed = turn.memory.values.computed.as_ref();
        binder.computed(computed.expect("a trip has an expression"), ANYWHERE)
    });
    let is_packed = pass.rounds[1].first() == Some(&GeneralRound::Pack);
    let [before, after] = turn.gains.map(|gain| gain_arg(Some(gain), pass.compute));
    TurnLaunch::new(
        response.into(),
        expression.into(),
        pass.len as u32 + u32::from(is_packed),
        turn.real_len.unwrap_or(0) as u32,
        before,
        after,
        rounds_arg(&pass.rounds[1]),
    )
}
