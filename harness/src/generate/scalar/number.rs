//! Numbers that exact validators, and those that compute in doubles, judge alike.

use std::cmp::Ordering;

use rand::RngExt;
use serde_json::{Number, Value};

use super::awkward;
use crate::generate::Rng;

/// How many steps are tried in search of an allowed number.
const MAX_WALK: i128 = 200;

#[derive(Clone)]
pub struct Limit {
    pub at: Number,
    pub exclusive: bool,
}

#[derive(Clone, Default)]
pub struct Numbers {
    pub min: Option<Limit>,
    pub max: Option<Limit>,
    pub multiples: Vec<Number>,
    pub not_multiples: Vec<Number>,
}

fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

fn compare(a: &Number, b: &Number) -> Ordering {
    let whole = |number: &Number| number.as_i128().unwrap_or(float(number) as i128);
    float(a).partial_cmp(&float(b)).unwrap_or(Ordering::Equal).then(whole(a).cmp(&whole(b)))
}

/// Written without a fraction where that is exact.
fn plain(float: f64) -> Option<Number> {
    if float.fract() == 0.0 && float.abs() < 9e15 { Some((float as i64).into()) } else { Number::from_f64(float) }
}

fn is_multiple(number: &Number, step: &Number) -> bool {
    let quotient = float(number) / float(step);
    let is_exact = || Decimal::of(number)?.aligned(Decimal::of(step)?).and_then(|(a, b, _)| a.checked_rem(b));
    float(number) == 0.0 || quotient.fract() == 0.0 && quotient.abs() < 1e21 && is_exact() == Some(0)
}

/// Whether no rounding makes a number a multiple of a step.
pub fn is_clear_of(number: f64, step: f64) -> bool {
    (1e-6..1.0 - 1e-6).contains(&(number / step).fract().abs())
}

impl Limit {
    /// `side` is where the allowed numbers lie.
    fn allows(&self, number: &Number, side: Ordering) -> bool {
        match self.exclusive {
            true => float(number).partial_cmp(&float(&self.at)) == Some(side),
            false => compare(number, &self.at) != side.reverse(),
        }
    }
}

impl Numbers {
    /// The range of an OpenAPI format such as `int32`.
    pub fn of_format(format: &str) -> Self {
        let bits = format.trim_start_matches('u').strip_prefix("int").and_then(|bits| bits.parse::<u32>().ok());
        let Some(bits @ 8..=64) = bits else { return Self::default() };
        let min = if format.starts_with('u') { 0 } else { -(1_i128 << (bits - 1)) };
        let limit = |at| Number::from_i128(at).map(|at| Limit { at, exclusive: false });
        Self { min: limit(min), max: limit(min + (1 << bits) - 1), ..Self::default() }
    }

    pub fn meet(&self, other: &Self) -> Self {
        let tighter = |a: &Option<Limit>, b: &Option<Limit>, side| match (a, b) {
            (Some(a), Some(b)) => Some(if b.allows(&a.at, side) { a } else { b }.clone()),
            _ => a.clone().or(b.clone()),
        };
        Self {
            min: tighter(&self.min, &other.min, Ordering::Greater),
            max: tighter(&self.max, &other.max, Ordering::Less),
            multiples: [&self.multiples[..], &other.multiples].concat(),
            not_multiples: [&self.not_multiples[..], &other.not_multiples].concat(),
        }
    }

    pub fn allows(&self, number: &Number) -> bool {
        self.min.as_ref().is_none_or(|min| min.allows(number, Ordering::Greater))
            && self.max.as_ref().is_none_or(|max| max.allows(number, Ordering::Less))
            && self.multiples.iter().all(|step| is_multiple(number, step))
            && self.not_multiples.iter().all(|step| is_clear_of(float(number), float(step)))
    }
}

/// `units / 10^scale`.
#[derive(Clone, Copy)]
struct Decimal {
    units: i128,
    scale: u32,
}

impl Decimal {
    const ONE: Self = Self { units: 1, scale: 0 };

