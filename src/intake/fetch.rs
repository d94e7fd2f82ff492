//! Downloading one document, over http(s) only, within a time and a size.

use std::io::Read;
use std::time::Duration;

use ureq::ResponseExt;

use super::Format;
use crate::workspace::{Cause, SOURCE_LIMIT, net};

pub struct Download {
    /// `None` for text.
    pub format: Option<Format>,
    pub bytes: Vec<u8>,
    /// After any redirects.
    pub url: String,
}

pub fn fetch(url: &str, extension: &str, timeout: Duration) -> Result<Download, Cause> {
    if !net::is_web_address(url) {
        return Err(Cause::other("is not an http(s) address", "give a web address, or the path of a file"));
    }
    let failed = |error: ureq::Error| match error {
        ureq::Error::Timeout(_) => {
            Cause::other(format!("timed out after {} s", timeout.as_secs()), "try again, with a longer --timeout")
        }
        other => Cause::other(format!("can't be fetched: {other}"), "check the address and the network"),
    };
    let mut response = net::agent(url, timeout, 10).get(url).call().map_err(failed)?;
    if !response.status().is_success() {
        let hint = "check the address; if it needs a login, save it from a browser and add the file";
        return Err(Cause::other(format!("answered HTTP {}", response.status()), hint));
    }
    let too_large = Cause::TooLarge { limit: SOURCE_LIMIT };
    if response.body().content_length().is_some_and(|length| length > SOURCE_LIMIT) {
        return Err(too_large);
    }
    // Counted after decompression.
    let mut bytes = Vec::new();
    response
        .body_mut()
        .as_reader()
        .take(SOURCE_LIMIT + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| failed(error.into()))?;
    if bytes.len() as u64 > SOURCE_LIMIT {
        return Err(too_large);
    }
    let format = match response.body().mime_type().unwrap_or_default().to_ascii_lowercase().as_str() {
        _ if bytes.starts_with(b"%PDF-") => Some(Format::Pdf),
        "text/html" | "application/xhtml+xml" => Some(Format::Html),
        "application/pdf" => Some(Format::Pdf),
        "application/x-ipynb+json" => Some(Format::Notebook),
        word if word.ends_with("wordprocessingml.document") => Some(Format::Docx),
        _ => Format::of_extension(extension),
    };
    let charset = response.body().charset().and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
    if let Some(encoding) = charset.filter(|_| matches!(format, None | Some(Format::Html))) {
        // The mark outranks whatever the page says of its own encoding.
        bytes = format!("\u{feff}{}", encoding.decode(&bytes).0).into_bytes();
    }
    Ok(Download { format, bytes, url: net::without_credentials(&response.get_uri().to_string()) })
}
