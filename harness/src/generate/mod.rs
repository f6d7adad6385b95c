//! JSON Schema in, values out.
