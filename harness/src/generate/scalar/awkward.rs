//! Values that real code trips on. None is a command, a query, a reachable host or the path of a real file.

/// In the order in which they are worth trying.
pub const TEXTS: &[&str] = &[
    " ",
    "\0",
    "a\0b",
    "😀",
    "é",
    "e\u{301}",
    "a\nb",
    "__proto__",
    "constructor",
    "'",
    "\"",
    "a\\",
    "%",
    "0",
    "null",
    " a ",
    "\u{ffff}",
    "\u{2028}",
    "a\r\n",
    "\t",
    "\u{feff}a",
    "\u{202e}a",
    "中文",
    "İßǅ",
    "👩\u{200d}🔬",
    "\u{10ffff}",
    "\u{1b}\u{7f}\u{85}",
    "\u{a0}\u{200b}",
    "\u{fffd}",
    "toString",
    "__class__",
    "undefined",
    "None",
    "true",
    "NaN",
    "-1",
    "1e309",
    "007",
    "٣²",
    "%s%d",
    "{0}{a}",
    "{",
    "[(",
    "a+?^",
    "<a>&amp;",
    "a,b",
    "a:b=c#d@",
    "qz/a/",
    "qz//a",
    "qz.invalid",
    "_-_",
    "[]",
    "ABC",
];

/// Characters to mix into ordinary text.
pub const CHARACTERS: &[char] = &[
    ' ', ' ', '\0', '\n', '\r', '\t', '\'', '"', '\\', '%', '_', '-', ',', ':', '=', '#', '?', '+', '{', '}', '[', ']',
    '(', ')', 'é', 'ß', 'İ', '中', '😀', '\u{301}', '\u{a0}', '\u{200d}', '\u{2028}', '\u{feff}', '\u{ffff}',
];

/// Names for members that a schema leaves open.
pub const KEYS: &[&str] = &[
    "",
    "__proto__",
    "constructor",
    "toString",
    "__class__",
    "length",
    "0",
    "a_b c",
    "qz.invalid",
    "qz/~a",
    "$a",
    "😀",
    "\0",
];

/// The ends of the machine types, and some round numbers.
pub const INTEGERS: &[i128] = &[
    (1 << 53) + 1,
    1 << 31,
    (1 << 31) - 1,
    -(1 << 31),
    -(1 << 31) - 1,
    1 << 32,
    (1 << 32) - 1,
    (1 << 53) - 1,
    -(1 << 53) - 1,
    i64::MAX as i128,
    i64::MIN as i128,
    1 << 63,
    u64::MAX as i128,
    2,
    10,
    100,
    127,
    128,
    255,
    256,
    1000,
    1024,
    32_768,
    65_535,
    65_536,
];

pub const FLOATS: &[f64] =
    &[-0.0, 30.0, 1.0, 1e308, -1e308, 1e21, 0.5, -0.5, 0.1 + 0.2, 1e-7, 5e-324, 1.005, 16_777_217.5];

/// Lengths just past the usual sizes of a column or a buffer.
pub const TEXT_LENGTHS: &[usize] = &[65, 256, 1025, 10_001];
pub const LIST_LENGTHS: &[usize] = &[3, 17, 101, 1001];
