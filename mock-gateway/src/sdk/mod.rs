//! Serves a persona through the official SDK.
