use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(stackwright::cli::run() as u8)
}
