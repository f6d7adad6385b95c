//! Finds each place that a value can have, in each of its forms, and a valid value that has it.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use rand::SeedableRng;
use serde_json::Value;

use super::draw::{Draw, Style};
use super::schema::{Body, Form, Space, Term};
use super::{Generator, Rng, json};

const MAX_SITES: usize = 600;
const MAX_DEPTH: usize = 24;
/// The size of all the sites' values together.
const MAX_SIZE: usize = 400_000;
/// How often a recursive term is entered on one path.
const MAX_VISITS: usize = 2;
/// How often a list or object is entered on all paths together, unless it lies near the top. The ways through a
/// recursive union are too many to walk each.
const MAX_ENTRIES: usize = 2;
const NEAR_THE_TOP: usize = 4;

pub struct Site<'a> {
    pub pointer: String,
    /// The pointer, with `*` for any item of a list and any unlisted member.
    pub route: String,
    pub term: Term,
    pub form: &'a Form,
    /// The form's position among the term's.
    pub branch: usize,
    /// Whether the site lies inside an earlier one of the same term.
    pub is_recurrence: bool,
    pub whole: Value,
}

impl Site<'_> {
    pub fn value(&self) -> &Value {
        self.whole.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    pub fn with(&self, value: Value) -> Value {
        json::replaced(&self.whole, &self.pointer, value)
    }
}

/// A place inside a container.
pub struct Opening {
    pub key: String,
    pub is_listed: bool,
    pub term: Term,
    /// The container, with something in that place.
    pub container: Value,
}

/// The places inside a value of a form: each named member and each position, and one for all the others.
pub fn openings(space: &Space, form: &Form, value: &Value, depth: usize, rng: &mut Rng) -> Vec<Opening> {
    let mut draw = Draw::new(space, rng, Style::Typical).at_depth(depth);
    match (&form.body, value) {
        (Body::List(items), Value::Array(list)) => {
            let opening = |index: usize| {
                let list =
                    if index < list.len() { list.clone() } else { draw.list(items, items.count.nearest(index + 1))? };
                let (key, is_listed) = (index.to_string(), index < items.prefix.len());
                (index < list.len()).then(|| Opening { key, is_listed, term: items.at(index), container: list.into() })
            };
            (0..=items.prefix.len().min(json::copies(value))).filter_map(opening).collect()
        }
        (Body::Object(members), Value::Object(object)) => {
            let others = if draw.is_open(members) { members.patterned.len() + 1 } else { 0 };
            let mut keys: Vec<_> = members.named.keys().take(json::copies(value)).cloned().collect();
            keys.extend((0..others).filter_map(|number| draw.key(members, number)));
            let opening = |key: String| {
                let member = object.get(&key).cloned().or_else(|| draw.member(members, &key))?;
                let container = json::with_member(value, &key, Some(member));
                Some(Opening { is_listed: members.named.contains_key(&key), term: members.at(&key), key, container })
            };
            keys.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().filter_map(opening).collect()
        }
        _ => Vec::new(),
    }
}

struct Visit {
    pointer: String,
    route: String,
    trail: Rc<[Term]>,
    term: Term,
    whole: Value,
}

