//! Lets tests break the writer at any step. Release builds contain none of it.

use std::io;

/// Marks a point at which a write can fail or the process can die.
///
/// `STACKWRIGHT_FAULT=N:ACTION` acts at the Nth point: `error` fails it with a full disk, `full`
/// fails it and all after it, and `pause` creates the file that `STACKWRIGHT_PAUSED` names and
/// waits until that is gone, so that a test can kill the process or start a second one.
#[cfg(debug_assertions)]
pub fn step() -> io::Result<()> {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::{env, fs, path::PathBuf, thread, time::Duration};

    static STEPS: AtomicUsize = AtomicUsize::new(1);

    let Ok(fault) = env::var("STACKWRIGHT_FAULT") else { return Ok(()) };
    let Some((Ok(at), action)) = fault.split_once(':').map(|(at, action)| (at.parse::<usize>(), action)) else {
        return Ok(());
    };
    let step = STEPS.fetch_add(1, Ordering::SeqCst);
    match action {
        "error" if step == at => Err(io::ErrorKind::StorageFull.into()),
        "full" if step >= at => Err(io::ErrorKind::StorageFull.into()),
        "pause" if step == at => {
            let marker = PathBuf::from(env::var_os("STACKWRIGHT_PAUSED").unwrap_or_default());
            fs::write(&marker, "")?;
            while marker.exists() {
                thread::sleep(Duration::from_millis(2));
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

#[cfg(not(debug_assertions))]
pub fn step() -> io::Result<()> {
    Ok(())
}
