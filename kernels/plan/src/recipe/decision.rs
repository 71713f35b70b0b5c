//! What a recipe chose where a profile's entry could have chosen otherwise.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Launch, Steps};
use crate::Profile;
use crate::profile::Subject;
use crate::tile::{Choice, Pass, Request};

/// How a recipe does one of its transforms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// What an entry for just this call would be for.
    pub subject: Subject,
    /// What it does now.
    pub choice: Choice,
    /// Whether an entry chose that, and not the rules.
    pub is_from_entry: bool,
    /// Whether the call could run a chain.
    pub may_chain: bool,
    /// Whether it could run twins.
    pub may_have_twins: bool,
}

impl Decision {
    /// `None` if no entry can serve `request`. `rows` are those of an FFT.
    pub(crate) fn new(
        (request, rows): (&Request, Option<usize>),
        profile: &Profile,
        (choice, is_from_entry): (Choice, bool),
    ) -> Option<Self> {
        let mut subject = Subject {
            max_rows: rows,
            ..Subject::of(request)?
        };
        subject.max_rows = rows.filter(|_| subject.has_few_rows());
        Some(Self {
            subject,
            choice,
            is_from_entry,
            may_chain: request.may_chain(profile),
            may_have_twins: request.may_have_twins(),
        })
    }
}

impl Launch {
    /// Whether one of its steps is this very pass.
    pub(crate) fn runs(&self, pass: &Arc<Pass>) -> bool {
        fn has<W>(steps: &Steps<W>, pass: &Arc<Pass>) -> bool {
            steps.steps.iter().any(|step| Arc::ptr_eq(&step.pass, pass))
        }
        match self {
            Self::Fourier(steps) => has(steps, pass),
            Self::FixedStages(steps) => has(steps, pass),
            Self::Ntt(steps) => has(steps, pass),
            Self::SpectrumProducts(products) => Arc::ptr_eq(&products.pass, pass),
            _ => false,
        }
    }
}
