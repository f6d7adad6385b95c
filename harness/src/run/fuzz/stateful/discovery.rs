//! Finds out which arguments take which handles. Names and shapes propose a link, and only the server confirms it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::family::{Family, User};
use super::slots::{Slot, Source, slots};
use crate::generate::EdgeKind;
use crate::run::fuzz::engine::Engine;
use crate::run::fuzz::handles::{Fit, Naming, handles, offered_by};
use crate::run::fuzz::play::Played;
use crate::run::fuzz::pointer;
use crate::run::fuzz::sequence::{Sequence, Step, Take, append};
use crate::run::fuzz::subject::Subject;

/// The longest chain of handles.
const ROUNDS: usize = 4;
/// For each argument, in each round.
const MOST_CANDIDATES: usize = 3;
const MOST_EDGES: usize = 300;
const MOST_LINKS: usize = 2;
/// Edges that a read is tried with, since a cursor may show only on a small page.
const MOST_VARIANTS: usize = 12;
const MOST_RECIPES_PER_TOOL: usize = 3;
const MOST_PAIRED: usize = 10;

/// Calls of which the last was accepted.
struct Recipe<'s> {
    subject: &'s Subject,
    steps: Sequence,
}

/// A slot and a source, by position.
type Binding = (usize, usize);

/// What is known of one tool.
struct Candidate<'s> {
    subject: &'s Subject,
    base: Value,
    slots: Vec<Slot>,
    /// The handles with which it was first accepted.
    working: Option<Vec<Binding>>,
    tried: HashSet<Vec<Binding>>,
    links: Vec<usize>,
    /// The places, with `*` for positions, at which it has offered something.
    offers: HashSet<String>,
}

struct Discovery<'e, 's> {
    engine: &'e mut Engine<'s>,
    recipes: Vec<Recipe<'s>>,
    sources: Vec<Source>,
    /// By the recipe that they build on.
    users: BTreeMap<usize, Vec<User<'s>>>,
    /// By an argument's place, the source that some tool has accepted there.
    confirmed: HashMap<String, usize>,
    /// The tools that are accepted with no handle.
    unlinked: Vec<User<'s>>,
}

pub async fn discover<'s>(engine: &mut Engine<'s>) -> Vec<Family<'s>> {
    let subjects = engine.player.subjects;
    let (recipes, sources, users, confirmed, unlinked) = Default::default();
    let mut discovery = Discovery { engine, recipes, sources, users, confirmed, unlinked };
    let mut candidates = Vec::new();
    // Writes go first, so that listings have something to show.
    for subject in subjects.values().rev() {
        candidates.push(discovery.try_alone(subject).await);
    }
    for _ in 0..ROUNDS {
        for candidate in &mut candidates {
            discovery.try_links(candidate).await;
        }
    }
    let mut families = discovery.families();
    for family in &mut families {
        try_pairs(engine, family).await;
    }
    families
}

