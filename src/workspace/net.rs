//! The one place where an HTTP client is set up.

use std::net::IpAddr;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

/// A client that returns error statuses as replies, and doesn't send loopback through a proxy.
pub fn agent(url: &str, timeout: Duration, most_redirects: u32) -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        // A company's own certificate authority is among the system's, or in `SSL_CERT_FILE`.
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .max_redirects(most_redirects)
        .timeout_connect(Some(Duration::from_secs(20)).filter(|connect| *connect < timeout))
        .timeout_global(Some(timeout))
        .user_agent(concat!("llmwiki/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) { config.proxy(None) } else { config }.build().into()
}

pub fn is_web_address(url: &str) -> bool {
    url.parse::<Uri>().is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some())
}

fn is_loopback(url: &str) -> bool {
    let is_local = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    };
    url.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(is_local))
}

/// An address without its user name and password.
pub fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host = rest.split('/').next().and_then(|authority| authority.rfind('@')).map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}
