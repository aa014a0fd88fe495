//! The `trackside` command as a program of its own.

fn main() -> std::process::ExitCode {
    trackside_cli::main(std::env::args_os()).into()
}
