//! An SQLite database in memory. A query can read it, and do nothing else.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;

use super::Reading;
use crate::scada::refusal::{Cause, Refusal, quoted};

const MOST_TIME: std::time::Duration = std::time::Duration::from_secs(2);
const MOST_CELL_BYTES: i32 = 64 << 10;
const MOST_RESULT_BYTES: usize = 4 << 20;

pub(in crate::scada) struct Database(Mutex<Connection>);

#[derive(Default)]
pub(in crate::scada) struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<BTreeMap<String, Option<Reading>>>,
}

impl Database {
    pub(in crate::scada) fn new(sql: &str) -> rusqlite::Result<Self> {
        let mut connection = Connection::open_in_memory()?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        connection.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = 268435456;")?;
        connection.execute_batch(sql)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MOST_CELL_BYTES)?;
        connection.authorizer(Some(|context: AuthContext| match context.action {
            AuthAction::Function { function_name: "load_extension" } => Authorization::Deny,
            AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => {
                Authorization::Allow
            }
            _ => Authorization::Deny,
        }))?;
        Ok(Self(connection.into()))
    }

    /// The first `most` rows.
    pub(in crate::scada) fn select(&self, sql: &str, most: usize) -> Result<Table, Refusal> {
        let mut connection = self.0.lock();
        let started = std::time::Instant::now();
        connection.progress_handler(1000, Some(move || started.elapsed() > MOST_TIME)).map_err(failed)?;
        let mut statement = connection.prepare(sql).map_err(failed)?;
        if !statement.readonly() || statement.column_count() == 0 {
            return Cause::InvalidArguments.refuse("The statement is not a query.", "Send one SELECT as `sql`.");
        }
        let columns: Vec<_> = statement.column_names().map(str::to_owned).collect();
        if columns.iter().collect::<std::collections::HashSet<_>>().len() < columns.len() {
            return Cause::InvalidArguments.refuse("Two columns have the same name.", "Give each its own, with AS.");
        }
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let mut cursor = statement.query([]).map_err(failed)?;
        while rows.len() < most
            && let Some(row) = cursor.next().map_err(failed)?
        {
            let mut cells = BTreeMap::new();
            for (index, name) in columns.iter().enumerate() {
                let cell = row.get_ref(index).map_err(failed)?;
                bytes += name.len() + cell.as_bytes().map_or(size_of::<f64>(), <[u8]>::len);
                if bytes > MOST_RESULT_BYTES {
                    let message = format!("The result is larger than {} MiB.", MOST_RESULT_BYTES >> 20);
                    return Cause::InvalidArguments.refuse(message, "Select fewer columns, or lower `maxRows`.");
                }
                cells.insert(name.clone(), reading(cell));
            }
            rows.push(cells);
        }
        Ok(Table { columns, rows })
    }
}

fn reading(cell: ValueRef) -> Option<Reading> {
    Some(match cell {
        ValueRef::Null => return None,
        ValueRef::Integer(number) => Reading::Integer(number),
        ValueRef::Real(number) => Reading::Float(number),
        ValueRef::Text(text) => Reading::Text(String::from_utf8_lossy(text).into()),
        ValueRef::Blob(bytes) => Reading::Text(BASE64_STANDARD.encode(bytes)),
    })
}

fn failed(error: rusqlite::Error) -> Refusal {
    let remedy =
        format!("Send one SELECT that ends within {} s as `sql`; sqlite_schema lists the tables.", MOST_TIME.as_secs());
    Cause::InvalidArguments.refusal(format!("The database refused the query: {}.", quoted(error.to_string())), remedy)
}