impl Generator {
    /// The shallowest first.
    pub(super) fn sites(&self, base: &Value) -> Vec<Site<'_>> {
        let (space, rng) = (&*self.space, &mut Rng::seed_from_u64(0));
        let whole = if self.is_valid(base) { base.clone() } else { self.minimal() };
        let root = Visit { pointer: String::new(), route: String::new(), trail: Rc::new([]), term: space.root, whole };
        let (mut queue, mut sites, mut size) = (VecDeque::from([root]), Vec::new(), 0);
        let mut entries = HashMap::new();
        while let Some(Visit { pointer, route, trail, term, whole }) = queue.pop_front() {
            let Some(present) = whole.pointer(&pointer) else { continue };
            let visits = trail.iter().filter(|earlier| **earlier == term).count();
            let trail: Rc<[Term]> = trail.iter().copied().chain([term]).collect();
            // The form that the base has goes first, so that what lies inside it is reached with the fewest changes.
            let mut forms: Vec<_> = space.meant(term).iter().enumerate().take(MAX_SITES).collect();
            forms.sort_by_cached_key(|(_, form)| !space.fits(form, present));
            for (branch, form) in forms {
                let placed = |style| {
                    let value = Draw::new(space, rng, style).at_depth(trail.len() - 1).adapted(form, present)?;
                    Some(json::replaced(&whole, &pointer, value)).filter(|whole| self.is_valid(whole))
                };
                let styles = [Style::Typical, Style::Random, Style::Random, Style::Random];
                let Some(whole) = styles.into_iter().find_map(placed) else { continue };
                let (pointer, route, is_recurrence) = (pointer.clone(), route.clone(), visits > 0);
                let site = Site { pointer, route, term, form, branch, is_recurrence, whole };
                let site_size = json::weight(&site.whole).size();
                size += site_size;
                let is_entered = trail.len() <= MAX_DEPTH && size < MAX_SIZE && sites.len() + queue.len() < MAX_SITES;
                let entered: &mut usize = entries.entry((term, branch)).or_default();
                *entered += 1;
                let is_entered = is_entered && (*entered <= MAX_ENTRIES || trail.len() <= NEAR_THE_TOP);
                let inside =
                    if is_entered { openings(space, form, site.value(), trail.len() - 1, rng) } else { Vec::new() };
                for Opening { key, is_listed, term, container } in inside {
                    let pointer = json::child(&site.pointer, &key);
                    let route = json::child(&site.route, if is_listed { &key } else { "*" });
                    let is_known = || queue.iter().any(|other| other.pointer == pointer && other.term == term);
                    if trail.iter().filter(|earlier| **earlier == term).count() < MAX_VISITS
                        && size < MAX_SIZE
                        && !is_known()
                    {
                        let whole = site.with(container);
                        size += site_size;
                        if self.is_valid(&whole) {
                            queue.push_back(Visit { pointer, route, trail: trail.clone(), term, whole });
                        }
                    }
                }
                sites.push(site);
                if sites.len() == MAX_SITES || size > 2 * MAX_SIZE {
                    return sites;
                }
            }
        }
        sites
    }
}

/// A place that a value has, with its term where the schema's forms account for the value.
pub struct Spot<'a> {
    pub pointer: String,
    pub value: &'a Value,
    pub term: Term,
    pub form: Option<&'a Form>,
}

/// Every place in a value, the shallowest first.
pub fn spots<'a>(space: &'a Space, value: &'a Value) -> Vec<Spot<'a>> {
    let spot = |pointer, term, value| Spot { pointer, value, term, form: nearest_form(space, term, value) };
    let mut spots = vec![spot(String::new(), space.root, value)];
    let mut next = 0;
    while let Some(Spot { pointer, value, form, .. }) = spots.get(next) {
        let inside = json::entries(value).into_iter().enumerate().map(|(index, (key, value))| {
            let term = match form.map(|form| &form.body) {
                Some(Body::List(items)) => items.at(index),
                Some(Body::Object(members)) => members.at(&key),
                _ => Term::ANYTHING,
            };
            spot(json::child(pointer, &key), term, value)
        });
        spots.extend(inside.collect::<Vec<_>>());
        next += 1;
    }
    spots
}

/// The form that a value has, or else one of its type: the value may be invalid on purpose.
fn nearest_form<'a>(space: &'a Space, term: Term, value: &Value) -> Option<&'a Form> {
    let is_alike = |form: &&Form| match &form.body {
        Body::Listed(_) => false,
        Body::Scalar { least, .. } => std::mem::discriminant(least) == std::mem::discriminant(value),
        Body::List(_) => value.is_array(),
        Body::Object(_) => value.is_object(),
    };
    match space.forms(term) {
        [form] => Some(form).filter(|form| is_alike(form) || space.fits(form, value)),
        forms => space.form_of(term, value).or_else(|| forms.iter().find(is_alike)),
    }
}
