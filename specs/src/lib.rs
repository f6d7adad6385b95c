//! The rules that gatevet ships: one folder of YAML per profile.

use include_dir::{Dir, include_dir};

static PROFILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/profiles");

/// Every file as its path (`profile/name.yaml`) and its text.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    PROFILES.dirs().flat_map(Dir::files).filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)))
}
