//! A small shop whose faults need a rare input, so that they measure the fuzzer.

mod baskets;
mod catalog;
mod definitions;
mod faults;
mod sums;

use futures::future::{BoxFuture, FutureExt, ready};
use parking_lot::Mutex;
use serde_json::Value;

use self::baskets::Baskets;
use self::faults::{Effect, MISTAKES, Mistake};
use super::rpc::{INTERNAL_ERROR, Reply, RpcError};
use super::toolset::{Call, ToolSet, failure, structured};
use crate::Fault;

/// A structured result, or the words of a refusal.
type Answer = Result<Value, &'static str>;

pub(super) fn faults() -> Vec<Fault> {
    let fault = |mistake: &Mistake| Fault {
        fuzz: true,
        stdio: true,
        check_with: narrowed_to(mistake.tool),
        ..Fault::new(mistake.name, mistake.about, mistake.effect.trips())
    };
    MISTAKES.iter().map(fault).collect()
}

/// The options that spare a self-test the tools on which a mistake does not depend.
fn narrowed_to(tool: &str) -> &'static [&'static str] {
    const OPTIONS: [[&str; 2]; 8] = [
        ["--tool=search_stock", "--mode=valid"],
        ["--tool=count_stock", "--mode=valid"],
        ["--tool=list_stock", "--mode=valid"],
        ["--tool=quote_order", "--mode=valid"],
        ["--tool=count_periods", "--mode=valid"],
        ["--tool=measure_text", "--mode=valid"],
        ["--tool=count_labels", "--mode=valid"],
        ["--tool=*_basket", "--mode=valid"],
    ];
    let [others @ .., baskets] = &OPTIONS;
    others.iter().find(|options| options[0].ends_with(tool)).unwrap_or(baskets)
}

pub(super) fn tool_set(fault: Option<&str>) -> Option<Box<dyn ToolSet>> {
    let mistake = MISTAKES.iter().find(|mistake| Some(mistake.name) == fault);
    Some(Box::new(Shop { mistake, baskets: Mutex::default() }))
}

struct Shop {
    mistake: Option<&'static Mistake>,
    baskets: Mutex<Baskets>,
}

impl Shop {
    fn run(&self, tool: &str, args: &Value) -> Reply {
        let mut baskets = self.baskets.lock();
        let made = self.mistake.filter(|mistake| mistake.tool == tool && (mistake.when)(args, &baskets));
        let mut answer = honest_answer(tool, args, &mut baskets);
        match (made.map(|mistake| mistake.effect), &mut answer) {
            (Some(Effect::Exit), _) => std::process::exit(70),
            (Some(Effect::Throw(message)), _) => return Err(RpcError::new(INTERNAL_ERROR, message)),
            (Some(Effect::Null(field)), Ok(data)) => data[field] = Value::Null,
            _ => {}
        }
        Ok(answer.map_or_else(failure, structured))
    }
}

fn honest_answer(tool: &str, args: &Value, baskets: &mut Baskets) -> Answer {
    match tool {
        "search_stock" => catalog::search(args),
        "count_stock" => catalog::count(args),
        "list_stock" => catalog::list(args),
        "quote_order" => sums::quote(args),
        "count_periods" => sums::periods(args),
        "measure_text" => sums::measure(args),
        "count_labels" => sums::labels(args),
        "open_basket" => baskets.open(args),
        "add_to_basket" => baskets.add(args),
        "read_basket" => baskets.read(args),
        "close_basket" => baskets.close(args),
        _ => Err("The shop has no such tool. Use one from tools/list."),
    }
}

impl ToolSet for Shop {
    fn definitions(&self) -> Vec<Value> {
        definitions::all()
    }

    fn call<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Reply> {
        ready(self.run(call.name, &call.arguments)).boxed()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// JSON Schema counts `30.0` as an integer.
fn whole(value: &Value) -> Option<usize> {
    value.as_f64().map(|number| number as usize)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
