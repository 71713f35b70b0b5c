//! Malformed requests. Each is a valid one with one fault, and its refusal must name that fault.

use burn::backend::ops::IntTensorOps;
use burn::backend::{DispatchDevice, Remote};
use burn::remote::CustomOpClient;
use burn::tensor::DType::{F32, F64, I8, I32};
use burn::tensor::{Tensor, read_sync};
use burn_butterfly::Norm;
use burn_ir::ScalarIr::{Float, UInt};
use burn_ir::{CustomOpIr, TensorId, TensorIr, TensorStatus};

use crate::process;
use crate::request::*;

#[track_caller]
fn refused_after(tamper: impl FnOnce(&mut CustomOpIr), cause: &str) {
    let verdict = fft().verdict_after(tamper);
    assert!(
        verdict.contains(cause),
        "{verdict:?} does not say {cause:?}"
    );
}

#[test]
fn the_requests_without_a_fault_run() {
    let linear = [fft, modes, hadamard, zeta, stages, stage_gradients, splice];
    let bilinear = [convolution, gated, filter, frames, rotation, mix, matmul];
    let exact = [ntt, elementwise, exact_convolution, exact_stages, product];
    let around = [unary, permutation, sum, conversion, division];
    for request in linear.iter().chain(&bilinear).chain(&exact).chain(&around) {
        assert_eq!(request().verdict_after(|_| {}), "", "{:?}", request());
    }
}

#[test]
fn the_wire_format() {
    refused_after(|op| op.scalars[0] = UInt(2), "has wire format 2");
    refused_after(|op| op.scalars.clear(), "does not start with the version");
    refused_after(|op| op.scalars.truncate(1), "has no map");
    refused_after(|op| op.scalars.truncate(3), "came in 1 words");
    refused_after(|op| op.scalars[1] = UInt(u64::MAX), "bytes came in");
    refused_after(
        |op| op.scalars[2] = Float(1.0),
        "must be an unsigned integer",
    );
    refused_after(|op| op.scalars = scalars(vec![0xc1; 9]), "cannot be read");
    let lengthen = |op: &mut CustomOpIr| {
        op.scalars[1] = UInt(op.scalars[1].elem::<u64>() + 8);
        op.scalars.push(UInt(0));
    };
    refused_after(lengthen, "8 bytes follow the map");
    refused(
        fft().set("/transform", "Wavelet"),
        "unknown variant `Wavelet`",
    );
    refused(fft().set("/axes/0/dim", -1), "cannot be read");
}

#[test]
fn the_tensors() {
    refused_after(|op| op.inputs.clear(), "no inputs");
    refused_after(|op| op.inputs.truncate(1), "has 1 inputs; it must have 2");
    refused_after(
        |op| op.inputs[1].id = TensorId::new(1 << 50),
        "input 1 is no tensor",
    );
    refused_after(|op| op.inputs[1].id = op.inputs[0].id, "Should have handle");
    refused_after(
        |op| op.inputs[0].status = TensorStatus::NotInit,
        "uninitialised",
    );
    refused_after(|op| op.outputs.truncate(1), "has 1 outputs; it must have 2");
    refused_after(
        |op| op.outputs[1].dtype = F64,
        "output 1 is declared as F64",
    );
    refused_after(
        |op| op.outputs[0].shape[1] = 9,
        "output 0 is declared as F32 [2, 9]",
    );
    refused(fft().inputs(&[X, &[2, 9]]), "input 1 has shape [2, 9]");
    refused(fft().inputs(&[&[], &[]]), "has no axes");
    refused(fft().dtypes(&[F32, F64]), "dtypes [F32, F64]");
    refused(fft().dtypes(&[I32, I32]), "dtypes [I32, I32]");
    refused(convolution().dtypes(&[I32]), "dtypes [I32, F32]");
    refused(frames().dtypes(&[I32, I32]), "dtypes [I32]");
    refused(stages().dtypes(&[F64]), "dtypes [F64, F32]");
    refused(ntt().dtypes(&[I8]), "dtypes [I8]");
}

