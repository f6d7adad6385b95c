//! The tools that keep state, behind ids that cannot be guessed.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::{Answer, text, whole};

const MAX_BASKETS: usize = 256;
const MAX_LINES: usize = 100;

pub struct Basket {
    id: String,
    pub label: String,
    /// Each line's kind of part and quantity.
    pub lines: Vec<(String, usize)>,
    pub closed: bool,
}

/// The newest baskets, newest first.
#[derive(Default)]
pub struct Baskets(VecDeque<Basket>);

impl Baskets {
    pub fn find(&self, args: &Value) -> Option<&Basket> {
        self.0.iter().find(|basket| args["basketId"] == basket.id)
    }

    fn open_one(&mut self, args: &Value) -> Result<&mut Basket, &'static str> {
        let basket = self.0.iter_mut().find(|basket| args["basketId"] == basket.id && !basket.closed);
        basket.ok_or("`basketId` names no open basket. Call open_basket, and use the id that it gives.")
    }

    pub fn open(&mut self, args: &Value) -> Answer {
        let id = format!("b{:012x}", rand::random::<u64>() >> 16);
        self.0.truncate(MAX_BASKETS - 1);
        self.0.push_front(Basket { id: id.clone(), label: text(&args["label"]).into(), lines: vec![], closed: false });
        Ok(json!({"id": id}))
    }

    pub fn add(&mut self, args: &Value) -> Answer {
        let basket = self.open_one(args)?;
        if basket.lines.len() == MAX_LINES {
            return Err("`basketId` names a basket that is full. Call open_basket, and use the new one.");
        }
        basket.lines.push((text(&args["kind"]).into(), whole(&args["quantity"]).unwrap_or(1)));
        Ok(json!({"lines": basket.lines.len()}))
    }

    pub fn read(&mut self, args: &Value) -> Answer {
        let basket = self.open_one(args)?;
        Ok(json!({"lines": basket.lines.len(), "pieces": basket.lines.iter().map(|line| line.1).sum::<usize>()}))
    }

    pub fn close(&mut self, args: &Value) -> Answer {
        let basket = self.open_one(args)?;
        basket.closed = true;
        Ok(json!({"lines": basket.lines.len()}))
    }
}