    fn of(number: &Number) -> Option<Self> {
        if let Some(units) = number.as_i128() {
            return Some(Self { units, scale: 0 });
        }
        let text = float(number).to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        Some(Self { units: [whole, fraction].concat().parse().ok()?, scale: fraction.len() as u32 })
    }

    fn aligned(self, other: Self) -> Option<(i128, i128, u32)> {
        let scale = self.scale.max(other.scale);
        let units = |decimal: Self| decimal.units.checked_mul(10_i128.checked_pow(scale - decimal.scale)?);
        Some((units(self)?, units(other)?, scale))
    }

    fn common_multiple(self, other: Self) -> Option<Self> {
        let (a, b, scale) = self.aligned(other)?;
        let (mut divisor, mut rest) = (a, b);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Some(Self { units: a.checked_div(divisor)?.checked_mul(b)?, scale })
    }

    fn times(self, factor: i128) -> Option<Number> {
        let units = self.units.checked_mul(factor)?;
        let unit = 10_i128.checked_pow(self.scale)?;
        let whole = (units % unit == 0).then(|| Number::from_i128(units / unit)).flatten();
        whole.or_else(|| Number::from_f64(units as f64 / unit as f64))
    }

    /// How many of these fit in a number.
    fn count_in(self, number: &Number) -> i128 {
        match number.as_i128() {
            Some(whole) if self.scale == 0 => whole.checked_div(self.units).unwrap_or(0),
            _ => (float(number) * 10_f64.powi(self.scale as i32) / self.units as f64) as i128,
        }
    }
}

/// The allowed numbers, and the step between them if there is one.
#[derive(Clone)]
pub struct Line {
    numbers: Numbers,
    integers: bool,
    fractions: bool,
    step: Option<Decimal>,
}

impl Line {
    pub fn new(numbers: Numbers, integers: bool, fractions: bool) -> Self {
        let mut steps = numbers.multiples.iter().filter_map(Decimal::of).chain((!fractions).then_some(Decimal::ONE));
        let step = steps.next().map(|first| steps.fold(first, |all, step| all.common_multiple(step).unwrap_or(all)));
        Self { numbers, integers, fractions, step }
    }

    pub fn allows(&self, number: &Number) -> bool {
        (if float(number).fract() == 0.0 { self.integers } else { self.fractions }) && self.numbers.allows(number)
    }

    fn limits(&self) -> [Option<&Number>; 2] {
        [&self.numbers.min, &self.numbers.max].map(|limit| limit.as_ref().map(|limit| &limit.at))
    }

