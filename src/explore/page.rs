//! Builds the page as one HTML file. Its JavaScript modules are data URLs in an import map. So the
//! same text works from the server and from a file, with no further requests and no bundler.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::value::RawValue;
use ublc_document::json::{self, Json};

use super::Start;

/// The scripts and the styles under `web/page/`, which `build.rs` lists.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// The Content Security Policy. The page cannot load other resources, and can connect only to its
/// own server. Browsers that support Trusted Types also refuse to turn any text into markup.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; \
    style-src 'unsafe-inline'; img-src data:; connect-src 'self'; base-uri 'none'; \
    form-action 'none'; require-trusted-types-for 'script'";

/// Returns the page. With `answers`, the page is a handout and needs no server.
pub fn html(start: &Start, answers: Option<Json>) -> String {
    const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b'#');
    let modules = FILES.iter().filter(|it| it.0.ends_with(".js")).map(|(name, text)| {
        let text = utf8_percent_encode(text, RESERVED);
        (format!("page/{name}"), format!("data:text/javascript,{text}//%23 sourceURL={name}"))
    });
    let imports = in_script(&json::object! { "imports": json::map(modules) });
    let start = in_script(&json::object! { "start": start, "answers": answers });
    let styles: String = FILES.iter().filter(|it| it.0.ends_with(".css")).map(|it| it.1).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ublc explorer</title>
<link rel="icon" href="data:,">
<style>{styles}</style>
<script type="importmap">{imports}</script>
<script type="application/json" id="given">{start}</script>
<script type="module">import "page/main.js";</script>
</head>
<body><noscript>The explorer needs JavaScript.</noscript></body>
</html>
"#
    )
}

/// Escapes `<`, so that the JSON cannot close the `<script>` element or open an HTML comment.
fn in_script(json: &RawValue) -> String {
    json.get().replace('<', r"\u003c")
}