#[test]
fn an_input_that_is_not_what_it_is_declared_to_be() {
    let misdeclare = |change: fn(&mut TensorIr)| {
        move |op: &mut CustomOpIr| op.inputs.iter_mut().chain(&mut op.outputs).for_each(change)
    };
    refused_after(
        misdeclare(|tensor| tensor.shape[0] = 99),
        "the server holds F32 [2, 8]",
    );
    refused_after(
        misdeclare(|tensor| tensor.dtype = F64),
        "the server holds F32 [2, 8]",
    );
}

#[test]
fn the_limits() {
    let tall: &[usize] = &[(1 << 31) + 1, 8];
    refused(fft().set("/axes/0/len", (1 << 27) + 1), "`len` = 134217729");
    refused(
        fft().set("/axes/0/output_len", 1u64 << 40),
        "more than 2^36 elements",
    );
    refused(
        zeta().inputs(&[&[0, 1 << 40, 8]]),
        "more than 2^36 elements",
    );
    refused(
        zeta().inputs(&[&[usize::MAX, 8]]),
        "more than 2^36 elements",
    );
    refused(
        fft()
            .inputs(&[&[1024, 8][..]; 2])
            .set("/axes/0/len", 1 << 27),
        "2^36 elements",
    );
    refused(zeta().inputs(&[tall]), "more than 2^31 rows");
    refused(hadamard().inputs(&[&[1 << 30, 8]]), "2^31 rows of length 2");
    refused(
        convolution().operands([tall, &[1, 3], tall]),
        "more than 2^31 rows",
    );
    refused(
        frames().operands([&[2, (1 << 30) + 1], &[4], &[2, 5, 3]]),
        "length = 1073741825",
    );
    refused(
        frames().set("/form/Frames/hop", 1 << 29),
        "more than 2^30 samples",
    );
    refused(ntt().inputs(&[tall]), "more than 2^31 rows");
    refused(
        ntt().set("/Ntt/ntt/len", 1 << 29),
        "power of two up to 268435456",
    );
    refused(
        elementwise().inputs(&[&[2, 1 << 31][..]; 2]),
        "more than 2^31 elements",
    );
    refused(
        elementwise().set("/Elementwise/moduli", vec![17; 1025]),
        "limbs = 1025",
    );
}

#[test]
fn a_refusal_reaches_the_client_through_later_calls_and_the_server_lives_on() {
    let (server, device) = process::start();
    let DispatchDevice::Remote(remote) = device.as_dispatch() else {
        panic!("{device:?} is not remote");
    };
    let client = CustomOpClient::new(remote);
    let declare = |shape: &[usize], dtype| {
        TensorIr::uninit(client.create_empty_handle(), shape.to_vec().into(), dtype)
    };
    let send = |request: Request, input| {
        let output = [declare(X, F32)];
        let operation = CustomOpIr::with_scalars(RUN, &[input], &output, request.scalars());
        client.register(operation).remove(0)
    };
    let x = Tensor::<2>::ones([2, 8], &device)
        .try_into_primitive::<Remote>()
        .unwrap();
    let faulty = send(zeta().set("/axes/0/dim", 5), x.into_ir());
    let later = send(zeta(), faulty.into_ir());

    let answer = client
        .register(question(later.clone().into_ir(), declare(&[512], I32)))
        .remove(0);
    let verdict = text(read_sync(Remote::int_into_data(answer)).unwrap());
    assert!(
        verdict.contains("shape [2, 8] has no axis 5"),
        "{verdict:?}"
    );

    let works = |device| {
        let y = burn_butterfly::hadamard::fwht(Tensor::<1>::ones([2], device), 0, Norm::Backward);
        assert_eq!(y.try_into_vec_as::<f32>().unwrap(), [2.0, 0.0]);
    };
    works(&device);
    // Reading the refused output gives no values. It ends that session, and no other.
    assert!(
        Tensor::<2>::from_primitive::<Remote>(later)
            .try_into_data()
            .is_err()
    );
    works(&process::connect(&server.url));
}
