//! `gatevet generate`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use globset::Glob;
use serde::Serialize;
use serde_json::Value;

use super::Error;
use super::terminal::printable;
use crate::files::{self, FileError};
use crate::generate::{self, Generator, Violation};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("source").required(true)))]
pub struct Args {
    /// Make arguments for each tool of a saved tools/list reply
    #[arg(long, value_name = "FILE", group = "source")]
    tools: Option<PathBuf>,
    /// Make values for one JSON Schema
    #[arg(long, value_name = "FILE", group = "source")]
    schema: Option<PathBuf>,
    /// Only the tools whose name matches; repeatable
    #[arg(long, value_name = "GLOB", conflicts_with = "schema")]
    tool: Vec<Glob>,
    /// How many values to make for each schema
    #[arg(long, value_name = "N", default_value_t = 10)]
    count: usize,
    /// Make values that each break exactly one constraint
    #[arg(long)]
    invalid: bool,
    /// Start with the fuzzer's systematic values, in place of random ones
    #[arg(long)]
    systematic: bool,
    /// The same seed gives the same values [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Serialize)]
struct Line<'a> {
    tool: &'a str,
    arguments: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    breaks: Option<Breaks<'a>>,
}

#[derive(Serialize)]
struct Breaks<'a> {
    keyword: &'a str,
    pointer: &'a str,
}

pub async fn run(args: Args) -> Result<u8, Error> {
    let seed = args.seed.unwrap_or_else(rand::random);
    let mut printer = Printer { args: &args, seed, out: BufWriter::with_capacity(1 << 16, io::stdout().lock()) };
    let printed = match (&args.tools, &args.schema) {
        (Some(path), _) => printer.tools(&selected(files::read_tools(path)?, &args.tool)?),
        (None, Some(path)) => {
            let generator = Generator::new(&files::read_json(path)?);
            printer.schema(&generator.map_err(|error| FileError::new(path.display(), None, error))?)
        }
        (None, None) => return Err(Error::usage("give --tools or --schema")),
    };
    match printed.and_then(|code| printer.out.flush().map(|()| code)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(0),
        printed => printed.map_err(|error| Error::Unreachable(format!("cannot write the values: {error}"))),
    }
}

fn selected(mut tools: Vec<Value>, globs: &[Glob]) -> Result<Vec<Value>, Error> {
    let matchers: Vec<_> = globs.iter().map(Glob::compile_matcher).collect();
    let matches =
        |matcher: &globset::GlobMatcher, tool: &Value| tool["name"].as_str().is_some_and(|name| matcher.is_match(name));
    if let Some(idle) = matchers.iter().find(|matcher| !tools.iter().any(|tool| matches(matcher, tool))) {
        let names = tools.iter().filter_map(|tool| tool["name"].as_str());
        return Err(Error::Usage(format!(
            "no tool matches `{}`.{}",
            idle.glob(),
            files::suggest(idle.glob().glob(), names)
        )));
    }
    tools.retain(|tool| matchers.is_empty() || matchers.iter().any(|matcher| matches(matcher, tool)));
    if tools.is_empty() {
        return Err(Error::Unreachable("there is no tool to make arguments for".into()));
    }
    Ok(tools)
}

const UNBREAKABLE: &str = "no constraint can be broken, so there is no invalid value";

struct Printer<'a, W> {
    args: &'a Args,
    seed: u64,
    out: W,
}

impl<W: Write> Printer<'_, W> {
    fn schema(&mut self, generator: &Generator) -> io::Result<u8> {
        if self.values(None, generator)? {
            return Ok(0);
        }
        eprintln!("note: {UNBREAKABLE}");
        Ok(3)
    }

    fn tools(&mut self, tools: &[Value]) -> io::Result<u8> {
        let mut code = 0;
        for (index, tool) in tools.iter().enumerate() {
            let name = tool["name"].as_str();
            let generator = match (name, tool.get("inputSchema")) {
                (None, _) => Err("it has no name".into()),
                (_, None) => Err("it has no inputSchema".into()),
                (_, Some(schema)) => Generator::for_arguments(schema).map_err(|error| error.to_string()),
            };
            let label = name.map_or_else(|| format!("tool {}", index + 1), printable);
            match generator {
                Ok(generator) if self.values(name, &generator)? => {}
                Ok(_) => eprintln!("note: {label}: {UNBREAKABLE}"),
                Err(reason) => {
                    eprintln!("error: {label}: {}", printable(&reason));
                    code = 1;
                }
            }
        }
        Ok(code)
    }

    /// False if there is no value of the wanted sort.
    fn values(&mut self, tool: Option<&str>, generator: &Generator) -> io::Result<bool> {
        let Args { count, invalid, systematic, .. } = *self.args;
        let rng = &mut generate::rng(self.seed, &[tool.unwrap_or_default()]);
        let base = systematic.then(|| generator.seeds(&[]).into_iter().next()).flatten();
        if !invalid {
            let first = base.iter().flat_map(|base| generator.systematic(base));
            let mut values = first.chain(std::iter::repeat_with(|| generator.sample(rng))).take(count);
            return values.try_for_each(|value| self.line(tool, &value, None)).map(|()| true);
        }
        let first = base.iter().flat_map(|base| generator.violations(base));
        let mut printed = 0;
        for Violation { value, keyword, pointer, .. } in
            first.chain(std::iter::from_fn(|| generator.violate(rng))).take(count)
        {
            self.line(tool, &value, Some(Breaks { keyword: &keyword, pointer: &pointer }))?;
            printed += 1;
        }
        Ok(printed == count)
    }

    fn line(&mut self, tool: Option<&str>, arguments: &Value, breaks: Option<Breaks>) -> io::Result<()> {
        let mut writer = serde_json::Serializer::with_formatter(&mut self.out, OneLine);
        match tool {
            Some(tool) => Line { tool, arguments, breaks }.serialize(&mut writer),
            None => arguments.serialize(&mut writer),
        }?;
        self.out.write_all(b"\n")
    }
}

/// Also escapes the characters that some readers take for the end of a line, or that could steer a terminal.
struct OneLine;

impl serde_json::ser::Formatter for OneLine {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        let mut start = 0;
        for (at, odd) in fragment.char_indices().filter(|(_, c)| super::terminal::steers(*c)) {
            write!(writer, "{}\\u{:04x}", &fragment[start..at], u32::from(odd))?;
            start = at + odd.len_utf8();
        }
        writer.write_all(&fragment.as_bytes()[start..])
    }
}
