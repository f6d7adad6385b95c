//! Loads the shipped rules and the user's, and chooses among them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use walkdir::WalkDir;

use super::{Profile, Rule, validate};
use crate::files::{self, FileError, suggest};
use crate::target::{Globs, Target};

pub const DEFAULT_PROFILES: [&str; 2] = ["protocol", "tools"];
const PROFILE_FILE: &str = "profile";

#[derive(Default)]
pub struct Catalog {
    pub profiles: IndexMap<String, Arc<Profile>>,
    /// The profiles of `--spec`, which are always on.
    own_profiles: BTreeSet<String>,
    own_rules: Vec<Arc<Rule>>,
    /// The variables that profiles add.
    variables: Vec<String>,
}

/// What a run works with.
#[derive(Clone, Default)]
pub struct Selection {
    pub rules: Vec<Arc<Rule>>,
    /// Scenarios that were not chosen. They run unreported, so that the chosen invariants have something to judge.
    pub traffic: Vec<Arc<Rule>>,
    pub profiles: Vec<Arc<Profile>>,
    pub idle_profiles: Vec<Arc<Profile>>,
}

#[derive(Debug, thiserror::Error)]
pub enum ChoiceError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("there is no profile `{name}`.{hint}")]
    NoProfile { name: String, hint: String },
    #[error("no rule matches `{glob}`.{hint}")]
    NoRule { glob: String, hint: String },
}

impl Catalog {
    /// `specs` are the user's own files and folders.
    pub fn load(specs: &[PathBuf]) -> Result<Self, FileError> {
        let mut catalog = Self::default();
        for (path, text) in gatevet_specs::files().filter(|(path, _)| is_profile(Path::new(path))) {
            catalog.add_profile(folder_name(Path::new(path)), &shipped(path), text)?;
        }
        let (profiles, rules): (Vec<_>, Vec<_>) = yaml_files(specs)?.into_iter().partition(|path| is_profile(path));
        for path in profiles {
            let name = folder_name(&path.canonicalize().unwrap_or_else(|_| path.clone()));
            catalog.add_profile(name.clone(), &path.display().to_string(), &files::read_text(&path)?)?;
            catalog.own_profiles.insert(name);
        }
        for path in rules {
            for rule in catalog.parse(&path.display().to_string(), &files::read_text(&path)?)? {
                catalog.add_own(rule)?;
            }
        }
        for profile in catalog.profiles.values() {
            for name in &profile.includes {
                catalog.profile(&name.value).map_err(|error| FileError::new(&profile.file, Some(name.line), error))?;
            }
        }
        Ok(catalog)
    }

    fn add_profile(&mut self, name: String, file: &str, text: &str) -> Result<(), FileError> {
        let parsed = files::parse_yaml(file, text)?.pop().ok_or_else(|| FileError::new(file, None, "is empty"))?;
        let profile = Profile { name: name.clone(), file: file.to_owned(), ..parsed };
        self.variables.extend(validate::profile(&profile)?);
        self.profiles.insert(name, Arc::new(profile));
        Ok(())
    }

    fn add_own(&mut self, rule: Rule) -> Result<(), FileError> {
        if let Some(first) = self.own_rules.iter().find(|known| known.id() == rule.id()) {
            let message = format!("the id `{}` is taken, by {}:{}", rule.id(), first.file, first.id.line);
            return Err(FileError::new(&rule.file, Some(rule.id.line), message));
        }
        let name = rule.profile().to_owned();
        if !self.profiles.contains_key(&name) {
            self.own_profiles.insert(name.clone());
            self.profiles.insert(name.clone(), Arc::new(Profile { name, ..Profile::default() }));
        }
        self.own_rules.push(Arc::new(rule));
        Ok(())
    }

    /// The rules of one file, validated.
    pub fn parse(&self, file: &str, text: &str) -> Result<Vec<Rule>, FileError> {
        let mut rules: Vec<Rule> = Vec::new();
        for mut rule in files::parse_yaml::<Rule>(file, text)? {
            rule.file = file.to_owned();
            if let Some(name) = rule.extends.clone() {
                let missing = || {
                    let hint = suggest(&name.value, rules.iter().map(Rule::id));
                    FileError::new(file, Some(name.line), format!("no earlier rule here is `{}`.{hint}", name.value))
                };
                rule.inherit(rules.iter().find(|earlier| earlier.id() == name.value).ok_or_else(missing)?);
            }
            validate::rule(&mut rule, &self.variables)?;
            rules.push(rule);
        }
        if rules.is_empty() { Err(FileError::new(file, None, "holds no rule")) } else { Ok(rules) }
    }

