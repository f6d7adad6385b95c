//! Files attached to pages.

use base64::prelude::*;
use rmcp::model::ContentBlock;

use super::access::escaped;
use super::arguments::Arguments;
use super::saving::Write;
use super::{Answer, BUDGET, Refusal, Request, refuse};
use crate::sdk::{self, CallToolResult};
use crate::wiki::pages::Reference;
use crate::wiki::visitor::Right;

const LARGEST_IMAGE: usize = 2 << 20;
const LONGEST_NAME: usize = 255;

pub(super) fn get_attachment(request: &Request, arguments: &Arguments) -> Answer<CallToolResult> {
    let (page, name) = (request.page(arguments, "reference", Right::View)?, arguments.string("filename"));
    let data = request.existing(&page, "")?.document.attachments.get(name).ok_or_else(|| missing(&page, name))?;
    let (text, offset) = (std::str::from_utf8(data).ok(), arguments.count("offset")?.unwrap_or(0));
    let kind = media_type(name, text.is_some());
    let url = format!("{}/{}", request.url("download", &page), escaped(name));
    let header = format!("Attachment: {name}\nDocument: {page}\nType: {kind}\nSize: {} bytes\nURL: {url}", data.len());
    Ok(match text {
        _ if arguments.flag("metadata") => sdk::text(header),
        _ if kind.starts_with("image/") && data.len() <= LARGEST_IMAGE => CallToolResult::success(vec![
            ContentBlock::text(header),
            ContentBlock::image(BASE64_STANDARD.encode(data), kind),
        ]),
        Some(text) => {
            let mut rest = text.chars().skip(offset);
            let mut part: String = rest.by_ref().take(BUDGET).collect();
            if rest.next().is_some() {
                part += &format!("\n\nOutput truncated. Continue with offset={}.", offset + BUDGET);
            }
            sdk::text(format!("{header}\n\n{part}"))
        }
        None => sdk::text(format!("{header}\n\nThis file cannot be shown. Download it from the URL.")),
    })
}

pub(super) fn write_attachment(request: &mut Request, arguments: &Arguments) -> Answer {
    let name = arguments.string("filename");
    if name.len() > LONGEST_NAME || name.contains(|c: char| c.is_control() || matches!(c, '/' | '\\' | ';')) {
        refuse!("Error: 'filename' must be at most {LONGEST_NAME} bytes, with no /, \\, ; or control character.");
    }
    let data =
        match (arguments.text("content"), arguments.text("content_base64").map(|text| BASE64_STANDARD.decode(text))) {
            (Some(text), None) => text.as_bytes().to_vec(),
            (None, Some(Ok(data))) => data,
            (None, Some(Err(_))) => refuse!("Error: 'content_base64' must be valid base64. Use 'content' for text."),
            _ => refuse!("Error: 'content' or 'content_base64' is required. Give exactly one of them."),
        };
    request.save(arguments, Write::Update, |document, _, _| {
        document.attachments.insert(name.into(), data.into());
        Ok(())
    })
}

pub(super) fn delete_attachment(request: &mut Request, arguments: &Arguments) -> Answer {
    let name = arguments.string("filename");
    request.save(arguments, Write::Remove, |document, _, page| {
        document.attachments.remove(name).map(drop).ok_or_else(|| missing(page, name))
    })
}

fn missing(page: &Reference, name: &str) -> Refusal {
    Refusal(format!("No such attachment: \"{name}\" on \"{page}\". Call get_document for the names."))
}

fn media_type(name: &str, is_text: bool) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        _ if is_text => "text/plain",
        _ => "application/octet-stream",
    }
}
