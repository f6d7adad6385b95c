//! The functions that rules have beside CEL's own.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::io::{Cursor, Read, Write};
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cel::common::types::CelString;
use cel::common::value::{CowVal, Val};
use cel::{Context, ExecutionError, FunctionContext};
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::Datum;
use super::datum::{bytes, entries, to_json};
use super::prose::{mentions, suggests};
use super::scope::{BINDINGS, Bound};
use crate::generate::{Checker, Generator};
use crate::wire::json;
use crate::wire::limits::{MESSAGE_BYTES, too_large};

pub const MATCHES: &str = "_matches";
const CACHED_PATTERNS: usize = 256;

type Outcome<T = Datum> = Result<T, Box<dyn Error>>;
type Function = fn(&Arguments) -> Outcome;

const FUNCTIONS: &[(&str, Function)] = &[
    ("merge", merge),
    ("without", without),
    ("at", |it| Ok(it.json(0)?.pointer(it.text(1)?).ok_or(format!("there is nothing at {}", it.text(1)?))?.into())),
    ("put", put),
    ("patch", patch),
    ("leaves", |it| Ok(Value::from(json::leaves(&it.json(0)?)).into())),
    ("same", |it| Ok(json::same(&it.json(0)?, &it.json(1)?).into())),
    ("differences", differences),
    ("parseJson", |it| Ok(serde_json::from_str::<Value>(it.text(0)?)?.into())),
    ("isJson", |it| Ok(serde_json::from_str::<Value>(it.text(0)?).is_ok().into())),
    ("toJson", |it| Ok(it.json(0)?.to_string().into())),
    ("hasBareNonFinite", |it| Ok(has_bare_non_finite(it.text(0)?).into())),
    ("schemaErrors", schema_errors),
    ("simplest", |it| Ok(Generator::new(&it.json(0)?)?.minimal().into())),
    (MATCHES, |it| Ok(pattern(it.text(1)?)?.is_match(it.text(0)?).into())),
    ("findAll", find_all),
    ("glob", |it| Ok(globset::Glob::new(it.text(1)?)?.compile_matcher().is_match(it.text(0)?).into())),
    ("mentions", |it| Ok(mentions(it.text(0)?, it.text(1)?).into())),
    ("suggests", |it| Ok(suggests(it.text(0)?, it.text(1)?, &it.parsed::<Vec<String>>(2)?).into())),
    ("distance", |it| Ok(json!(strsim::osa_distance(it.text(0)?, it.text(1)?)).into())),
    ("times", times),
    ("sum", |it| Ok(json!(it.parsed::<Vec<f64>>(0)?.iter().sum::<f64>()).into())),
    ("toBase64", |it| Ok(BASE64_STANDARD.encode(it.bytes(0)?).into())),
    ("fromBase64", |it| Ok(BASE64_STANDARD.decode(it.text(0)?)?.into())),
    ("isBase64", |it| Ok(BASE64_STANDARD.decode(it.text(0)?).is_ok().into())),
    ("sha256", |it| Ok(hex::encode(Sha256::digest(it.bytes(0)?)).into())),
    ("zip", zip),
    ("unzip", unzip),
    ("sliceBytes", |it| Ok(it.bytes(0)?.get(it.parsed(1)?..it.parsed(2)?).ok_or("out of range")?.to_vec().into())),
    ("bound", bound),
    ("now", |_| Ok(json!(jiff::Timestamp::now().as_millisecond()).into())),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|(name, _)| *name)
}

pub fn add_to(context: &mut Context) {
    type Boxed =
        Box<dyn for<'c, 'v> Fn(&mut FunctionContext<'c, 'v>) -> Result<CowVal<'c, 'v>, ExecutionError> + Send + Sync>;
    for (name, function) in FUNCTIONS {
        let boxed: Boxed = Box::new(move |call| match function(&Arguments(call)) {
            Ok(value) => Ok(CowVal::Owned(value.0)),
            Err(error) => Err(ExecutionError::function_error(name.trim_start_matches('_'), error)),
        });
        context.add_function(name, boxed).expect("no standard function has this name");
    }
}

struct Arguments<'a, 'c, 'v>(&'a FunctionContext<'c, 'v>);

impl<'v> Arguments<'_, '_, 'v> {
    fn get(&self, index: usize) -> Outcome<&(dyn Val + 'v)> {
        Ok(self.0.args.get(index).ok_or_else(|| format!("argument {} is missing", index + 1))?.as_ref())
    }

    fn wrong(&self, index: usize, wanted: &str) -> Box<dyn Error> {
        let given = self.get(index).map(|value| value.get_type().name()).unwrap_or_default();
        format!("argument {} is of type {given}, not {wanted}", index + 1).into()
    }

    fn json(&self, index: usize) -> Outcome<Value> {
        Ok(to_json(self.get(index)?)?)
    }

    fn parsed<T: DeserializeOwned>(&self, index: usize) -> Outcome<T> {
        Ok(serde_json::from_value(self.json(index)?)?)
    }

    fn text(&self, index: usize) -> Outcome<&str> {
        self.get(index)?.downcast_ref::<CelString>().map(CelString::inner).ok_or_else(|| self.wrong(index, "string"))
    }

