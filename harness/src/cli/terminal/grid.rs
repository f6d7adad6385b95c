//! The grid of identities against tools.

pub fn render(_report: &gatevet_reports::Report) -> String {
    String::new()
}
