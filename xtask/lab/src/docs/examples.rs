//! Runs the manual's commands as they are written, and follows its links.
//!
//! A fenced block tagged with a file name, as in `toml first.toml`, is saved under that name. Then
//! each line of an `sh` block that starts with `advmdp` is run, in one scratch folder for each page.
//! The Rust blocks are doctests, and the Python ones belong to the Python tests.

use std::fs;
use std::path::Path;
use std::process::Command;

use mdp_core::{Result, ensure};

use crate::workspace::{command_line, output, root};

pub(super) fn run_all() -> Result<()> {
    let mut pages = vec![root().join("README.md")];
    pages.extend(
        fs::read_dir(root().join("docs"))?
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.extension() == Some("md".as_ref())),
    );
    let mut commands = 0;
    for page in pages {
        let text = fs::read_to_string(&page)?;
        commands += check_links(&page, &text)
            .and_then(|()| run_page(&text))
            .map_err(|error| error.at(page.display()))?;
    }
    ensure!(commands > 0, "the manual has no commands to run");
    println!("ran {commands} commands from the manual");
    Ok(())
}

fn check_links(page: &Path, text: &str) -> Result<()> {
    let prose = text.split("```").step_by(2);
    for link in prose
        .flat_map(|prose| prose.split("](").skip(1))
        .filter_map(|rest| rest.split([')', '#']).next())
    {
        ensure!(
            link.is_empty() || link.contains("://") || page.with_file_name(link).exists(),
            "the link to {link} leads nowhere"
        );
    }
    Ok(())
}

fn run_page(text: &str) -> Result<usize> {
    let (folder, mut commands) = (tempfile::tempdir()?, 0);
    for (tag, body) in
        text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    {
        match tag.split_whitespace().collect::<Vec<_>>()[..] {
            [_, name] => fs::write(folder.path().join(name), body)?,
            ["sh"] => {
                for arguments in body.lines().filter_map(|line| line.strip_prefix("advmdp ")) {
                    let script = format!("\"$0\" {arguments}");
                    output(
                        Command::new("sh")
                            .args(["-c", &script])
                            .arg(command_line()?)
                            .current_dir(&folder),
                    )?;
                    commands += 1;
                }
            }
            _ => {}
        }
    }
    Ok(commands)
}
