//! A file or URL that a person named, shown without its credentials.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;

use url::Url;

use super::{http, read_limited};
use crate::error::{Error, Result};

/// Where to read something from. It has no `Debug`, which would print a URL's password.
#[derive(Clone)]
pub enum Location {
    File(PathBuf),
    Http(Url),
}

impl Location {
    /// Reads `text` as a URL if it has a scheme, and as a path otherwise.
    pub fn parse(text: &str) -> Result<Self> {
        if !text.contains("://") {
            return Ok(Self::File(text.into()));
        }
        // The text is never quoted: a password cannot be found in a URL that does not parse.
        let invalid = |reason: &dyn fmt::Display| {
            Error::new(format!("the URL cannot be used: {reason}"))
                .help("give a path, or an https, http or file URL with any password percent-encoded")
        };
        let url = Url::parse(text).map_err(|error| invalid(&error))?;
        match url.scheme() {
            "http" | "https" => Ok(Self::Http(url)),
            "file" => url.to_file_path().map(Self::File).map_err(|()| invalid(&"it names a file on another host")),
            scheme => Err(invalid(&format!("`{scheme}` is not a supported scheme"))),
        }
    }

    /// The whole content, within the limits on size and on time without progress.
    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => File::open(path)
                .and_then(|file| read_limited(&file, Some(file.metadata()?.len())))
                .map_err(|error| Error::io("read", path, error)),
            Self::Http(url) => http::get(url),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Http(url) => f.write_str(&without_credentials(url)),
        }
    }
}

/// Drops the user, the password and the query, which is where signed URLs keep their token.
pub(super) fn without_credentials(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
