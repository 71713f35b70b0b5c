//! The cases. A name is `KIND/LENGTH`, and any length of a known kind may be asked for.

/// Unless a case says otherwise, it transforms as many rows as fit this many elements.
const ELEMENTS: usize = 1 << 26;

const GROUPS: &[(&str, &[&str])] = &[(
    "core",
    &[
        "c2c/256",
        "c2c/1024",
        "c2c/4096",
        "c2c/16384",
        "c2c/65536",
        "c2c/1048576",
        "r2c/1024",
        "r2c/4096",
        "r2c/32768",
        "c2r/4096",
        "fwht/128",
        "fwht/4096",
        "fwht/32768",
        "ntt32/4096",
        "ntt32/65536",
    ],
)];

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
    pub rows: usize,
    pub len: usize,
}

/// The cases that the filters select, or all the listed ones if there is no filter.
pub fn matching(filters: &[String]) -> Result<Vec<Case>, String> {
    let listed = || GROUPS.iter().flat_map(|(_, names)| names.iter().copied());
    let mut names: Vec<&str> = Vec::new();
    for filter in filters {
        match GROUPS.iter().find(|(group, _)| group == filter) {
            Some((_, group)) => names.extend(*group),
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
        let (kind, len) = name.split_once('/')?;
        let len: usize = len.parse().ok().filter(|&len| len > 0)?;
        let work = match kind {
            "c2c" => Work::Fft,
            "r2c" => Work::Rfft,
            "c2r" => Work::Irfft,
            "fwht" => Work::Fwht,
            "ntt32" => Work::Ntt {
                modulus: 469_762_049,
            },
            _ => return None,
        };
        Some(Self {
            name: name.to_owned(),
            work,
            rows: (ELEMENTS / len).max(1),
            len,
        })
    }

    /// The bytes that a copy of the case's data reads.
    pub fn bytes(&self) -> usize {
        let parts = if self.work == Work::Fft { 2 } else { 1 };
        self.rows * self.len * parts * size_of::<f32>()
    }

    /// The largest relative L2 error with which a time is still reported.
    pub fn tolerance(&self) -> f64 {
        match self.work {
            Work::Ntt { .. } => 0.0,
            _ => 5e-7,
        }
    }
}
