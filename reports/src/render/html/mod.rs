//! One self-contained page. It is whole without its script, which only filters. The markup is in `templates/`.

mod coverage;
mod matrix;
mod policy;

use askama::Template;

use self::coverage::Coverage;
use self::matrix::Matrix;
use self::policy::Policy;
use super::SideBySide;
use super::mark::{Mark, Tally};
use super::outline::{Outline, Profile, Rule};
use crate::Report;
use crate::words::{counted, printable_lines};

/// The rest of a rule's findings are folded away, so that they do not push the other rules out of sight.
const FINDINGS_IN_VIEW: usize = 5;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct ReportPage<'a> {
    report: &'a Report,
    outline: &'a Outline<'a>,
    tally: Tally,
    profiles: Vec<Profile<'a>>,
    troubled: Vec<&'a Rule<'a>>,
    matrices: Vec<Matrix<'a>>,
    policy: Option<Policy>,
    coverage: Option<Coverage<'a>>,
}

#[derive(Template)]
#[template(path = "side_by_side.html", whitespace = "minimize")]
struct SideBySidePage<'a> {
    table: &'a SideBySide,
}

pub(super) fn render(report: &Report) -> askama::Result<String> {
    let outline = &Outline::new(report);
    let page = ReportPage {
        report,
        outline,
        tally: outline.tally(),
        profiles: outline.profiles(),
        troubled: outline.troubled(),
        matrices: Matrix::per_server(outline),
        policy: Policy::new(&report.grid()),
        coverage: Coverage::new(&report.coverage),
    };
    page.render().map(tidied)
}

pub(super) fn render_side_by_side(table: &SideBySide) -> askama::Result<String> {
    SideBySidePage { table }.render().map(tidied)
}

/// Spells out control characters in the whole page at once, so that no template has to.
fn tidied(page: String) -> String {
    printable_lines(&page) + "\n"
}
