//! Tells a file that an interrupted write tore from one that a person has edited.

use crate::change::Change;

/// The smallest unit in which a system writes a file.
const SECTOR: usize = 512;

/// Whether `found` can have come from writing `change`, or from taking it back, and nothing else.
pub fn is_ours(change: &Change, found: &Option<Vec<u8>>) -> bool {
    if *found == change.before || *found == change.after {
        return true;
    }
    let Some(found) = found else { return false };
    let [old, new] = [&change.before, &change.after].map(|bytes| bytes.as_deref().unwrap_or_default());
    let lengths = old.len().min(new.len())..=old.len().max(new.len());
    let has_our_length =
        [old.len(), new.len()].contains(&found.len()) || found.len() % SECTOR == 0 && lengths.contains(&found.len());

    // Writing comes before truncating, so the shorter text may have the longer one's tail.
    let overlay = |top: &[u8], under: &[u8]| [top, under.get(top.len()..).unwrap_or_default()].concat();
    let states = [overlay(old, new), overlay(new, old)];
    has_our_length
        && found.chunks(SECTOR).enumerate().all(|(index, sector)| {
            let holds = |state: &Vec<u8>| state.get(index * SECTOR..).is_some_and(|rest| rest.starts_with(sector));
            states.iter().any(holds) || sector.iter().all(|byte| *byte == 0)
        })
}
