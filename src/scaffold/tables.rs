//! Edits `stackwright.toml` and `stackwright.lock`, keeping comments, line ends and a byte order mark.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, Table};

use super::settings::{FORMAT, check_format};
use crate::change::Draft;
use crate::error::{Error, Result};
use crate::syntax::{layout, toml, without_bom};

/// Lets `change` edit the file at `path`, which exists only while it holds more than its format.
pub fn edit(draft: &mut Draft, path: &str, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
    let (file, bare) = (draft.load(path)?, format!("format = {FORMAT}\n"));
    let text = file.as_ref().map_or(bare.as_str(), |file| &file.text);
    let content = without_bom(text);
    let mut document: DocumentMut = content.parse().map_err(|_| Error::bug(format!("{path} is not TOML")))?;
    let before = document.to_string();
    change(&mut document);
    let after = document.to_string();
    if after == before {
        return Ok(());
    }
    if layout::with_newline(&after, "\n") == bare {
        draft.delete(file.map(|file| file.id));
        return Ok(());
    }
    let newline = file.as_ref().map_or_else(|| draft.repo().newline_in(""), |file| file.newline());
    let mark = &text[..text.len() - content.len()];
    draft.write(path, layout::with_newline(&format!("{mark}{after}"), newline))
}

/// The `[services.NAME]` tables of the file at `path`, which need not exist.
pub fn services<T: DeserializeOwned>(draft: &mut Draft, path: &str) -> Result<BTreeMap<String, T>> {
    #[derive(Deserialize)]
    struct File<T> {
        #[serde(default = "BTreeMap::new")]
        services: BTreeMap<String, T>,
    }

    let Some(file) = draft.load(path)? else { return Ok(BTreeMap::new()) };
    check_format(path, &file.text, FORMAT)?;
    Ok(toml::parse::<File<T>>(path, &file.text)?.services)
}

/// Makes `[services.NAME]` hold `service`, or removes it if that is empty. Only keys that differ are touched.
pub fn set_service<T: Serialize + DeserializeOwned>(
    draft: &mut Draft,
    path: &str,
    name: &str,
    service: &T,
) -> Result<()> {
    let keys = |service: &T| toml_edit::ser::to_document(service).map_err(|error| Error::bug(error.to_string()));
    let old = services(draft, path)?.get(name).map(keys).transpose()?.unwrap_or_default();
    let new = keys(service)?;
    edit(draft, path, |document| {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let Some(all) = document.entry("services").or_insert(implicit.into()).as_table_like_mut() else { return };
        if new.is_empty() {
            all.remove(name);
            return;
        }
        let Some(table) = all.entry(name).or_insert(toml_edit::table()).as_table_like_mut() else { return };
        for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
            table.remove(key);
        }
        for (key, item) in new.iter().filter(|(key, item)| old.get(key).map(Item::to_string) != Some(item.to_string()))
        {
            let mut item = item.clone().into_table().map_or_else(|plain| plain, Item::Table);
            let slot = table.entry(key).or_insert(Item::None);
            if let Some((value, former)) = item.as_value_mut().zip(slot.as_value()) {
                *value.decor_mut() = former.decor().clone();
            }
            *slot = item;
        }
    })
}
