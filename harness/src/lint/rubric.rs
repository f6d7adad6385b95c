//! What a definition is judged on, and what each mistake costs.

use serde::Serialize;

const SCHEMAS: &str = "schemas-valid";
const DESCRIPTION: &str = "description-useful";
const ANNOTATIONS: &str = "annotations-present";
const OUTPUT: &str = "output-schema-present";
const BOUNDS: &str = "bounds-declared";
const NAMES: &str = "names-consistent";

/// The groups of criteria that a rule can name with `lint:`.
pub const CHECKS: &[&str] = &[SCHEMAS, DESCRIPTION, ANNOTATIONS, OUTPUT, BOUNDS, NAMES];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Description,
    Parameters,
    Behaviour,
    Output,
    Bounds,
    Naming,
}

impl Area {
    pub const ALL: [Self; 6] =
        [Self::Description, Self::Parameters, Self::Behaviour, Self::Output, Self::Bounds, Self::Naming];

    /// Its share of a tool's 100 points.
    pub fn points(self) -> u32 {
        match self {
            Self::Description => 25,
            Self::Parameters | Self::Behaviour => 20,
            Self::Output => 15,
            Self::Bounds | Self::Naming => 10,
        }
    }
}

/// One line of the rubric.
#[derive(Clone, Copy, Debug)]
pub struct Criterion {
    pub id: &'static str,
    pub area: Area,
    /// The most that one finding costs.
    pub points: u32,
    pub check: &'static str,
}

impl Criterion {
    pub(super) const NO_DESCRIPTION: Self = Self::new("no-description", Area::Description, 25, DESCRIPTION);
    pub(super) const REPEATS_NAME: Self = Self::new("repeats-name", Area::Description, 15, DESCRIPTION);
    pub(super) const SHARED_DESCRIPTION: Self = Self::new("shared-description", Area::Description, 15, DESCRIPTION);
    pub(super) const NO_GUIDANCE: Self = Self::new("no-guidance", Area::Description, 5, DESCRIPTION);
    pub(super) const BAD_INPUT_SCHEMA: Self = Self::new("bad-input-schema", Area::Parameters, 20, SCHEMAS);
    pub(super) const UNDESCRIBED: Self = Self::new("undescribed-parameter", Area::Parameters, 20, DESCRIPTION);
    pub(super) const ECHOED: Self = Self::new("parameter-repeats-name", Area::Parameters, 10, DESCRIPTION);
    pub(super) const UNDECLARED: Self = Self::new("undeclared-parameter", Area::Parameters, 10, DESCRIPTION);
    pub(super) const HINTS_CONFLICT: Self = Self::new("hints-conflict", Area::Behaviour, 20, ANNOTATIONS);
    pub(super) const HINTS_MISSING: Self = Self::new("hints-missing", Area::Behaviour, 20, ANNOTATIONS);
    pub(super) const BAD_OUTPUT_SCHEMA: Self = Self::new("bad-output-schema", Area::Output, 15, SCHEMAS);
    pub(super) const NO_OUTPUT_SCHEMA: Self = Self::new("no-output-schema", Area::Output, 15, OUTPUT);
    pub(super) const EMPTY_OUTPUT_SCHEMA: Self = Self::new("empty-output-schema", Area::Output, 10, OUTPUT);
    pub(super) const BOUND_IN_PROSE: Self = Self::new("bound-in-prose", Area::Bounds, 10, BOUNDS);
    pub(super) const UNBOUNDED: Self = Self::new("unbounded", Area::Bounds, 5, BOUNDS);
    pub(super) const ILLEGAL_NAME: Self = Self::new("illegal-name", Area::Naming, 10, NAMES);
    pub(super) const DUPLICATE_NAME: Self = Self::new("duplicate-name", Area::Naming, 10, NAMES);
    pub(super) const MIXED_STYLE: Self = Self::new("mixed-style", Area::Naming, 5, NAMES);

    pub const ALL: [Self; 18] = [
        Self::NO_DESCRIPTION,
        Self::REPEATS_NAME,
        Self::SHARED_DESCRIPTION,
        Self::NO_GUIDANCE,
        Self::BAD_INPUT_SCHEMA,
        Self::UNDESCRIBED,
        Self::ECHOED,
        Self::UNDECLARED,
        Self::HINTS_CONFLICT,
        Self::HINTS_MISSING,
        Self::BAD_OUTPUT_SCHEMA,
        Self::NO_OUTPUT_SCHEMA,
        Self::EMPTY_OUTPUT_SCHEMA,
        Self::BOUND_IN_PROSE,
        Self::UNBOUNDED,
        Self::ILLEGAL_NAME,
        Self::DUPLICATE_NAME,
        Self::MIXED_STYLE,
    ];

    const fn new(id: &'static str, area: Area, points: u32, check: &'static str) -> Self {
        Self { id, area, points, check }
    }

    pub(super) fn flaw(self, message: impl Into<String>, fix: impl Into<String>) -> Flaw {
        Flaw { criterion: self, points: self.points, message: message.into(), fix: fix.into() }
    }
}

/// A criterion that a tool does not meet.
pub(super) struct Flaw {
    pub criterion: Criterion,
    pub points: u32,
    pub message: String,
    pub fix: String,
}

impl Flaw {
    /// Costs only `part` in `whole` of the criterion's points, rounded up.
    pub fn share(self, part: usize, whole: usize) -> Self {
        let points = (self.points as usize * part).div_ceil(whole.max(1));
        Self { points: points as u32, ..self }
    }
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[value(rename_all = "UPPER")]
pub enum Grade {
    A,
    B,
    C,
    D,
    F,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Score {
    /// Out of 100.
    pub score: u32,
    pub grade: Grade,
}

impl Score {
    fn new(score: u32) -> Self {
        let grade = match score {
            90.. => Grade::A,
            80.. => Grade::B,
            70.. => Grade::C,
            60.. => Grade::D,
            _ => Grade::F,
        };
        Self { score, grade }
    }

    pub(super) fn after_losing(points: u32) -> Self {
        Self::new(100u32.saturating_sub(points))
    }

    /// Rounded down, so that only flawless tools make 100.
    pub(super) fn mean(scores: impl ExactSizeIterator<Item = Self>) -> Option<Self> {
        let count = scores.len() as u32;
        scores.map(|each| each.score).sum::<u32>().checked_div(count).map(Self::new)
    }
}
