//! Reading and replacing the parameters of any module.

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param};
use burn::tensor::{DType, Gradients, Int, Tensor, TensorData};
use ndarray::ArrayD;

use crate::support::*;

/// One parameter.
#[derive(Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub dtype: DType,
    pub values: ArrayD<f64>,
}

/// The parameters as a visitor finds them, which is without the settings that a record adds.
pub fn fields(module: &impl Module) -> Vec<Field> {
    #[derive(Default)]
    struct Lister {
        path: Vec<String>,
        fields: Vec<Field>,
    }
    impl Lister {
        fn push(&mut self, data: TensorData) {
            let values = ArrayD::from_shape_vec(data.shape().to_vec(), data.iter().collect());
            self.fields.push(Field {
                name: self.path.join("."),
                dtype: data.dtype(),
                values: values.unwrap(),
            });
        }
    }
    impl ModuleVisitor for Lister {
        fn enter_module(&mut self, name: &str, _: &str) {
            self.path.push(name.to_owned());
        }

        fn exit_module(&mut self, _: &str, _: &str) {
            self.path.pop();
        }

        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
            self.push(param.to_data());
        }

        fn visit_int<const D: usize>(&mut self, param: &Param<Tensor<D, Int>>) {
            self.push(param.to_data());
        }
    }
    let mut lister = Lister::default();
    module.visit(&mut lister);
    lister.fields
}

/// The gradient of each float parameter, which must have one of its own dtype.
pub fn gradients(module: &impl Module, all: &Gradients) -> Parts {
    struct Reader<'a>(&'a Gradients, Parts);
    impl ModuleVisitor for Reader<'_> {
        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
            let gradient = param.grad(self.0).expect("a parameter has no gradient");
            assert_eq!(gradient.dtype(), param.dtype(), "a parameter's gradient");
            self.1.push(download(gradient));
        }
    }
    let mut reader = Reader(all, Vec::new());
    module.visit(&mut reader);
    reader.1
}

/// Gives each parameter what `change` makes of its place in [`fields`] and its values. Floats
/// become `dtype`.
pub fn rewritten<M: Module>(
    module: M,
    dtype: DType,
    change: impl Fn(usize, ArrayD<f64>) -> ArrayD<f64>,
) -> M {
    module.map(&mut Rewriter {
        change: &change,
        dtype,
        count: 0,
    })
}

/// Burn's generator is shared by all threads, so seeding it would not make a test repeatable.
pub fn seeded<M: Module>(module: M) -> M {
    let learned = Vec::from_iter(fields(&module).iter().map(|field| field.dtype.is_float()));
    rewritten(module, DType::F32, |index, old| {
        let values = random(old.shape(), 10 + index as u64);
        if learned[index] {
            values
        } else {
            values.signum()
        }
    })
}

struct Rewriter<'a> {
    change: &'a dyn Fn(usize, ArrayD<f64>) -> ArrayD<f64>,
    dtype: DType,
    count: usize,
}

impl Rewriter<'_> {
    fn next<const D: usize>(&mut self, old: Tensor<D>) -> ArrayD<f64> {
        self.count += 1;
        (self.change)(self.count - 1, download(old))
    }
}

impl ModuleMapper for Rewriter<'_> {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        param.map(|old| {
            let new = upload_as(&self.next(old.clone()), &old.device(), self.dtype);
            new.set_require_grad(old.is_require_grad())
        })
    }

    fn map_int<const D: usize>(&mut self, param: Param<Tensor<D, Int>>) -> Param<Tensor<D, Int>> {
        param.map(|old| upload(&self.next(old.clone().float()), &old.device()).int())
    }
}
