//! The habits of a file, which an edit must follow.

use proptest::prelude::*;
use stackwright::syntax::layout;

#[derive(Clone, Copy, Debug)]
pub struct Style {
    crlf: bool,
    tabs: bool,
    bom: bool,
    last_newline: bool,
}

pub fn style() -> impl Strategy<Value = Style> {
    any::<[bool; 4]>().prop_map(|[crlf, tabs, bom, last_newline]| Style { crlf, tabs, bom, last_newline })
}

impl Style {
    pub fn apply(self, text: &str) -> String {
        let unit = if self.tabs { "\t" } else { "  " };
        let text = layout::reindent(text, ("", "  "), ("", unit));
        // A heredoc's last line must end.
        let text = if self.last_newline || text.ends_with("EOT\n") { &text } else { text.trim_end() };
        let text = if self.crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        format!("{}{text}", if self.bom { "\u{feff}" } else { "" })
    }
}
