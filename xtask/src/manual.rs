//! The manual as web pages. The README becomes the front page, and links to the API's docs too.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, html};

use crate::shell::{Outcome, root};

const STYLE: &str = "body{font:16px/1.5 system-ui,sans-serif;max-width:56rem;margin:2rem auto;padding:0 1rem}\
img{max-width:100%}pre{font-size:.8rem;background:#f6f6f6;padding:.8rem;overflow-x:auto}table{display:block;overflow-x:auto;border-collapse:collapse}\
th,td{text-align:left;vertical-align:top;padding:.2rem 1rem .2rem 0;border-bottom:1px solid #ddd}";

/// Writes the pages into `out`, which already has the API's docs.
pub(crate) fn write(out: &Path) -> Outcome {
    let mut crates = Vec::new();
    for package in fs::read_dir(root().join("crates"))? {
        let name = package?.file_name().to_string_lossy().into_owned();
        let page = format!("{}/index.html", name.replace('-', "_"));
        crates.extend(out.join(&page).exists().then(|| format!("- [`{name}`]({page})\n")));
    }
    crates.sort();
    let front = format!(
        "{}\n## The Rust API\n\n{}",
        fs::read_to_string(root().join("README.md"))?,
        crates.concat()
    );
    fs::write(out.join("index.html"), page(&front, ""))?;
    ["docs", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"]
        .into_iter()
        .try_for_each(|name| copy(Path::new(name), out))
}

fn copy(path: &Path, out: &Path) -> Outcome {
    let source = root().join(path);
    if source.is_dir() {
        fs::create_dir_all(out.join(path))?;
        return fs::read_dir(source)?
            .try_for_each(|entry| copy(&path.join(entry?.file_name()), out));
    }
    if path.extension().is_some_and(|extension| extension == "md") {
        let up = "../".repeat(path.components().count() - 1);
        return Ok(fs::write(
            out.join(path).with_extension("html"),
            page(&fs::read_to_string(source)?, &up),
        )?);
    }
    Ok(fs::copy(source, out.join(path)).map(drop)?)
}

/// `up` leads from the page to the front page's folder.
fn page(markdown: &str, up: &str) -> String {
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter().map(
        |(mut event, range)| {
            match &mut event {
                Event::Start(Tag::Link { dest_url, .. }) if !dest_url.contains("://") => {
                    *dest_url = dest_url.replace(".md", ".html").into()
                }
                Event::Start(Tag::Heading { id, .. }) => {
                    let words = markdown[range]
                        .trim_start_matches('#')
                        .trim()
                        .to_lowercase()
                        .replace(' ', "-");
                    *id = Some(
                        words
                            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
                            .into(),
                    );
                }
                _ => {}
            }
            event
        },
    );
    let mut page = format!(
        "<!DOCTYPE html>\n<meta charset=\"utf-8\"><title>advmdp</title><style>{STYLE}</style>\n<nav><a href=\"{up}index.html\">Front page</a></nav>\n"
    );
    html::push_html(&mut page, events);
    page
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_lead_to_pages_and_headings() {
        let page = super::page("## Noise, `objectives`\n[a](data.md#replay)", "../");
        assert!(
            page.contains("id=\"noise-objectives\"") && page.contains("href=\"data.html#replay\"")
        );
    }
}
