//! Gives the cursor back when Ctrl-C ends a prompt that has hidden it.

#[cfg(unix)]
pub fn restoring<T>(prompt: impl FnOnce() -> T) -> T {
    extern "C" fn show_and_end(signal: libc::c_int) {
        const SHOW: &[u8] = b"\x1b[?25h\n";
        // SAFETY: all three calls are async-signal-safe, and the buffer is static.
        unsafe {
            libc::write(libc::STDERR_FILENO, SHOW.as_ptr().cast(), SHOW.len());
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }

    // SAFETY: the handler has the signature that `signal` expects.
    let previous = unsafe { libc::signal(libc::SIGINT, show_and_end as *const () as libc::sighandler_t) };
    let answer = prompt();
    // SAFETY: this is the handler that was in place.
    unsafe { libc::signal(libc::SIGINT, previous) };
    answer
}

#[cfg(not(unix))]
pub fn restoring<T>(prompt: impl FnOnce() -> T) -> T {
    let answer = prompt();
    let _ = dialoguer::console::Term::stderr().show_cursor();
    answer
}
