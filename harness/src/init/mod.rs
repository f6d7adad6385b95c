//! Drafts a target file from what a server lists. It calls no tool, and permits nothing that was not permitted already.

mod guess;
mod page;
mod settings;

use std::collections::BTreeSet;
use std::sync::Arc;

use gatevet_reports::counted;
use indexmap::IndexMap;
use serde_json::{Value, json};

use self::page::{Page, flow};
use self::settings::Settings;
use crate::client::{Client, ConnectError, Effect};
use crate::files::FileError;
use crate::generate::Generator;
use crate::rule::{Needs, Profile, Selection};
use crate::target::Target;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error(transparent)]
    File(#[from] FileError),
}

pub struct Draft {
    pub text: String,
    /// What the user must know before running it.
    pub remarks: Vec<String>,
}

pub async fn draft(target: &Target, profiles: &[String], selection: &Selection) -> Result<Draft, Error> {
    let mut settings = Settings::of(target)?;
    let mut client = Client::connect(target).await?;
    let lists = client.list_for_everyone().await;
    client.close().await;
    // Only rules that compare the identities' lists have a use for today's.
    if selection.rules.iter().any(|rule| rule.reads("all_tools") && rule.reads("identities")) {
        settings.expect_tools(&lists?);
    }
    let mut page = Page::new(Arc::clone(client.secrets()));
    page.comment("A gatevet target file. Run `gatevet check` or `gatevet fuzz` beside it.");
    page.line("format: 1");
    for key in ["url", "command", "start", "env", "headers", "ca_cert", "client_cert", "protocol", "timeout", "rate"] {
        page.setting(key, settings.take(key));
    }
    let mut remarks = std::mem::take(&mut settings.remarks);
    let is_listed = |name: &str| client.tool(name).is_some();
    page.paragraph("Profiles beside `protocol` and `tools`. `gatevet rules` lists them.");
    page.line(format!("profiles: {}", flow(&json!(profiles))));
    settings.take("profiles");
    for profile in selection.idle_profiles.iter().filter(|profile| profile.resembles(is_listed)) {
        page.comment(format!("These tools look like the `{}` profile.", profile.name));
    }
    page.paragraph("Callers. The first is the default. A secret is text, or {env: NAME}.");
    page.setting_or("identities", settings.take("identities"), ["operator: {bearer: {env: GATEWAY_TOKEN}}".into()]);
    let needed = |part: fn(&Needs) -> &Vec<String>| -> BTreeSet<_> {
        selection.rules.iter().flat_map(|it| part(&it.needs)).collect()
    };
    for name in needed(|needs| &needs.identities).into_iter().filter(|name| client.identity(name).is_none()) {
        page.comment(format!("Some rules need an identity called {name}."));
    }
    if !needed(|needs| &needs.fixtures).is_empty() {
        page.paragraph("What the rules need to know of this gateway. `gatevet rules ID` shows which needs what.");
        let wanted = needed(|needs| &needs.fixtures).into_iter().map(|name| format!("{name}: ..."));
        page.setting_or("fixtures", settings.take("fixtures"), wanted);
    }
    if !settings.has("bindings") {
        remarks.extend(bindings(&mut page, &client, &selection.profiles.iter().map(|it| &**it).collect::<Vec<_>>()));
    }
    client.guard.adopt(selection.profiles.iter().map(|profile| profile.effects()).collect());
    permissions(&mut page, &client, &mut settings);
    examples(&mut page, &client, &mut settings);
    for (key, value) in settings.rest() {
        page.line("");
        page.setting(&key, Some(value));
    }
    Ok(Draft { text: page.text, remarks })
}

fn names(client: &Client) -> impl Iterator<Item = &str> {
    client.tools.iter().filter_map(|tool| tool["name"].as_str())
}

