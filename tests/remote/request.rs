//! Requests written by hand, as a client that is not this crate would. They pin the wire format.

use burn::backend::Flex;
use burn::tensor::{DType, TensorData, read_sync};
use burn_ir::{CustomOpIr, OperationIr, ScalarIr, TensorId, TensorIr, TensorStatus};
use burn_router::TensorInterpreter;
use serde_json::{Value, json};

/// The version of the wire format that these requests follow.
const FORMAT: u64 = 4;
pub const RUN: &str = "burn_butterfly::run";
const VERDICT: &str = "burn_butterfly::verdict";

#[derive(Clone, Debug)]
pub struct Request {
    call: Value,
    inputs: Vec<(Vec<usize>, DType)>,
    outputs: Vec<(Vec<usize>, DType)>,
}

impl Request {
    fn new(call: Value, inputs: &[&[usize]], outputs: &[&[usize]]) -> Self {
        let dtype = call.get("Exact").map_or(DType::F32, |_| DType::I32);
        let [inputs, outputs] = [inputs, outputs]
            .map(|shapes| shapes.iter().map(|shape| (shape.to_vec(), dtype)).collect());
        Self {
            call,
            inputs,
            outputs,
        }
    }

    /// Replaces the part of the map at a JSON pointer.
    pub fn set(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let map = self
            .call
            .as_object_mut()
            .unwrap()
            .values_mut()
            .next()
            .unwrap();
        *map.pointer_mut(pointer).expect(pointer) = value.into();
        self
    }

    pub fn inputs(mut self, shapes: &[&[usize]]) -> Self {
        let dtype = self.inputs[0].1;
        self.inputs = shapes.iter().map(|shape| (shape.to_vec(), dtype)).collect();
        self
    }

    pub fn dtypes(mut self, dtypes: &[DType]) -> Self {
        for (input, &dtype) in self.inputs.iter_mut().zip(dtypes) {
            input.1 = dtype;
        }
        self
    }

    /// Reshapes the operands of a bilinear map whose inputs are the signal and the weights.
    pub fn operands(mut self, shapes: [&[usize]; 3]) -> Self {
        let old = self.call["Bilinear"]["shapes"].clone();
        for (shape, _) in &mut self.inputs {
            *shape = shapes[usize::from(json!(shape) != old[0])].to_vec();
        }
        self.set("/shapes", json!(shapes))
    }

    pub fn scalars(&self) -> Vec<ScalarIr> {
        scalars(rmp_serde::to_vec(&self.call).unwrap())
    }

    /// What a server says of this request once `tamper` has changed it: nothing if it ran.
    pub fn verdict_after(&self, tamper: impl FnOnce(&mut CustomOpIr)) -> String {
        let registry = burn_butterfly::remote::custom_ops::<Flex>();
        let mut server = TensorInterpreter::with_custom_ops(Default::default(), registry);
        let mut ids = (1 << 40..).map(TensorId::new);
        let mut declare = |(shape, dtype): (Vec<usize>, _)| {
            TensorIr::uninit(ids.next().unwrap(), shape.into(), dtype)
        };
        let mut upload = |(shape, dtype): &(Vec<usize>, DType)| {
            // A shape beyond the limits is only declared.
            let count = shape.iter().copied().fold(1, usize::saturating_mul);
            let held = if count < 1 << 16 && !shape.is_empty() {
                shape.clone()
            } else {
                vec![1]
            };
            let data = TensorData::ones::<i32, _>(held).convert_dtype(*dtype);
            let mut input = server.register_tensor_data_desc(data);
            input.shape = shape.clone().into();
            input
        };
        let inputs = Vec::from_iter(self.inputs.iter().map(&mut upload));
        let outputs = Vec::from_iter(self.outputs.iter().cloned().map(&mut declare));
        let mut operation = CustomOpIr::with_scalars(RUN, &inputs, &outputs, self.scalars());
        tamper(&mut operation);
        let output = written(&operation.outputs[0]);
        server.register_op(OperationIr::Custom(operation));

        let answer = declare((vec![512], DType::I32));
        server.register_op(OperationIr::Custom(question(
            output.clone(),
            answer.clone(),
        )));
        let verdict = text(read_sync(server.read_tensor_async(written(&answer))).unwrap());
        if verdict.is_empty() {
            let data = read_sync(server.read_tensor_async(output.clone())).unwrap();
            assert_eq!((data.shape(), data.dtype()), (&output.shape, output.dtype));
        }
        verdict
    }
}

