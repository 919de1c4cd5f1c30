//! Lets tests break the writer at any step. Release builds contain none of it.

use std::io;

/// Marks a point at which a write can fail or the process can die.
///
/// `STACKWRIGHT_FAULT=N:ACTION` acts at the Nth point: `error` fails it with a full disk, `full`
/// fails it and all after it, and `pause` creates the file that `STACKWRIGHT_PAUSED` names and
/// waits until that is gone, so that a test can kill the process or start a second one. Commas
/// part several faults, so that the rollback after one can meet another.
#[cfg(debug_assertions)]
pub fn step() -> io::Result<()> {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::{env, fs, path::PathBuf, thread, time::Duration};

    static STEPS: AtomicUsize = AtomicUsize::new(1);

    let Ok(faults) = env::var("STACKWRIGHT_FAULT") else { return Ok(()) };
    let step = STEPS.fetch_add(1, Ordering::SeqCst);
    for (at, action) in faults.split(',').filter_map(|fault| fault.split_once(':')) {
        match (action, at.parse::<usize>()) {
            ("error", Ok(at)) if step == at => return Err(io::ErrorKind::StorageFull.into()),
            ("full", Ok(at)) if step >= at => return Err(io::ErrorKind::StorageFull.into()),
            ("pause", Ok(at)) if step == at => {
                let marker = PathBuf::from(env::var_os("STACKWRIGHT_PAUSED").unwrap_or_default());
                fs::write(&marker, "")?;
                while marker.exists() {
                    thread::sleep(Duration::from_millis(2));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

#[cfg(not(debug_assertions))]
pub fn step() -> io::Result<()> {
    Ok(())
}
