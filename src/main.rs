use std::process::ExitCode;

/// Parsing is mostly small allocations, at which this is quicker than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(stackwright::cli::run() as u8)
}