#[track_caller]
pub fn refused(request: Request, cause: &str) {
    let verdict = request.verdict_after(|_| {});
    assert!(
        verdict.contains(cause),
        "{verdict:?} does not say {cause:?}"
    );
}

pub fn scalars(mut bytes: Vec<u8>) -> Vec<ScalarIr> {
    let header = [FORMAT, bytes.len() as u64];
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let words = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
    header
        .into_iter()
        .chain(words)
        .map(ScalarIr::UInt)
        .collect()
}

/// Asks why `subject` was not computed.
pub fn question(subject: TensorIr, answer: TensorIr) -> CustomOpIr {
    CustomOpIr::with_scalars(VERDICT, &[subject], &[answer], vec![ScalarIr::UInt(FORMAT)])
}

pub fn text(verdict: TensorData) -> String {
    let bytes = verdict.iter::<u8>().take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned()
}

fn written(output: &TensorIr) -> TensorIr {
    TensorIr {
        status: TensorStatus::ReadOnly,
        ..output.clone()
    }
}

pub const X: &[usize] = &[2, 8];

pub fn axis(dim: usize, len: usize) -> Value {
    json!({"dim": dim, "len": len, "input_len": len, "output_len": len})
}

fn linear(transform: Value, parts: usize) -> Request {
    let call = json!({"Linear": {"transform": transform, "axes": [axis(1, 8)], "scale": 1.0}});
    Request::new(call, &vec![X; parts], &vec![X; parts])
}

pub fn fft() -> Request {
    linear(json!({"Complex": "Forward"}), 2)
}

pub fn modes() -> Request {
    linear(
        json!({"LowModes": {"direction": "Forward", "reads_modes": false}}),
        2,
    )
}

fn blocks() -> Value {
    json!({"block": 8, "base": {"order": 2, "bits": [0b1000], "transposed": false}})
}

pub fn hadamard() -> Request {
    linear(json!({"Hadamard": blocks()}), 1)
}

pub fn zeta() -> Request {
    linear(json!({"Zeta": {"superset": false, "inverse": false}}), 1)
}

fn bilinear(form: Value, shapes: [&[usize]; 3], parts: [usize; 3]) -> Request {
    let call = json!({"Bilinear": {"form": form, "shapes": shapes, "output": "Result"}});
    let [signal, weights, result] = [0, 1, 2].map(|index| vec![shapes[index]; parts[index]]);
    Request::new(call, &[signal, weights].concat(), &result)
}

pub fn convolution() -> Request {
    let form =
        json!({"dim": 1, "offset": 0, "reversed": false, "period": null, "gates": [false, false]});
    bilinear(json!({"Convolution": form}), [X, &[1, 3], X], [1; 3])
}

pub fn gated() -> Request {
    convolution()
        .set("/form/Convolution/gates/0", true)
        .inputs(&[X, &[1, 3], X])
}

pub fn filter() -> Request {
    bilinear(
        json!({"Filter": {"dim": 1, "len": 8}}),
        [X, &[1, 5], X],
        [1, 2, 1],
    )
}

pub fn frames() -> Request {
    let form = json!({"len": 4, "hop": 2, "pad": 2, "reflect": true, "interior_weight": 1.0, "scale": 1.0});
    bilinear(json!({"Frames": form}), [X, &[4], &[2, 5, 3]], [1, 1, 2])
}

