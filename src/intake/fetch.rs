//! Downloading one document, over http(s) only, within a time and a size.

use std::io::Read;
use std::time::{Duration, Instant};

use ureq::Body;
use ureq::http::Response;
use url::Url;

use super::convert::{Format, extension_for, refresh_target};
use crate::workspace::{Cause, SOURCE_LIMIT, net};

const MOST_REDIRECTS: usize = 10;
/// A page that only sends its reader on is no larger.
const LARGEST_SIGNPOST: usize = 32_000;

pub struct Download {
    /// `None` for text.
    pub format: Option<Format>,
    /// What a file of that format is called.
    pub extension: String,
    pub bytes: Vec<u8>,
    /// After any redirects.
    pub url: String,
}

/// Redirects are followed here, since the client knows neither a `Location` in UTF-8 nor a page's own refresh.
pub fn fetch(url: &str, extension: &str, timeout: Duration) -> Result<Download, Cause> {
    let failed = |error: ureq::Error| match error {
        ureq::Error::Timeout(_) => {
            Cause::other(format!("timed out after {} s", timeout.as_secs()), "try again, with a longer --timeout")
        }
        other => Cause::other(
            format!("can't be fetched: {other}"),
            net::hint_for(&other, url).unwrap_or("check the address and the network"),
        ),
    };
    let (mut url, began) = (url.to_owned(), Instant::now());
    for _ in 0..=MOST_REDIRECTS {
        if !net::is_web_address(&url) {
            return Err(Cause::other("is not an http(s) address", "give a web address, or the path of a file"));
        }
        let agent = net::agent(&url, timeout.saturating_sub(began.elapsed()), 0);
        let agent = agent.map_err(|fault| Cause::other(format!("is not fetched: {}", fault.message), fault.hint))?;
        let response = agent.get(&url).call().map_err(failed)?;
        // A password goes no further than the address that it was given with.
        let from = Url::parse(&net::without_credentials(&url)).ok();
        let onward = |target: &str| Some(from.as_ref()?.join(target).ok()?.as_str().split('#').next()?.to_owned());
        let location = if response.status().is_redirection() { response.headers().get("location") } else { None };
        if let Some(next) = location.and_then(|location| onward(&String::from_utf8_lossy(location.as_bytes()))) {
            url = next;
            continue;
        }
        let download = read(response, &url, extension, failed)?;
        let may_lead_on = download.format == Some(Format::Html) && download.bytes.len() <= LARGEST_SIGNPOST;
        match may_lead_on.then(|| onward(&refresh_target(&download.bytes)?)).flatten() {
            Some(next) if next != download.url => url = next,
            _ => return Ok(download),
        }
    }
    Err(Cause::other(format!("redirects more than {MOST_REDIRECTS} times"), "save it from a browser, and add the file"))
}

fn read(
    mut response: Response<Body>,
    url: &str,
    extension: &str,
    failed: impl Fn(ureq::Error) -> Cause,
) -> Result<Download, Cause> {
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
    let declared = extension_for(response.body().mime_type().unwrap_or_default());
    let extension = if bytes.starts_with(b"%PDF-") { "pdf" } else { declared.unwrap_or(extension) };
    let format = Format::of_extension(extension);
    let parameters =
        response.headers().get("content-type").and_then(|kind| kind.to_str().ok()).unwrap_or_default().split(';');
    let charset =
        parameters.filter_map(|it| it.split_once('=')).find(|(key, _)| key.trim().eq_ignore_ascii_case("charset"));
    let charset = charset
        .and_then(|(_, label)| encoding_rs::Encoding::for_label(label.trim().trim_matches(['"', '\'']).as_bytes()));
    if let Some(encoding) = charset
        && matches!(format, None | Some(Format::Html | Format::Subtitles))
    {
        // The mark outranks whatever the page says of its own encoding.
        bytes = format!("\u{feff}{}", encoding.decode(&bytes).0).into_bytes();
    }
    Ok(Download { format, extension: extension.to_ascii_lowercase(), bytes, url: net::without_credentials(url) })
}