fn permissions(page: &mut Page, client: &Client, settings: &mut Settings) {
    let guard = &client.guard;
    let (reads, others): (Vec<_>, Vec<_>) = names(client).partition(|name| guard.effect(name) == Effect::Read);
    let (changing, unknown): (Vec<_>, Vec<_>) = others.into_iter().partition(|name| guard.changes(name));
    page.paragraph("gatevet calls only tools that are known to change nothing.");
    for (label, tools) in [("It calls", &reads), ("It leaves alone", &changing)] {
        if !tools.is_empty() {
            page.comment(format!("{label}: {}", tools.join(", ")));
        }
    }
    if !unknown.is_empty() || settings.has("reads") {
        page.comment("Of the rest it cannot tell. List those that change nothing.");
        page.setting_or(
            "reads",
            settings.take("reads"),
            unknown.iter().map(|name| format!("- {}", flow(&json!(name)))),
        );
    }
    page.paragraph("For a gateway that holds nothing of value.");
    let permits = [
        "writes: true      # rules may write, on scratch fixtures and with the examples",
        "tools: ['*']      # these tools may get generated arguments",
        "disruption: true  # failed logins, restarts and changes of configuration",
    ];
    page.setting_or("allow", settings.take("allow"), permits.map(String::from));
}

fn examples(page: &mut Page, client: &Client, settings: &mut Settings) {
    let outline = |tool: &Value| {
        let least = Generator::for_arguments(&tool["inputSchema"]).ok()?.minimal();
        (least != json!({})).then(|| format!("{}: {}", flow(&tool["name"]), flow(&least)))
    };
    let outlines: Vec<_> = client.tools.iter().filter_map(outline).collect();
    if !outlines.is_empty() {
        page.paragraph("A call that each tool accepts, with real names and ids. Rules and the fuzzer start from it.");
        page.setting_or("examples", settings.take("examples"), outlines);
    }
}

/// Gives remarks on what was guessed.
fn bindings(page: &mut Page, client: &Client, profiles: &[&Profile]) -> Vec<String> {
    let profiles = || profiles.iter().filter(|profile| !profile.prefixed);
    let wanted: IndexMap<_, _> =
        profiles().flat_map(|profile| &profile.tools).map(|(name, it)| (&**name, it)).collect();
    let counts_as_read = |logical: &str| profiles().any(|it| it.reads.matches(logical) && !it.writes.matches(logical));
    let may_bind = |logical: &str, name: &str| match counts_as_read(logical) {
        true => !client.guard.changes(name),
        false => client.guard.effect(name) != Effect::Read || !profiles().any(|it| it.writes.matches(logical)),
    };
    let meaning = |name: &str| profiles().find_map(|it| it.arguments.get(name)).map_or("", String::as_str);
    let found = guess::tools(&wanted, &client.tools, meaning, may_bind);
    let (mut lines, mut guessed, mut missing) = (Vec::new(), 0, Vec::new());
    for (logical, described) in &wanted {
        let Some((tool, name)) = found.get(logical).and_then(|tool| Some((tool, tool["name"].as_str()?))) else {
            missing.push(*logical);
            continue;
        };
        let arguments = guess::arguments(&described.arguments, meaning, &tool["inputSchema"]);
        if name == *logical && arguments.is_empty() {
            continue;
        }
        // The profile would vouch for the tool, so a wrong guess would let a write through the guard.
        let is_safe = name == *logical || !counts_as_read(logical) || client.guard.effect(name) == Effect::Read;
        let (off, caveat) = if is_safe { ("", "") } else { ("# ", "; switch it on once you know that it only reads") };
        lines.push(format!("  {off}{logical}:"));
        lines.extend((name != *logical).then(|| format!("  {off}  tool: {}  # guess{caveat}", flow(&json!(name)))));
        lines.extend((!arguments.is_empty()).then(|| format!("  {off}  arguments:")));
        lines.extend(arguments.iter().map(|(from, to)| format!("  {off}    {from}: {}  # guess", flow(&json!(to)))));
        guessed += 1;
    }
    if lines.is_empty() && missing.is_empty() {
        return Vec::new();
    }
    page.paragraph(
        "From the names that rules use to this gateway's. Results are not guessed: add `root` and `result`.",
    );
    page.line("bindings:");
    lines.into_iter().for_each(|line| page.line(line));
    missing.iter().for_each(|logical| page.line(format!("  # {logical}: {{tool: ...}}  # {}", wanted[logical].about)));
    let remarks = [
        (guessed > 0)
            .then(|| format!("There are guesses for {}: check each line that says so.", counted(guessed, "tool"))),
        (!missing.is_empty()).then(|| format!("No tool looks like {}.", missing.join(", "))),
    ];
    remarks.into_iter().flatten().collect()
}
