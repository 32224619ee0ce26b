//! Self-contained HTML pages, SVG plots, tables for a terminal, and numbers as people read them.
//!
//! A [`Page`] needs no network and runs no script. All text is escaped on its way into a page or a
//! [`Drawing`], and neither takes raw markup, so a name from a user's file can only be text.
//!
//! ```
//! use advmdp_report::{Column, Line, Page, Panel, Pen, Point, figure};
//!
//! let points = vec![Point::new(10.0, 3.0), Point::new(100.0, 9.5)];
//! let line = Line { label: "tracker".to_owned(), pen: Pen::Numbered(0), points };
//! let panel = Panel { title: "Regret".to_owned(), lines: vec![line], ..Panel::default() };
//!
//! let mut page = Page::new("Tea & coffee");
//! page.panel(panel);
//! page.table(&[Column::Text("arm"), Column::Number("votes")], [["<tea>".to_owned(), figure(1234.0)]]);
//! let html = page.finish();
//! assert!(html.contains("&lt;tea&gt;") && html.contains("1,234"));
//! ```

mod axis;
mod chart;
mod drawing;
mod escape;
mod numbers;
mod page;
mod terminal;

pub use axis::Axis;
pub use chart::{Line, Panel, Pen, Point, Row, chart, guides};
pub use drawing::{Anchor, Colour, Dashes, Drawing, Font, Position, Stroke};
pub use numbers::{figure, tick};
pub use page::{Column, Page};
pub use terminal::table;
