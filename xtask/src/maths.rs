//! The header that makes rustdoc show `math` blocks as MathML, wherever the docs are built. It carries
//! every formula of the crates ready made, so it needs no network.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, RenderConfig, Storage, push_mathml};

use crate::shell::{Outcome, root};

/// Each crate that has formulas links to it.
pub(crate) const HEADER: &str = "xtask/math.html";

const SCRIPT: &str = r#"addEventListener("DOMContentLoaded", () => {
  for (const block of document.querySelectorAll("pre.language-math")) {
    const formula = formulas[block.textContent.replace(/\s/g, "")];
    if (formula) block.outerHTML = `<div style="overflow-x:auto;padding:.5em 0 1em">${formula}</div>`;
  }
});"#;

pub(crate) fn header() -> Outcome<String> {
    let mut formulas = BTreeMap::new();
    for package in fs::read_dir(root().join("crates"))? {
        collect(&package?.path().join("src"), &mut formulas)?;
    }
    let entries: String =
        formulas.iter().map(|(latex, mathml)| format!("  {latex:?}: `{mathml}`,\n")).collect();
    Ok(format!(
        "<!-- Written by `cargo xtask docs`. -->\n<script>{{\nconst formulas = {{\n{entries}}};\n{SCRIPT}\n}}</script>\n"
    ))
}

fn collect(path: &Path, formulas: &mut BTreeMap<String, String>) -> Outcome {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| collect(&entry?.path(), formulas));
    }
    for rest in fs::read_to_string(path)?.split("```math").skip(1) {
        let block = rest.split("```").next().unwrap_or_default();
        let latex = Vec::from_iter(
            block.lines().map(|line| line.trim_start().trim_start_matches(['/', '!'])),
        )
        .join(" ");
        let mathml = mathml(&latex).map_err(|cause| format!("{}: {cause}", path.display()))?;
        formulas.insert(latex.split_whitespace().collect(), mathml);
    }
    Ok(())
}

fn mathml(latex: &str) -> Outcome<String> {
    let (storage, mut mathml) = (Storage::new(), String::new());
    // The renderer would draw a mistake as an error box and carry on.
    if let Some(Err(cause)) = Parser::new(latex, &storage).find(Result::is_err) {
        return Err(cause.to_string().into());
    }
    let config = RenderConfig { display_mode: DisplayMode::Block, ..Default::default() };
    push_mathml(&mut mathml, Parser::new(latex, &storage), config)?;
    Ok(mathml)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maths_becomes_mathml_and_a_mistake_is_an_error() {
        assert!(mathml("\\frac{a}{b} < 1").unwrap().contains("<mfrac>"));
        assert!(mathml("\\nonsense").is_err());
    }
}
