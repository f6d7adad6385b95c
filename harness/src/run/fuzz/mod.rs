//! The planners that make up their own calls: `fuzz`, the few boundary calls of `check`, and `replay`.
//!
//! The phases ([`systematic`], [`random`], [`stateful`]) plan calls, and the [`engine`] sends them and has them judged.
//! A failure goes through [`loss`] if a reply is missing, then [`trial`] and [`shrink`], and ends as a [`case`].

mod case;
mod coverage;
mod engine;
mod handles;
mod history;
mod loss;
mod play;
mod pointer;
mod random;
mod relations;
mod replay;
mod sequence;
mod shrink;
mod sighting;
mod stateful;
mod subject;
mod systematic;
mod trial;
mod window;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use case::Case;
use engine::{Depth, Engine, Seen};
use random::Stream;
pub use replay::replay;
use stateful::Walks;
use subject::Subject;

use super::Event;
use super::session::Session;
use crate::generate::rng;
use crate::rule::{Rule, Validity};

/// With a duration, the tools take turns of this many random calls at most, and in the first round at least.
const LONGEST_TURN: u64 = 2000;
const SHORTEST_TURN: u64 = 10;

#[derive(Clone, Debug)]
pub struct Fuzz {
    pub budget: Budget,
    pub mode: Mode,
    /// Where failures are saved as cases.
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
pub enum Budget {
    /// For each tool.
    Cases(u64),
    Duration(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    Valid,
    Invalid,
    All,
}

impl Mode {
    /// False for an invariant about the kind of input that is not sent.
    pub fn exercises(self, rule: &Rule) -> bool {
        let input = rule.on.as_ref().and_then(|on| on.input);
        !matches!((self, input), (Self::Valid, Some(Validity::Invalid)) | (Self::Invalid, Some(Validity::Valid)))
    }
}

pub async fn run(session: &Session<'_>, options: &Fuzz) {
    let began = Instant::now();
    let has_stateful = options.mode != Mode::Invalid && session.run.takes(&["stateful"]);
    let is_own = |tool: &str| session.run.takes(&["fuzz", tool]);
    let subjects = subject::gather(session, |tool| has_stateful || is_own(tool));
    let own: Vec<_> = subjects.values().filter(|subject| is_own(&subject.name)).collect();
    let mut engine = Engine::new(session, &subjects, Depth::Thorough);
    let work = async {
        match options.budget {
            Budget::Cases(cases) => for_cases(&mut engine, &own, has_stateful, options.mode, cases).await,
            Budget::Duration(span) => for_duration(&mut engine, &own, has_stateful, options.mode, began, span).await,
        }
        engine.ensure_survived().await;
    };
    session.run.interrupt.run_until_cancelled(work).await;
    engine.finish(options.folder.as_deref());
    if subjects.values().any(|subject| subject.writes) {
        session.reset().await;
    }
}

async fn for_cases(engine: &mut Engine<'_>, own: &[&Subject], has_stateful: bool, mode: Mode, cases: u64) {
    let session = engine.session;
    session.emit(Event::Planned(own.len() as u64 + u64::from(has_stateful)));
    for subject in own {
        let mut stream = open(engine, subject, mode).await;
        let left = cases.saturating_sub(engine.calls_to(subject)).max(cases.div_ceil(2));
        stream.run(engine, mode, 0..left).await;
        session.emit(Event::Finished(1));
    }
    if has_stateful {
        engine.seen = Seen::default();
        let families = stateful::discover(engine).await;
        let mut walks = Walks::new(&families, mode, rng(session.run.seed, &["stateful"]));
        walks.run_planned(engine).await;
        let calls = cases.div_ceil(2).saturating_mul(walks.linked_tools());
        walks.run(engine, |made| made < calls).await;
        session.emit(Event::Finished(1));
    }
}

async fn for_duration(
    engine: &mut Engine<'_>,
    own: &[&Subject],
    has_stateful: bool,
    mode: Mode,
    began: Instant,
    span: Duration,
) {
    let session = engine.session;
    session.emit(Event::Planned(span.as_secs()));
    let mut shown = 0;
    let mut show_progress = || {
        let seconds = began.elapsed().min(span).as_secs();
        session.emit(Event::Finished(seconds - std::mem::replace(&mut shown, seconds)));
    };
    let mut streams = Vec::new();
    for subject in own {
        streams.push(open(engine, subject, mode).await);
        show_progress();
    }
    let families = if has_stateful { stateful::discover(engine).await } else { Vec::new() };
    let mut walks = Walks::new(&families, mode, rng(session.run.seed, &["stateful"]));
    for round in 0.. {
        let (least, before) = (if round == 0 { SHORTEST_TURN } else { 0 }, session.client.tool_calls());
        // A third of the time is the stateful phase's.
        let slice = span.saturating_sub(began.elapsed()) / 3;
        for stream in &mut streams {
            let (turn, share) = (Instant::now(), slice * 2 / own.len() as u32);
            stream
                .run(engine, mode, (0..LONGEST_TURN).take_while(|made| *made < least || turn.elapsed() < share))
                .await;
        }
        let (turn, most) = (Instant::now(), (LONGEST_TURN / 2 * walks.linked_tools()).max(LONGEST_TURN / 10));
        walks.run(engine, |made| made < least || made < most && turn.elapsed() < slice).await;
        show_progress();
        if began.elapsed() >= span || session.is_stopped() || session.client.tool_calls() == before {
            break;
        }
    }
}

/// Runs a tool's systematic phase, and gives the random one that follows from it.
async fn open<'s>(engine: &mut Engine<'_>, subject: &'s Subject, mode: Mode) -> Stream<'s> {
    let corpus = systematic::run(engine, subject, mode).await;
    Stream { subject, corpus, rng: rng(engine.session.run.seed, &["fuzz", &subject.name]) }
}

/// The small, fixed budget of `check`.
pub async fn sample(session: &Session<'_>) {
    if session.is_stopped() || !session.run.selection.rules.iter().any(|rule| rule.is_oracle()) {
        return;
    }
    let subjects = subject::gather(session, |tool| session.run.takes(&["fuzz", tool]));
    let mut engine = Engine::new(session, &subjects, Depth::Quick);
    session.emit(Event::Planned(subjects.len() as u64));
    let work = async {
        for subject in subjects.values() {
            systematic::sample(&mut engine, subject).await;
            session.emit(Event::Finished(1));
        }
        engine.ensure_survived().await;
    };
    session.run.interrupt.run_until_cancelled(work).await;
    engine.finish(None);
    if subjects.values().any(|subject| subject.writes) {
        session.reset().await;
    }
}
