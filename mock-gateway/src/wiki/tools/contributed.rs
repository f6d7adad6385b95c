//! What the tools of extensions do.

use super::arguments::Arguments;
use super::saving::Write;
use super::{Answer, Refusal, Request, markup};
use crate::sdk::{Call, CallToolResult};
use crate::wiki::farm::Extension;
use crate::wiki::faults::Mistake;
use crate::wiki::visitor::Right;

pub(super) fn count(request: &Request, arguments: &Arguments) -> Answer {
    let page = request.page(arguments, "reference", Right::View)?;
    Ok(format!("{page} has {} word(s).", markup::words(&request.existing(&page, "")?.document.content).count()))
}

pub(super) fn stamp(request: &mut Request, arguments: &Arguments) -> Answer {
    request.save(arguments, Write::Edit, |document, request, page| {
        request.existing(page, "")?;
        document.content += &format!("\nReviewed by {}.", request.author());
        Ok(())
    })
}

pub(super) fn dispatch(request: &mut Request, arguments: &Arguments) -> Answer<CallToolResult> {
    let call = Call { name: arguments.string("tool").into(), arguments: arguments.typed("arguments") };
    let mut tools =
        if request.mistakes.makes(Mistake::DispatcherUnchecked) { request.installed() } else { request.served() };
    tools.retain(|tool| !matches!(tool.extension, Some(Extension::Dispatch)));
    request
        .call(&tools, &call)
        .ok_or_else(|| Refusal(format!("No such tool: \"{}\". Call man for the names.", call.name)))
}
