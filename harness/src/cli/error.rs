//! Why a command could not do its job.

use crate::client::ConnectError;
use crate::files::FileError;
use crate::rule::ChoiceError;
use crate::{init, run};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Wrong usage, or a wrong file: exit code 2.
    #[error("{0}")]
    Usage(String),
    /// The target cannot be tested: exit code 3.
    #[error("{0}")]
    Unreachable(String),
}

impl Error {
    pub fn usage(cause: impl ToString) -> Self {
        Self::Usage(cause.to_string())
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::Unreachable(_) => 3,
        }
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::usage(error)
    }
}

impl From<gatevet_mock::Error> for Error {
    fn from(error: gatevet_mock::Error) -> Self {
        Self::usage(error)
    }
}

impl From<ChoiceError> for Error {
    fn from(error: ChoiceError) -> Self {
        Self::usage(error)
    }
}

impl From<gatevet_reports::Error> for Error {
    fn from(error: gatevet_reports::Error) -> Self {
        Self::usage(error)
    }
}

impl From<ConnectError> for Error {
    fn from(error: ConnectError) -> Self {
        match error {
            ConnectError::Setup(why) => Self::Usage(why),
            other => Self::Unreachable(other.to_string()),
        }
    }
}

impl From<run::Error> for Error {
    fn from(error: run::Error) -> Self {
        match error {
            run::Error::Connect(error) => error.into(),
            run::Error::Usage(why) => Self::Usage(why),
            run::Error::Unfit(why) => Self::Unreachable(why),
        }
    }
}

impl From<init::Error> for Error {
    fn from(error: init::Error) -> Self {
        match error {
            init::Error::Connect(error) => error.into(),
            init::Error::File(error) => error.into(),
        }
    }
}
