//! Writes a first target file from what a server lists.
