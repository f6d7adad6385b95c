//! Makes a failing sequence smaller: fewer calls, then simpler arguments, until neither helps.

use std::time::{Duration, Instant};

use proptest::strategy::ValueTree;

use super::engine::Engine;
use super::sequence::{Step, without};
use super::sighting::Sighting;
use super::trial::Manner;
use crate::generate::Violation;

/// What one failure may cost.
const MOST_ATTEMPTS: u32 = 1000;
const MOST_SHORTCUTS: usize = 32;
const MOST_TIME: Duration = Duration::from_secs(30);

struct Shrinker<'e, 's> {
    engine: &'e mut Engine<'s>,
    best: Sighting,
    manner: Manner,
    attempts: u32,
    began: Instant,
}

impl Engine<'_> {
    pub async fn shrink(&mut self, best: Sighting, manner: Manner) -> Sighting {
        let mut shrinker = Shrinker { engine: self, best, manner, attempts: 0, began: Instant::now() };
        shrinker.drop_steps().await;
        while shrinker.simplify_steps().await && shrinker.drop_steps().await {}
        if shrinker.take_shortcut().await {
            shrinker.simplify_steps().await;
        }
        shrinker.best
    }
}

impl Shrinker<'_, '_> {
    fn is_spent(&self) -> bool {
        self.attempts >= MOST_ATTEMPTS || self.began.elapsed() > MOST_TIME || self.engine.session.is_stopped()
    }

    /// Says whether these steps fail too, and keeps them if so.
    async fn adopt(&mut self, steps: &[Step]) -> bool {
        self.attempts += 1;
        let again = self.engine.attempt(steps, &self.best.symptom, self.manner).await;
        again.map(|again| self.best = again).is_some()
    }

    /// Drops runs of steps, the long ones first. Says whether any went.
    async fn drop_steps(&mut self) -> bool {
        let before = self.best.steps.len();
        let mut length = before.div_ceil(2);
        while self.best.steps.len() > 1 {
            let (mut start, count) = (0, self.best.steps.len());
            while start < self.best.steps.len() && !self.is_spent() {
                let fewer = without(&self.best.steps, start..start + length);
                if fewer.is_empty() || !self.adopt(&fewer).await {
                    start += length;
                }
            }
            if length == 1 && self.best.steps.len() == count {
                break;
            }
            length = length.div_ceil(2);
        }
        self.best.steps.len() < before
    }

    /// Tries a bound in the last call in place of the calls in the middle: one large page for several small ones.
    async fn take_shortcut(&mut self) -> bool {
        let count = self.best.steps.len();
        let mut steps = if count > 2 { without(&self.best.steps, 1..count - 1) } else { return false };
        let last = steps[1].clone();
        let Some(subject) = self.engine.player.subjects.get(&last.call).filter(|_| last.breaks.is_none()) else {
            return false;
        };
        for edge in subject.generator.plain_edges(&last.args, MOST_SHORTCUTS) {
            steps[1] = last.with(edge.value);
            if !self.is_spent() && self.adopt(&steps).await {
                return true;
            }
        }
        false
    }

    /// Says whether any arguments changed.
    async fn simplify_steps(&mut self) -> bool {
        let before = self.best.steps.clone();
        for position in (0..before.len()).rev() {
            let Some(step) = self.best.steps.get(position).cloned() else { continue };
            let Some(subject) = self.engine.player.subjects.get(&step.call) else { continue };
            if let Some(breach) = &step.breaks {
                let violation = Violation {
                    value: step.args.clone(),
                    offending: step.args.pointer(&breach.pointer).cloned(),
                    pointer: breach.pointer.clone(),
                    keyword: breach.keyword.clone(),
                    schema: breach.schema.clone(),
                };
                let tree = subject.generator.shrink_violation(violation);
                self.descend(position, tree, |simpler| step.breaking(simpler, true)).await;
            } else {
                self.descend(position, subject.generator.shrink(step.args.clone()), |simpler| step.with(simpler)).await;
            }
        }
        self.best.steps != before
    }

    async fn descend<T: ValueTree>(&mut self, position: usize, mut tree: T, step_of: impl Fn(T::Value) -> Step) {
        let mut has_next = tree.simplify();
        while has_next && position < self.best.steps.len() && !self.is_spent() {
            let (mut simpler, present) = (step_of(tree.current()), &self.best.steps[position]);
            // What is filled in at each play stays so, and a change to its placeholder is none.
            simpler.fresh.clone_from(&present.fresh);
            simpler.fresh.retain(|place| simpler.args.pointer(place).is_some_and(|value| value.is_string()));
            for place in simpler.take.iter().map(|take| &take.into).chain(&simpler.fresh) {
                if let Some((new, old)) = simpler.args.pointer_mut(place).zip(present.args.pointer(place)) {
                    new.clone_from(old);
                }
            }
            let is_same = simpler.args == present.args;
            let mut steps = self.best.steps.clone();
            steps[position] = simpler;
            has_next = if is_same || self.adopt(&steps).await { tree.simplify() } else { tree.complicate() };
        }
    }
}