    /// Allowed numbers, from the nearest to a target outwards.
    pub fn around(&self, target: &Number) -> impl Iterator<Item = Value> + use<'_> {
        let [min, max] = self.limits();
        let below = min.filter(|min| compare(target, min).is_lt());
        let start = below.or(max.filter(|max| compare(target, max).is_gt())).unwrap_or(target).clone();
        let from = float(&start);
        let middle = min.zip(max).map(|(min, max)| float(min) / 2.0 + float(max) / 2.0);
        let close = [from, from.next_up(), from.next_down()].into_iter().chain(middle).filter_map(plain);
        let finer = [1, 3].map(|scale| Decimal { units: 5, scale }).into_iter().filter(|_| self.step.is_none());
        let walks = [self.step.unwrap_or(Decimal::ONE)].into_iter().chain(finer).flat_map(move |step| {
            let first = step.count_in(&start);
            let offsets = (1..2 * MAX_WALK).map(|n| if n % 2 == 0 { n / 2 } else { -n / 2 });
            offsets.filter_map(move |offset| step.times(first.checked_add(offset)?))
        });
        walks.chain(close).filter(|number| self.allows(number)).map(Value::Number)
    }

    /// The allowed number that is some steps from zero, on the side of `like`. Without a step, the unit is 1.
    pub fn nth(&self, steps: u64, like: &Number) -> Option<Value> {
        let steps = i128::from(steps) * if float(like) < 0.0 { -1 } else { 1 };
        self.around(&self.step.unwrap_or(Decimal::ONE).times(steps)?).next()
    }

    pub fn steps_to(&self, number: &Number) -> u64 {
        self.step.unwrap_or(Decimal::ONE).count_in(number).unsigned_abs().try_into().unwrap_or(u64::MAX)
    }

    pub fn random(&self, rng: &mut Rng) -> Option<Value> {
        let [min, max] = self.limits().map(|limit| limit.map(float));
        let bits = [3, 4, 7, 7, 10, 16, 24, 33, 53][rng.random_range(0..9)];
        let unit = self.step.map_or(1.0, |step| step.units as f64 / 10_f64.powi(step.scale as i32)).max(1.0);
        let offset =
            rng.random::<f64>() * (1_u64 << bits) as f64 * unit * if rng.random_ratio(1, 5) { -1.0 } else { 1.0 };
        let (low, high) = (min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX));
        let origin = 0_f64.min(high).max(low);
        let near = [origin + offset, origin - offset].into_iter().find(|near| (low..=high).contains(near));
        let share = rng.random::<f64>();
        let anywhere = min.zip(max).map(|(min, max)| min * (1.0 - share) + max * share);
        let target = if rng.random_ratio(1, 2) { near.or(anywhere) } else { anywhere.or(near) }?;
        if self.step.is_some() {
            let nearest = self
                .step
                .and_then(|step| step.times(step.count_in(&plain(target)?).saturating_add((share > 0.5).into())));
            return self.around(&nearest?).next();
        }
        let precision = [1.0, 10.0, 1e3, 1e9][rng.random_range(0..4)];
        let rounded = [(target * precision).round() / precision, target];
        rounded.into_iter().filter_map(plain).find(|number| self.allows(number)).map(Value::Number)
    }

    pub fn bounds(&self) -> Vec<Value> {
        let limits = self.limits().into_iter().flatten();
        let tightest = limits.clone().filter(|_| self.step.is_none()).filter_map(|at| {
            let near = [float(at), float(at).next_up(), float(at).next_down()];
            near.into_iter().filter_map(plain).find(|number| self.allows(number))
        });
        let small = [0, 1, -1].map(Number::from).into_iter().filter(|number| self.allows(number));
        tightest.chain(small).map(Value::Number).chain(limits.flat_map(|at| self.around(at).take(2))).collect()
    }

    pub fn awkward(&self) -> Vec<Value> {
        let integers = awkward::INTEGERS.iter().filter_map(|integer| Number::from_i128(*integer));
        let limits = self.limits().into_iter().flatten().map(float);
        let inside = limits.flat_map(|at| [at, at.next_up(), at.next_down()]).filter(|at| at.abs() < 9e15);
        let floats = awkward::FLOATS.iter().copied().chain(inside).filter_map(Number::from_f64);
        let middle = self.limits()[0].zip(self.limits()[1]).and_then(|(a, b)| plain(float(a) / 2.0 + float(b) / 2.0));
        let middle = middle.and_then(|middle| self.around(&middle).next());
        floats.chain(integers).filter(|number| self.allows(number)).map(Value::Number).chain(middle).collect()
    }

    pub fn beyond(&self, valid: &Value, rng: &mut Rng) -> Vec<Value> {
        let mut beyond = Vec::new();
        for (limit, outwards) in [(&self.numbers.min, -1.0), (&self.numbers.max, 1.0)] {
            let Some(limit) = limit else { continue };
            // A validator that computes in doubles must see it too.
            let at = float(&limit.at);
            let Some(edge) = plain(at).map(|at| Limit { at, exclusive: !limit.exclusive }) else { continue };
            let (min, max) = if outwards < 0.0 { (None, Some(edge)) } else { (Some(edge), None) };
            let outside = Self { numbers: Numbers { min, max, ..self.numbers.clone() }, ..*self };
            beyond.extend(outside.around(&limit.at).next().into_iter().chain(outside.random(rng)));
        }
        let half = self.step.and_then(|step| step.times(1)).map(|step| float(&step) / 2.0);
        let offsets = half.into_iter().flat_map(|half| [half.ceil(), half, -half.ceil(), -half, 0.5]);
        let between = offsets.filter_map(|offset| plain(valid.as_f64().filter(|valid| valid.abs() < 1e12)? + offset));
        beyond.extend(between.map(Value::Number));
        beyond
    }
}