impl<'s> Discovery<'_, 's> {
    async fn try_alone(&mut self, subject: &'s Subject) -> Candidate<'s> {
        let mut accepted = None;
        for seed in &subject.seeds {
            if accepted.is_none() {
                accepted = self.try_call(subject, Vec::new(), subject.step(seed.clone())).await;
            }
        }
        let call = accepted.as_ref().and_then(|played| played.steps.last().cloned());
        let base = call.as_ref().map_or(&subject.seeds[0], |call| &call.args).clone();
        let edges = subject.generator.plain_edges(&base, MOST_EDGES);
        let slots = slots(subject, &base, &edges);
        let (working, links) = (call.as_ref().map(|_| Vec::new()), vec![0; slots.len()]);
        let mut candidate = Candidate { subject, base, slots, working, links, tried: [].into(), offers: [].into() };
        accepted.into_iter().for_each(|played| self.harvest(&mut candidate, played));
        let Some(call) = call else { return candidate };
        let numbers = edges.into_iter().filter(|edge| {
            edge.kind == EdgeKind::Bound
                && !subject.writes
                && edge.value.pointer(&edge.pointer).is_some_and(Value::is_u64)
        });
        for edge in numbers.take(MOST_VARIANTS) {
            if let Some(played) = self.try_call(subject, Vec::new(), call.with(edge.value)).await {
                self.harvest(&mut candidate, played);
            }
        }
        self.unlinked.push(User { subject, lead_in: Vec::new(), call, shared: 0, is_varied: true, is_final: false });
        candidate
    }

    /// Gives the sequence if its last call is accepted. A write must be so each time, which may take new names.
    async fn try_call(&mut self, subject: &Subject, before: Sequence, call: Step) -> Option<Played> {
        let mut texts = pointer::places(&call.args, 1);
        texts.retain(|(place, value)| {
            subject.writes && value.is_string() && call.take.iter().all(|it| it.into != *place)
        });
        let can_vary = |place: &String| {
            let varied = Step { fresh: vec![place.clone()], ..subject.step(call.args.clone()) }.resolve(|_| None);
            varied.is_some_and(|args| subject.generator.is_valid(&args))
        };
        let all: Vec<_> = texts.into_iter().map(|(place, _)| place).filter(can_vary).collect();
        let names = all.iter().filter(|place| Naming::new(&subject.name, place).identifies()).cloned().collect();
        let mut choices = vec![names, all, Vec::new()];
        choices.dedup();
        let mut once = None;
        for fresh in choices {
            let steps = [&before[..], &[Step { fresh, ..call.clone() }]].concat();
            let Some(played) = self.engine.play(steps.clone()).await.filter(Played::is_accepted) else { continue };
            if !subject.writes || self.engine.play(steps).await.is_some_and(|again| again.is_accepted()) {
                return Some(played);
            }
            once = once.or(Some(played));
        }
        once
    }

    /// Keeps an accepted sequence as a recipe if it offers something that its tool has not offered before.
    fn harvest(&mut self, candidate: &mut Candidate<'s>, played: Played) {
        let subject = candidate.subject;
        let known = self.recipes.iter().filter(|recipe| recipe.subject.name == subject.name).count();
        let Some(offered) = played.last().filter(|_| known < MOST_RECIPES_PER_TOOL).map(|it| offered_by(it)) else {
            return;
        };
        let taken = |place: &str| {
            played
                .steps
                .iter()
                .rev()
                .take(1)
                .flat_map(|it| &it.take)
                .any(|it| place.strip_prefix("/args") == Some(&it.into))
        };
        let before = self.sources.len();
        for (place, value) in handles(&offered, subject.writes) {
            if !taken(&place) && candidate.offers.insert(pointer::any_position(&place)) {
                let naming = Naming::new(&subject.name, &place);
                self.sources.push(Source { recipe: self.recipes.len(), place, value: value.clone(), naming });
            }
        }
        if self.sources.len() > before {
            self.recipes.push(Recipe { subject, steps: played.steps });
        }
    }

    /// The likeliest sources for a slot.
    fn ranked(&self, candidate: &Candidate, slot: &Slot) -> Vec<(Fit, usize)> {
        let is_stuck = candidate.working.is_none();
        let ranks = self.sources.iter().enumerate().filter_map(|(index, source)| {
            let (fit, Recipe { subject: maker, steps }) = (slot.fit(source), &self.recipes[source.recipe]);
            let (is_own, is_sent) = (maker.name == candidate.subject.name, source.place.starts_with("/args"));
            let least = match () {
                () if is_sent && is_own => return None,
                () if is_sent => Fit::Name,
                () if is_stuck && slot.is_usual => Fit::Type,
                () if is_own || slot.naming.identifies() => Fit::Handle,
                () => Fit::Shape,
            };
            (fit >= least).then_some((Reverse((fit, maker.writes, !is_sent)), steps.len(), index))
        });
        let mut ranks: Vec<_> = ranks.collect();
        ranks.sort();
        let ranked = ranks.into_iter().map(|(Reverse((fit, ..)), _, index)| (fit, index));
        ranked
            .filter(|(_, index)| slot.admits(candidate.subject, &self.sources[*index]))
            .take(MOST_CANDIDATES)
            .collect()
    }

    async fn try_links(&mut self, candidate: &mut Candidate<'s>) {
        let ranked: Vec<_> = candidate.slots.iter().map(|slot| self.ranked(candidate, slot)).collect();
        // A tool may need several handles before it accepts any. The last resort is what its neighbours took.
        for (least, imitates) in [(Fit::Thing, false), (Fit::Name, false), (Fit::Handle, false), (Fit::Name, true)] {
            let best = |(index, slot): (usize, &Slot)| {
                let confirmed = self.confirmed.get(&slot.place).copied().filter(|_| imitates);
                let likeliest = ranked[index].first().filter(|(fit, _)| *fit >= least).map(|(_, source)| *source);
                Some((index, confirmed.or(likeliest)?))
            };
            let usual = candidate.slots.iter().enumerate().filter(|(_, slot)| slot.is_usual);
            let bindings: Vec<_> = usual.filter_map(best).collect();
            if candidate.working.is_none() && bindings.len() > 1 {
                self.try_link(candidate, bindings, true).await;
            }
        }
        for (slot, sources) in ranked.into_iter().enumerate() {
            for (fit, source) in sources {
                if candidate.links[slot] < MOST_LINKS {
                    let others = candidate.working.iter().flatten().filter(|(other, _)| *other != slot).copied();
                    let is_plain =
                        candidate.working.is_none() || fit >= Fit::Name && candidate.slots[slot].naming.identifies();
                    self.try_link(candidate, [(slot, source)].into_iter().chain(others).collect(), is_plain).await;
                }
            }
        }
    }

    /// Unless a link `is_plain` to see, it counts only where a made-up value is refused in its first place.
    async fn try_link(&mut self, candidate: &mut Candidate<'s>, bindings: Vec<Binding>, is_plain: bool) {
        let (subject, first) = (candidate.subject, bindings[0].0);
        if !candidate.tried.insert(bindings.clone()) {
            return;
        }
        let (before, call, recipe) = self.compose(candidate, &bindings);
        let Some(played) = self.try_call(subject, before, call).await else { return };
        let Some((call, before)) = played.steps.split_last() else { return };
        if !is_plain {
            let mut made_up = call.clone();
            made_up.take.retain(|take| take.into != candidate.slots[first].place);
            if self.engine.play([before, &[made_up]].concat()).await.is_none_or(|played| played.is_accepted()) {
                candidate.links[first] = MOST_LINKS;
                return;
            }
        }
        let (shared, is_varied) = (self.recipes[recipe].steps.len(), candidate.links[first] == 0);
        let (lead_in, call) = (before[shared..].to_vec(), call.clone());
        self.users.entry(recipe).or_default().push(User { subject, lead_in, call, shared, is_varied, is_final: false });
        let settled = if candidate.working.is_none() { &bindings[..] } else { &bindings[..1] };
        for (slot, source) in settled {
            candidate.links[*slot] += 1;
            self.confirmed.entry(candidate.slots[*slot].place.clone()).or_insert(*source);
        }
        candidate.working.get_or_insert(bindings);
        self.harvest(candidate, played);
    }

    /// The steps that make the handles, the call that takes them, and the recipe with which the steps begin.
    fn compose(&self, candidate: &Candidate, bindings: &[Binding]) -> (Sequence, Step, usize) {
        let first = &candidate.slots[bindings[0].0];
        let mut call = candidate.subject.step(if first.is_usual { &candidate.base } else { &first.args }.clone());
        let mut bound: Vec<_> =
            bindings.iter().map(|(slot, source)| (&candidate.slots[*slot], &self.sources[*source])).collect();
        // A longer recipe may hold a shorter one, whose thing is then the one that it belongs to.
        bound.sort_by_key(|(_, source)| Reverse(self.recipes[source.recipe].steps.len()));
        let mut before = Sequence::new();
        for (slot, source) in bound.iter().filter(|(slot, _)| call.args.pointer(&slot.place).is_some()) {
            let steps = &self.recipes[source.recipe].steps;
            let is_another = |take: &Take| take.from == source.place && take.step + 1 == steps.len();
            let is_held = before.starts_with(steps) && !call.take.iter().any(is_another);
            if !is_held {
                append(&mut before, steps, 0, 0);
            }
            let step = if is_held { steps.len() } else { before.len() } - 1;
            call.take.push(Take { into: slot.place.clone(), step, from: source.place.clone() });
        }
        let opening = bound.iter().find(|(slot, _)| call.args.pointer(&slot.place).is_some()).unwrap_or(&bound[0]);
        (before, call, opening.1.recipe)
    }

    /// A family also has the users of what its prefix makes on the way.
    fn families(self) -> Vec<Family<'s>> {
        let family = |own: &usize| {
            let Recipe { subject, steps } = &self.recipes[*own];
            let mut kin: Vec<_> =
                self.users.iter().filter(|(it, _)| steps.starts_with(&self.recipes[**it].steps)).collect();
            kin.sort_by_key(|(recipe, _)| *recipe != own);
            let users = kin.into_iter().flat_map(|(recipe, users)| {
                users.iter().map(move |user| User { is_varied: user.is_varied && recipe == own, ..user.clone() })
            });
            Family { prefix: steps.clone(), maker: Some(*subject), users: users.collect() }
        };
        let mut families: Vec<_> = self.users.keys().map(family).collect();
        families.push(Family { prefix: Vec::new(), maker: None, users: self.unlinked });
        families
    }
}

/// Calls each user after each write, and notes the writes after which others are refused.
async fn try_pairs(engine: &mut Engine<'_>, family: &mut Family<'_>) {
    let count = family.users.len().min(MOST_PAIRED);
    for first in 0..count {
        for second in (0..count).filter(|_| family.users[first].subject.writes).collect::<Vec<_>>() {
            let played = engine.play(family.sequence([first, second].map(|at| &family.users[at]))).await;
            family.users[first].is_final |= first != second && played.is_some_and(|played| !played.is_accepted());
        }
    }
}
