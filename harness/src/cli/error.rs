//! Why a command could not do its job.

use crate::files::FileError;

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
