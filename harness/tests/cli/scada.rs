//! scada