pub fn rotation() -> Request {
    let form = json!({"dim": 1, "shape": blocks(), "scale": 1.0, "weights_last": false, "weights_are_signs": false});
    bilinear(json!({"Rotation": form}), [X, &[1, 8], X], [1; 3])
}

pub fn mix() -> Request {
    bilinear(json!("Mix"), [&[2, 3, 5], &[3, 4, 5], &[2, 4, 5]], [2; 3])
}

pub fn matmul() -> Request {
    bilinear(
        json!("Matmul"),
        [&[2, 3, 4], &[2, 4, 5], &[2, 3, 5]],
        [2; 3],
    )
}

fn stage_map() -> Value {
    json!({"dim": 1, "per_pair": false, "decreasing": false, "transposed": false})
}

pub fn stages() -> Request {
    Request::new(json!({"Stages": stage_map()}), &[X, &[3, 2, 2]], &[X])
}

pub fn stage_gradients() -> Request {
    let call = json!({"StageGradients": stage_map()});
    Request::new(call, &[X, &[3, 2, 2], X], &[X, &[3, 2, 2]])
}

pub fn splice() -> Request {
    let range = |start: usize, end: usize| json!({"start": start, "end": end});
    let map = json!({"dim": 1, "inputs": [range(0, 8), range(5, 13)], "outputs": [range(3, 11)]});
    Request::new(json!({"Splice": map}), &[X, X], &[X])
}

/// Of order 8.
pub fn limb() -> Value {
    json!({"modulus": 17, "root": 2, "shift": 1})
}

fn exact(map: Value, count: usize) -> Request {
    Request::new(json!({"Exact": map}), &vec![X; count], &[X])
}

pub fn ntt() -> Request {
    let ntt = json!({"len": 8, "limbs": [limb()], "bit_reversed": false, "in_pairs": false});
    exact(
        json!({"Ntt": {"op": "Inverse", "ntt": ntt, "dim": 1, "limb_dim": null}}),
        1,
    )
}

pub fn elementwise() -> Request {
    exact(
        json!({"Elementwise": {"op": "Add", "moduli": [17, 19], "limb_dim": 0}}),
        2,
    )
}

pub fn unary() -> Request {
    exact(
        json!({"Unary": {"op": {"Scale": [3, 18]}, "moduli": [17, 19], "limb_dim": 0}}),
        1,
    )
}

pub fn permutation() -> Request {
    let map = json!({"dim": 1, "step": 3, "offset": 1, "has_signs": true, "bit_reversed": false});
    unary().set("/Unary/op", json!({"Permute": map}))
}

pub fn sum() -> Request {
    let map = json!({"Sum": {"dim": 1, "moduli": [17, 19], "limb_dim": 0}});
    Request::new(json!({"Exact": map}), &[X, X], &[&[2, 1]])
}

pub fn conversion() -> Request {
    let map = json!({"from": [17, 19], "onto": [23, 29], "limb_dim": 0, "digit_len": 2, "digit_dim": null});
    exact(json!({"Conversion": map}), 1)
}

pub fn division() -> Request {
    let limbs = json!([limb(), {"modulus": 41, "root": 3, "shift": 1}]);
    let ntt = json!({"len": 8, "limbs": limbs, "bit_reversed": false, "in_pairs": false});
    let map = json!({"ntt": ntt, "dropped": 1, "rounds": true, "limb_dim": 0, "spectrum_dim": 1});
    Request::new(json!({"Exact": {"Division": map}}), &[X], &[&[1, 8]])
}

pub fn exact_convolution() -> Request {
    let map = json!({"dim": 1, "len": 8, "limbs": [limb()], "start": 0, "output_len": 8});
    exact(json!({"Convolution": map}), 2)
}

pub fn exact_stages() -> Request {
    exact(
        json!({"Stages": {"dim": 1, "stage": "Hadamard", "modulus": 17}}),
        1,
    )
}

pub fn product() -> Request {
    exact(
        json!({"Product": {"modulus": 17, "scale": 1, "ranks": 0}}),
        2,
    )
}