    fn bytes(&self, index: usize) -> Outcome<&[u8]> {
        bytes(self.get(index)?).ok_or_else(|| self.wrong(index, "bytes or string"))
    }

    fn map(&self, index: usize) -> Outcome<BTreeMap<String, Datum>> {
        let entries = entries(self.get(index)?).ok_or_else(|| self.wrong(index, "map"))?;
        entries.map(|(key, item)| Ok((key, Datum::copied(item)?))).collect()
    }
}

fn merge(it: &Arguments) -> Outcome {
    let maps: Vec<_> = (0..it.0.args.len()).map(|index| it.map(index)).collect::<Outcome<_>>()?;
    Ok(maps.into_iter().flatten().collect())
}

fn without(it: &Arguments) -> Outcome {
    let keys: Vec<String> = it.text(1).map(|key| vec![key.to_owned()]).or_else(|_| it.parsed(1))?;
    Ok(it.map(0)?.into_iter().filter(|(key, _)| !keys.contains(key)).collect())
}

fn put(it: &Arguments) -> Outcome {
    let mut value = it.json(0)?;
    json_patch::jsonptr::Pointer::parse(it.text(1)?)?.assign(&mut value, it.json(2)?)?;
    Ok(value.into())
}

fn patch(it: &Arguments) -> Outcome {
    let mut value = it.json(0)?;
    json_patch::patch(&mut value, &it.parsed::<json_patch::Patch>(1)?)?;
    Ok(value.into())
}

fn differences(it: &Arguments) -> Outcome {
    let (before, after) = (it.json(0)?, it.json(1)?);
    let told = json::differences(&before, &after).into_iter().map(|(pointer, before, after)| {
        let place = if pointer.is_empty() { "the value" } else { &pointer };
        match (before, after) {
            (Some(before), Some(after)) => format!("{place}: {before} became {after}"),
            (Some(before), None) => format!("{place}: {before} was lost"),
            (None, after) => format!("{place}: {} was added", after.unwrap_or(&Value::Null)),
        }
    });
    Ok(told.map(Datum::from).collect())
}

fn has_bare_non_finite(text: &str) -> bool {
    let is_container = text.trim_start().starts_with(['{', '[']);
    is_container
        && (text.contains("NaN") || text.contains("Infinity"))
        && json::parse(text).is_ok_and(|parsed| parsed.bare_non_finite)
}

fn schema_errors(it: &Arguments) -> Outcome {
    let problems = Checker::new(&it.json(1)?)?.problems(&it.json(0)?).ok_or("it would take too long to tell")?;
    Ok(problems.iter().map(|(pointer, problem)| Datum::from(format!("{pointer}: {problem}"))).collect())
}

fn pattern(source: &str) -> Outcome<Rc<Regex>> {
    thread_local!(static COMPILED: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(known) = compiled.get(source) {
            return Ok(Rc::clone(known));
        }
        if compiled.len() == CACHED_PATTERNS {
            compiled.clear();
        }
        let regex = Rc::new(Regex::new(source)?);
        compiled.insert(source.to_owned(), Rc::clone(&regex));
        Ok(regex)
    })
}

fn find_all(it: &Arguments) -> Outcome {
    let regex = pattern(it.text(1)?)?;
    let found = regex.captures_iter(it.text(0)?).filter_map(|groups| groups.get(1).or(groups.get(0)));
    Ok(found.map(|part| Datum::from(part.as_str().to_owned())).collect())
}

fn times(it: &Arguments) -> Outcome {
    let (text, count): (_, usize) = (it.text(0)?, it.parsed(1)?);
    let fits = text.len().saturating_mul(count) <= MESSAGE_BYTES;
    Ok(fits.then(|| text.repeat(count)).ok_or_else(|| too_large("the text"))?.into())
}

fn zip(it: &Arguments) -> Outcome {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in it.map(0)? {
        archive.start_file(path, SimpleFileOptions::default())?;
        archive.write_all(&content.bytes()?)?;
    }
    Ok(archive.finish()?.into_inner().into())
}

fn unzip(it: &Arguments) -> Outcome {
    let mut archive = ZipArchive::new(Cursor::new(it.bytes(0)?))?;
    let (mut files, mut room) = (Vec::new(), MESSAGE_BYTES);
    for index in 0..archive.len() {
        let (mut file, mut content) = (archive.by_index(index)?, Vec::new());
        file.by_ref().take(room as u64 + 1).read_to_end(&mut content)?;
        room = room.checked_sub(content.len()).ok_or_else(|| too_large("the archive's content"))?;
        if file.is_file() {
            let name = String::from_utf8_lossy(file.name_raw()).into_owned();
            files.push((name, Datum::from(String::from_utf8_lossy(&content).into_owned())));
        }
    }
    Ok(files.into_iter().collect())
}

fn bound(it: &Arguments) -> Outcome {
    let variable = it.0.ptx.get_variable(BINDINGS).ok_or("there are no bindings here")?;
    let (Bound(bindings), tool) = (variable.downcast_ref().ok_or("there are no bindings here")?, it.text(0)?);
    Ok(match it.json(1) {
        Err(_) => bindings.tool(tool).to_owned().into(),
        Ok(Value::String(_)) => bindings.argument(tool, &it.parsed(1)?).to_string().into(),
        Ok(arguments) => bindings.of(tool).arguments(arguments).into(),
    })
}
