//! Rustdoc without warnings, with its `math` blocks turned into MathML, which needs no network.

use std::fs;
use std::path::Path;

use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, RenderConfig, Storage, push_mathml};

use crate::shell::{Outcome, RUST_CRATES, cargo, run, target};

const OPENING: &str = "<pre class=\"language-math\"><code>";
const CLOSING: &str = "</code></pre>";

pub(crate) fn build() -> Outcome {
    let mut doc = cargo(&["doc", "--locked", "--no-deps", "--lib"]);
    run(doc
        .args(RUST_CRATES)
        .args(["--exclude", "advmdp-tests"])
        .env("RUSTDOCFLAGS", "-D warnings"))?;
    render_folder(&target().join("doc"))?;
    eprintln!("the API's docs start at {}", target().join("doc/mdp_core/index.html").display());
    Ok(())
}

fn render_folder(folder: &Path) -> Outcome {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            render_folder(&path)?;
        } else if path.extension().is_some_and(|extension| extension == "html") {
            let page = fs::read_to_string(&path)?;
            if page.contains(OPENING) {
                fs::write(
                    &path,
                    render(&page).map_err(|cause| format!("{}: {cause}", path.display()))?,
                )?;
            }
        }
    }
    Ok(())
}

fn render(page: &str) -> Outcome<String> {
    let mut parts = page.split(OPENING);
    let mut rendered = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (escaped, rest) = part.split_once(CLOSING).ok_or("a math block has no end")?;
        let entities =
            [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
        let latex = entities
            .iter()
            .fold(escaped.to_owned(), |text, (entity, plain)| text.replace(entity, plain));
        let storage = Storage::new();
        // The renderer would draw a mistake as an error box and carry on.
        if let Some(Err(cause)) = Parser::new(&latex, &storage).find(Result::is_err) {
            return Err(cause.to_string().into());
        }
        rendered += "<div style=\"overflow-x:auto;padding:.5em 0 1em\">";
        push_mathml(
            &mut rendered,
            Parser::new(&latex, &storage),
            RenderConfig { display_mode: DisplayMode::Block, ..Default::default() },
        )?;
        rendered += "</div>";
        rendered += rest;
    }
    Ok(rendered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maths_becomes_mathml_and_a_mistake_is_an_error() {
        let page =
            render(&format!("before{OPENING}\\frac{{a}}{{b}} &lt; 1{CLOSING}after")).unwrap();
        assert!(
            page.starts_with("before<div")
                && page.contains("<mfrac>")
                && page.ends_with("</div>after")
        );
        assert!(render(&format!("{OPENING}\\nonsense{CLOSING}")).is_err());
    }
}
