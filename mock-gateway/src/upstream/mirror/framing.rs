//! The legal ways to put one message on an event stream.

use bytes::Bytes;

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Framing {
    Plain,
    Crlf,
    Cr,
    NoSpace,
    Comments,
    MultiLine,
    AllFields,
    EmptyEventFirst,
    ByteOrderMark,
    ByteByByte,
}

impl Framing {
    pub(super) fn frame(self, message: &str) -> Vec<Bytes> {
        let id = rand::random::<u64>();
        let event = match self {
            Self::Plain => format!("data: {message}\n\n"),
            Self::Crlf => format!("event: message\r\ndata: {message}\r\n\r\n"),
            // After a last CR, a reader may rightly wait to see whether an LF follows.
            Self::Cr => format!("event: message\rdata: {message}\r\r: end\r"),
            Self::NoSpace => format!("event:message\ndata:{message}\n\n"),
            Self::Comments => format!(": waiting\n\n:\nevent: message\n: data: no\ndata: {message}\n: done\n\n"),
            Self::MultiLine => format!("data: {}\ndata\n\n", message.replacen('{', "{\ndata: ", 1)),
            Self::AllFields => format!("retry: 1000\ndata: {message}\nid: {id}\nunknown: field\nevent: message\n\n"),
            Self::EmptyEventFirst => format!("id: {id}\ndata:\n\ndata: {message}\n\n"),
            Self::ByteOrderMark => format!("\u{feff}data: {message}\n\n"),
            Self::ByteByByte => return format!("data: {message}\n\n").bytes().map(|byte| vec![byte].into()).collect(),
        };
        vec![event.into()]
    }
}
