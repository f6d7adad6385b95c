//! The first phase: each edge of a schema alone, then pairs and relations of them, then each constraint broken.

use serde_json::Value;

use super::Mode;
use super::engine::Engine;
use super::random::Corpus;
use super::relations::{related, spread};
use super::subject::{Subject, excuse};
use crate::client::Outcome;
use crate::generate::{Edge, EdgeKind, Violation};
use crate::run::examples::none_accepted;

/// What `check` sends to a tool beside its seeds.
const SAMPLED_VALID: usize = 10;
const SAMPLED_EDGES: usize = 100;
const SAMPLED_INVALID: usize = 32;
const MOST_ROWS: usize = 400;
/// Rows of pairs in which relations are tried.
const SURROUNDINGS: usize = 40;

/// Gives the arguments that the tool accepted.
pub async fn run(engine: &mut Engine<'_>, subject: &Subject, mode: Mode) -> Corpus {
    let mut corpus = Corpus::default();
    if mode != Mode::Invalid {
        try_seeds(engine, subject, &mut corpus).await;
        let had_base = corpus.base().is_some();
        let mut edges = survey(engine, subject, &mut corpus).await;
        if !had_base && corpus.base().is_some() {
            edges = survey(engine, subject, &mut corpus).await;
        }
        combine(engine, subject, edges, &mut corpus).await;
        corpus.refuses_all = corpus.base().is_none();
    }
    if mode != Mode::Valid {
        let violations = violations(subject, &corpus, usize::MAX);
        send_invalid(engine, subject, violations, &corpus).await;
    }
    conclude(engine, subject, &corpus);
    corpus
}

/// The few calls of `check`. Edges are packed together, so that these few reach most.
pub async fn sample(engine: &mut Engine<'_>, subject: &Subject) {
    let mut corpus = Corpus::default();
    try_seeds(engine, subject, &mut corpus).await;
    if engine.is_closed(&subject.name) {
        return;
    }
    let base = base(subject, &corpus).clone();
    let edges = subject.generator.plain_edges(&base, SAMPLED_EDGES);
    let rows = subject.generator.pairs(&base, &edges).take(SAMPLED_VALID);
    send_valid(engine, subject, rows, &mut corpus).await;
    corpus.refuses_all = corpus.base().is_none();
    send_invalid(engine, subject, violations(subject, &corpus, SAMPLED_INVALID), &corpus).await;
    conclude(engine, subject, &corpus);
}

fn base<'v>(subject: &'v Subject, corpus: &'v Corpus) -> &'v Value {
    corpus.base().unwrap_or(&subject.seeds[0])
}

fn conclude(engine: &Engine, subject: &Subject, corpus: &Corpus) {
    if corpus.refuses_all && !engine.is_closed(&subject.name) {
        excuse(engine.session, &subject.name, &none_accepted());
    }
}

async fn try_seeds(engine: &mut Engine<'_>, subject: &Subject, corpus: &mut Corpus) {
    send_valid(engine, subject, subject.seeds.iter().cloned(), corpus).await;
}

async fn send_valid(engine: &mut Engine<'_>, subject: &Subject, all: impl Iterator<Item = Value>, corpus: &mut Corpus) {
    engine.send(subject, all.map(|args| subject.step(args)), |_, exchange| corpus.learn(exchange)).await;
}

/// Sends each edge alone. Gives those that the tool accepted or refused, since one that breaks it would hide others.
async fn survey(engine: &mut Engine<'_>, subject: &Subject, corpus: &mut Corpus) -> Vec<(Edge, Outcome)> {
    let edges = subject.generator.edges(base(subject, corpus));
    let mut outcomes = vec![Outcome::Broken; edges.len()];
    let steps = edges.iter().map(|edge| subject.step(edge.value.clone()));
    engine
        .send(subject, steps, |index, exchange| {
            outcomes[index] = exchange.outcome;
            corpus.learn(exchange);
        })
        .await;
    edges.into_iter().zip(outcomes).filter(|(_, outcome)| matches!(outcome, Outcome::Ok | Outcome::Refused)).collect()
}

async fn combine(engine: &mut Engine<'_>, subject: &Subject, edges: Vec<(Edge, Outcome)>, corpus: &mut Corpus) {
    if engine.is_closed(&subject.name) {
        return;
    }
    let (generator, base) = (&subject.generator, base(subject, corpus).clone());
    let is_plain = |edge: &Edge| edge.kind != EdgeKind::Awkward;
    // An edge that is refused alone may pass, or break something, in the right company. It would hide the rest of its
    // row, so it gets rows of its own.
    let has_refused = edges.iter().any(|(edge, outcome)| is_plain(edge) && *outcome == Outcome::Refused);
    let plain: Vec<_> = edges.iter().map(|(edge, _)| edge).filter(|it| has_refused && is_plain(it)).cloned().collect();
    let accepted: Vec<_> = edges.into_iter().filter(|(_, outcome)| *outcome == Outcome::Ok).map(|it| it.0).collect();
    let mut rows =
        generator.pairs(&base, &accepted).take(MOST_ROWS).chain(generator.pairs(&base, &plain).take(MOST_ROWS));
    let first: Vec<_> = rows.by_ref().take(SURROUNDINGS).collect();
    let choices = accepted.iter().filter(|edge| edge.kind == EdgeKind::Choice).map(|edge| &edge.value);
    let surroundings = [&base].into_iter().chain(choices.take(SURROUNDINGS / 4)).chain(&first);
    let mut related = related(generator, surroundings);
    related.extend(accepted.iter().filter_map(|edge| spread(generator, edge)).take(SURROUNDINGS));
    send_valid(engine, subject, first.into_iter().chain(rows).chain(related), corpus).await;
}

fn violations(subject: &Subject, corpus: &Corpus, most: usize) -> impl Iterator<Item = Violation> + use<> {
    let (generator, base) = (&subject.generator, base(subject, corpus));
    generator
        .violations(base)
        .into_iter()
        .take(most)
        .chain(generator.format_violations(base).into_iter().take(most / 8))
}

async fn send_invalid(
    engine: &mut Engine<'_>,
    subject: &Subject,
    all: impl Iterator<Item = Violation>,
    corpus: &Corpus,
) {
    let call = subject.step(Value::Null);
    engine.send(subject, all.map(|violation| call.breaking(violation, corpus.refuses_all)), |_, _| ()).await;
}
