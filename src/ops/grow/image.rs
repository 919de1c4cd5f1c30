//! Keeps the suffix of the framework's image in step with the set of clouds.

use std::collections::BTreeSet;
use std::path::Path;

use crate::change::{Draft, Edit};
use crate::error::Result;
use crate::note::Note;
use crate::stack::{Cloud, Stack, facts};
use crate::syntax::Splice;
use crate::upgrade::Pins;

/// Gives each image that suited the clusters of `before` the suffix for those of `draft`.
///
/// An image with any other suffix was chosen for a reason of its own, such as `-kind`.
pub fn follow(draft: &mut Draft, before: &Stack) -> Result<Vec<Note>> {
    let pins = Pins::find(draft, before.framework)?;
    let after = Stack::read(draft.repo())?;
    let (mut edits, mut notes) = (Vec::new(), Vec::new());
    for pin in &pins.images {
        let Some(file) = after.repo.get(pin.file) else { continue };
        let [old, new] = [before, &after].map(|stack| facts::image_suffix(clouds_near(stack, &file.path)));
        if old == new || pin.suffix != old {
            continue;
        }
        match pin.suffix_span.clone().filter(|_| pin.digest.is_none() && old != facts::image_suffix([Cloud::Kind])) {
            Some(span) => edits.push(Edit::new(file, Splice::replace(span, new))),
            None => {
                let wanted = if new.is_empty() { "no suffix".to_owned() } else { format!("the suffix {new}") };
                let text =
                    format!("The image at {} is left as it is. For these clouds it takes {wanted}.", pin.position);
                notes.push(Note::new("image-suffix", text));
            }
        }
    }
    draft.edit(edits)?;
    Ok(notes)
}

/// The clouds below the nearest directory around `path` that has any.
fn clouds_near(stack: &Stack, path: &str) -> BTreeSet<Cloud> {
    let below = |directory: &Path| -> BTreeSet<Cloud> {
        let clusters = stack.clusters().filter(|it| Path::new(&it.call.directory.path).starts_with(directory));
        clusters.filter_map(|cluster| cluster.cloud).collect()
    };
    Path::new(path).ancestors().skip(1).map(below).find(|clouds| !clouds.is_empty()).unwrap_or_default()
}
