//! gatevet itself. Cargo gives a test the binaries of its own package only.

fn main() -> std::process::ExitCode {
    gatevet::cli::main()
}
