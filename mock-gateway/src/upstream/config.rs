//! The file that `--config` names.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::Path;

use serde::Deserialize;

use super::revision::Revision;
use crate::Error;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub revisions: Vec<Revision>,
    /// The transport whose URL is printed. Both are always served.
    pub transport: Transport,
    /// Whether `initialize` over Streamable HTTP opens a session.
    pub sessions: bool,
    /// Whether every reply over Streamable HTTP is an event stream.
    pub stream_replies: bool,
    /// A bearer token for every endpoint to ask for.
    pub token: Option<String>,
    pub page_size: NonZeroUsize,
    /// From `--extra-tools`.
    #[serde(skip)]
    pub extra_tools: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Transport {
    Http,
    Sse,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            revisions: Revision::ALL.to_vec(),
            transport: Transport::Http,
            sessions: true,
            stream_replies: false,
            token: None,
            page_size: const { NonZeroUsize::new(8).expect("8 is not 0") },
            extra_tools: 0,
        }
    }
}

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let wrong = |problem: &dyn Display| Error::Usage(format!("{}: {problem}", path.display()));
        let text = std::fs::read_to_string(path).map_err(Error::io(format!("read {}", path.display())))?;
        let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
        let config: Self = serde_saphyr::from_str_with_options(&text, options).map_err(|error| wrong(&error))?;
        if config.revisions.is_empty() {
            return Err(wrong(&"`revisions` is empty. Name at least one, or leave the key out."));
        }
        Ok(config)
    }

    /// Pages grow with the list, so that a gateway that reads only the first still has many tools.
    pub(super) fn with_extra_tools(self, extra_tools: usize) -> Self {
        let page_size = NonZeroUsize::new(extra_tools / 2).map_or(self.page_size, |half| half.max(self.page_size));
        Self { extra_tools, page_size, ..self }
    }

    pub(super) fn offered(&self, date: &str) -> Option<Revision> {
        Revision::parse(date).filter(|revision| self.revisions.contains(revision))
    }

    pub(super) fn has_modern(&self) -> bool {
        self.revisions.iter().any(|revision| revision.is_modern())
    }

    pub(super) fn newest_legacy(&self) -> Option<Revision> {
        self.revisions.iter().copied().filter(|revision| !revision.is_modern()).max()
    }
}