    pub fn profile(&self, name: &str) -> Result<&Arc<Profile>, ChoiceError> {
        self.profiles.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, it)| it).ok_or_else(|| {
            let known: Vec<_> = self.profiles.keys().map(String::as_str).collect();
            let hint = format!("{} There are: {}", suggest(name, &known), known.join(", "));
            ChoiceError::NoProfile { name: name.to_owned(), hint }
        })
    }

    /// The given profiles and then the target file's, each under its own spelling.
    pub fn named(&self, given: &[String], target: &Target) -> Result<Vec<String>, ChoiceError> {
        let file = target.file.clone().unwrap_or_default();
        let from_file = target.profiles.iter().map(|name| {
            self.profile(&name.value).map_err(|error| FileError::new(file.display(), Some(name.line), error).into())
        });
        given.iter().map(|name| self.profile(name)).chain(from_file).map(|found| Ok(found?.name.clone())).collect()
    }

    /// Every rule, by id.
    pub fn rules(&self) -> Result<Vec<Arc<Rule>>, FileError> {
        self.rules_of(|_| true)
    }

    /// The user's rules, and the shipped ones of some profiles. One of the user's replaces a shipped one of its id.
    fn rules_of(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Arc<Rule>>, FileError> {
        let mut rules = self.own_rules.clone();
        for (path, text) in gatevet_specs::files() {
            if !is_profile(Path::new(path)) && wanted(&folder_name(Path::new(path))) {
                let is_new = |rule: &Rule| !self.own_rules.iter().any(|own| own.id() == rule.id());
                rules.extend(self.parse(&shipped(path), text)?.into_iter().filter(is_new).map(Arc::new));
            }
        }
        rules.sort_by(|a, b| a.id().cmp(b.id()));
        Ok(rules)
    }

    /// The names of these profiles, of those that they include, of the default ones and of the user's.
    pub fn active<'a>(&self, named: impl IntoIterator<Item = &'a str>) -> Result<BTreeSet<String>, ChoiceError> {
        let always = DEFAULT_PROFILES.into_iter().chain(self.own_profiles.iter().map(String::as_str));
        let mut open: Vec<_> = always.filter_map(|name| self.profiles.get(name)).collect();
        for name in named {
            open.push(self.profile(name)?);
        }
        let mut active = BTreeSet::new();
        while let Some(profile) = open.pop() {
            if active.insert(profile.name.clone()) {
                open.extend(profile.includes.iter().filter_map(|name| self.profile(&name.value).ok()));
            }
        }
        Ok(active)
    }

    /// The rules of the active profiles that `only` names; with no globs, all of them.
    pub fn select(&self, active: &BTreeSet<String>, only: &Globs) -> Result<Selection, FileError> {
        let is_chosen = |rule: &Arc<Rule>| only.patterns().is_empty() || rule.is_named_by(only);
        let (rules, mut traffic): (Vec<_>, Vec<_>) =
            self.rules_of(|name| active.contains(name))?.into_iter().partition(is_chosen);
        let is_watched = rules.iter().any(|rule| rule.is_oracle());
        traffic.retain(|rule| is_watched && rule.is_scenario());
        let (profiles, idle_profiles) = self.profiles.values().cloned().partition(|it| active.contains(&it.name));
        Ok(Selection { rules, traffic, profiles, idle_profiles })
    }

    /// A filter that matches nothing is a mistake, and would pass for a clean run.
    pub fn ensure_matched(&self, only: &Globs, chosen: &[Arc<Rule>]) -> Result<(), ChoiceError> {
        for glob in only.each() {
            if !chosen.iter().any(|rule| rule.is_named_by(&glob)) {
                let (all, pattern) = (self.rules()?, glob.patterns().concat());
                let hint = match all.iter().find(|rule| rule.is_named_by(&glob)) {
                    Some(rule) => format!(" Its profile is off: add --profile {}", rule.profile()),
                    None => suggest(&pattern, all.iter().map(|rule| rule.id())),
                };
                return Err(ChoiceError::NoRule { glob: pattern, hint });
            }
        }
        Ok(())
    }
}

fn shipped(path: &str) -> String {
    format!("specs/profiles/{path}")
}

fn is_profile(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(PROFILE_FILE))
}

fn folder_name(path: &Path) -> String {
    path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
}

/// Each file once, though it be named twice.
fn yaml_files(specs: &[PathBuf]) -> Result<Vec<PathBuf>, FileError> {
    let is_yaml = |path: &Path| {
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"))
    };
    let mut found = IndexMap::new();
    for spec in specs {
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let mut is_empty = true;
        for entry in WalkDir::new(spec).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
            let unreadable = |error| format!("cannot be read: {}", crate::wire::describe(&error));
            let entry = entry.map_err(|error| FileError::new(spec.display(), None, unreadable(error)))?;
            if !entry.file_type().is_dir() && (entry.depth() == 0 || is_yaml(entry.path())) {
                let path = entry.into_path();
                found.entry(path.canonicalize().unwrap_or_else(|_| path.clone())).or_insert(path);
                is_empty = false;
            }
        }
        if is_empty {
            return Err(FileError::new(spec.display(), None, "holds no .yaml or .yml file"));
        }
    }
    Ok(found.into_values().collect())
}
