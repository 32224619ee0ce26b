//! An HTML page in which text can only be text.

use crate::chart::{PHONE_WIDTH, Panel, Row, WIDTH, chart_of_width};
use crate::drawing::Drawing;
use crate::escape::escaped;

const STYLE: &str = include_str!("page.css");

/// On a phone, each row of a table with more columns than this becomes a list of labelled values.
const MOST_NARROW_COLUMNS: usize = 4;

/// A cell with a longer word than this may break it. Other cells keep their words whole.
const LONGEST_WHOLE_WORD: usize = 14;

/// A table's column.
#[derive(Clone, Copy, Debug)]
pub enum Column<'a> {
    /// Aligned left, under this name.
    Text(&'a str),
    /// Aligned right, under this name.
    Number(&'a str),
}

impl Column<'_> {
    fn name(self) -> String {
        let (Self::Text(name) | Self::Number(name)) = self;
        escaped(name)
    }

    fn class(self) -> &'static str {
        match self {
            Self::Text(_) => "",
            Self::Number(_) => " class=\"number\"",
        }
    }
}

/// A page under construction.
#[derive(Clone, Debug)]
pub struct Page {
    html: String,
}

impl Page {
    /// A page that starts with its `title`.
    pub fn new(title: &str) -> Self {
        let title = escaped(title);
        let html = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>\n"
        );
        Self { html }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: &str) {
        self.element("h2", text);
    }

    /// Starts a part of a section.
    pub fn subheading(&mut self, text: &str) {
        self.element("h3", text);
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: &str) {
        self.element("p", text);
    }

    /// Adds text whose line breaks and spaces are kept.
    pub fn code(&mut self, text: &str) {
        self.element("pre", text);
    }

    /// Adds a list with bullets.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) {
        self.html += "<ul>\n";
        for item in items {
            self.element("li", item.as_ref());
        }
        self.html += "</ul>\n";
    }

    /// Adds a plot. On a phone, one that is too wide to shrink scrolls sideways.
    pub fn plot(&mut self, drawing: &Drawing) {
        self.html += &format!("<figure>{drawing}</figure>\n");
    }

    /// Adds a plot that fits any screen. `draw` makes it for a width in pixels: once for a desktop, and
    /// once for a phone.
    pub fn fitted(&mut self, draw: impl Fn(f64) -> Drawing) {
        for (class, width) in [("broad", WIDTH), ("narrow", PHONE_WIDTH)] {
            self.html += &format!("<figure class=\"{class}\">{}</figure>\n", draw(width));
        }
    }

    /// Adds panels side by side over one legend. A phone shows them one under another.
    pub fn panels(&mut self, row: Row) {
        let rows = [row];
        self.fitted(|width| chart_of_width(&rows, width));
    }

    /// Adds a plot of one panel.
    pub fn panel(&mut self, panel: Panel) {
        self.panels(vec![panel]);
    }

    /// Adds a link to the file at `path` within the page's own folder.
    pub fn link(&mut self, text: &str, path: &str) {
        self.html += &format!("<p><a href=\"./{}\">{}</a></p>\n", escaped(path), escaped(text));
    }

    /// Adds a part that starts folded away under its `summary`.
    pub fn folded(&mut self, summary: &str, fill: impl FnOnce(&mut Self)) {
        self.html += "<details>";
        self.element("summary", summary);
        fill(self);
        self.html += "</details>\n";
    }

    /// Adds a table that fits the width of the screen. Each row has a cell for each of the `columns`.
    pub fn table(
        &mut self,
        columns: &[Column],
        rows: impl IntoIterator<Item = impl AsRef<[String]>>,
    ) {
        let is_wide = columns.len() > MOST_NARROW_COLUMNS;
        self.html += if is_wide { "<table class=\"wide\">" } else { "<table>" };
        self.html += "\n<thead><tr>";
        for column in columns {
            self.html += &format!("<th{}>{}</th>", column.class(), column.name());
        }
        self.html += "</tr></thead>\n";
        for row in rows {
            self.html += "<tr>";
            for (cell, column) in row.as_ref().iter().zip(columns) {
                let label = if is_wide {
                    format!(" data-label=\"{}\"", column.name())
                } else {
                    String::new()
                };
                let is_long = |word: &str| word.chars().count() > LONGEST_WHOLE_WORD;
                let long = if cell.split([' ', '-']).any(is_long) { " data-long" } else { "" };
                self.html += &format!("<td{}{label}{long}>{}</td>", column.class(), escaped(cell));
            }
            self.html += "</tr>\n";
        }
        self.html += "</table>\n";
    }

    /// The whole page.
    pub fn finish(self) -> String {
        self.html + "</body>\n</html>\n"
    }

    fn element(&mut self, tag: &str, text: &str) {
        self.html += &format!("<{tag}>{}</{tag}>\n", escaped(text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_in_escapes_its_text() {
        let text = "\"><script>\u{1b}";
        let mut page = Page::new(text);
        for add in [Page::heading, Page::subheading, Page::paragraph, Page::code] {
            add(&mut page, text);
        }
        page.folded(text, |page| page.list([text]));
        page.link(text, text);
        page.table(&[Column::Text(text); 5], [vec![text.to_owned(); 5]]);
        let html = page.finish();
        assert!(!html.contains("<script") && !html.contains('\u{1b}'));
        assert_eq!(html.matches("&quot;&gt;&lt;script&gt;").count(), 25);
    }

    #[test]
    fn only_a_long_word_may_be_broken() {
        let mut page = Page::new("");
        page.table(&[Column::Text("of")], [["the environment".to_owned()], ["f".repeat(64)]]);
        let html = page.finish();
        assert!(html.contains("<td>the environment") && html.contains("<td data-long>f"));
    }
}
