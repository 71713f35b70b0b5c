//! The cases. A name is `KIND/SIZE`, and any size of a known kind may be asked for.

use burn::tensor::DType;

/// Unless a case says otherwise, it transforms as many items as fit this many elements.
const ELEMENTS: usize = 1 << 26;
/// The last axis of a case that transforms a middle one.
const COLUMNS: usize = 1024;

const GROUPS: &[(&str, &str)] = &[
    (
        "core",
        "c2c/256 c2c/1024 c2c/4096 c2c/16384 c2c/65536 c2c/1048576 r2c/1024 r2c/4096 r2c/32768 \
         c2r/4096 fwht/128 fwht/4096 fwht/32768 ntt32/4096 ntt32/65536",
    ),
    (
        "fft",
        "c2c/32768 c2c/16777216 c2c/400 c2c/1000 c2c/1920 c2c/44100 c2c/1009 c2c/65537 r2c/400 \
         r2c/65536 r2c/1048576 c2c-f64/4096 c2c-f64/1048576 fft2/64x64 fft2/128x128 fft2/512x512 \
         fft3/128x128x128 c2c-middle/1024 call/fft2-512x512 call/rfft-1024",
    ),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Fft,
    Rfft,
    Irfft,
    Fwht,
    /// Negacyclic, with a bit-reversed spectrum.
    Ntt {
        modulus: u64,
    },
}

pub struct Case {
    pub name: String,
    pub work: Work,
    pub dtype: DType,
    /// The signal's shape: the items of the batch, then each item's axes, led by ones.
    pub shape: [usize; 4],
    /// The transformed axes.
    pub dims: Vec<usize>,
}

/// The cases that the filters select, or all the listed ones if there is no filter.
pub fn matching(filters: &[String]) -> Result<Vec<Case>, String> {
    let listed = || GROUPS.iter().flat_map(|(_, names)| names.split(' '));
    let mut names: Vec<&str> = Vec::new();
    for filter in filters {
        match GROUPS.iter().find(|(group, _)| group == filter) {
            Some((_, group)) => names.extend(group.split(' ')),
            None if filter.ends_with('/') && listed().any(|name| name.starts_with(filter)) => {
                names.extend(listed().filter(|name| name.starts_with(filter)));
            }
            None => names.push(filter),
        }
    }
    if filters.is_empty() {
        names.extend(listed());
    }
    let case =
        |name| Case::parse(name).ok_or_else(|| format!("no case or group is named `{name}`"));
    names.into_iter().map(case).collect()
}

impl Case {
    fn parse(name: &str) -> Option<Self> {
        let single = name.strip_prefix("call/");
        let (kind, size) = single.map_or(name.split_once('/'), |call| call.split_once('-'))?;
        let (kind, variant) = kind.split_once('-').unwrap_or((kind, ""));
        let work = match kind {
            "c2c" | "fft2" | "fft3" => Work::Fft,
            "r2c" | "rfft" | "rfft2" => Work::Rfft,
            "c2r" | "irfft2" => Work::Irfft,
            "fwht" => Work::Fwht,
            "ntt32" => Work::Ntt {
                modulus: 469_762_049,
            },
            _ => return None,
        };
        let (dtype, columns) = match variant {
            "" => (DType::F32, None),
            "f64" => (DType::F64, None),
            "bf16" => (DType::BF16, None),
            "middle" => (DType::F32, Some(COLUMNS)),
            _ => return None,
        };

        let len = |len: &str| len.parse().ok().filter(|&len| len > 0);
        let mut item: Vec<usize> = size.split('x').map(len).collect::<Option<_>>()?;
        let transformed = item.len();
        item.extend(columns);
        let first = 3usize.checked_sub(item.len())? + 1;
        let mut shape = [1; 4];
        shape[first..].copy_from_slice(&item);
        if single.is_none() {
            shape[0] = (ELEMENTS / item.iter().product::<usize>()).max(1);
        }
        Some(Self {
            name: name.to_owned(),
            work,
            dtype,
            shape,
            dims: (first..first + transformed).collect(),
        })
    }

    /// Whether the case times the cost of a call, on one small item.
    pub fn is_single_call(&self) -> bool {
        self.name.starts_with("call/")
    }

    pub fn lens(&self) -> Vec<usize> {
        self.dims.iter().map(|&dim| self.shape[dim]).collect()
    }

    pub fn last_dim(&self) -> usize {
        self.dims[self.dims.len() - 1]
    }

    /// How many parts the input and the output have, and the shape of each part.
    pub fn ends(&self) -> [(usize, [usize; 4]); 2] {
        let mut bins = self.shape;
        bins[self.last_dim()] = bins[self.last_dim()] / 2 + 1;
        match self.work {
            Work::Fft => [(2, self.shape); 2],
            Work::Rfft => [(1, self.shape), (2, bins)],
            Work::Irfft => [(2, bins), (1, self.shape)],
            Work::Fwht | Work::Ntt { .. } => [(1, self.shape); 2],
        }
    }

    /// The bytes that a copy of the case's data reads.
    pub fn bytes(&self) -> usize {
        let parts = if self.work == Work::Fft { 2 } else { 1 };
        self.shape.iter().product::<usize>() * parts * self.dtype.size()
    }

    /// The largest relative L2 error with which a time is still reported.
    pub fn tolerance(&self) -> f64 {
        match (self.work, self.dtype) {
            (Work::Ntt { .. }, _) => 0.0,
            (_, DType::F64) => 2e-15,
            (_, DType::BF16) => 4e-3,
            _ => 5e-7,
        }
    }
}
