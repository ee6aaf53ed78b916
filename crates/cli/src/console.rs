//! What the commands show while they run and when they end.

use std::fmt::Display;
use std::io::Write;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

pub fn print_summary(summary: &(impl Serialize + Display), json: bool) -> Result<()> {
    write_summary(std::io::stdout(), summary, json)
}

pub fn write_summary(
    mut to: impl Write,
    summary: &(impl Serialize + Display),
    json: bool,
) -> Result<()> {
    let text = if json { serde_json::to_string(summary)? } else { summary.to_string() };
    Ok(writeln!(to, "{text}")?)
}

/// It shows only on a terminal.
pub fn progress_bar(frames: Option<u64>) -> Result<ProgressBar> {
    let (bar, template) = match frames {
        Some(frames) => (ProgressBar::new(frames), "{wide_bar} {percent}% ({eta} left)"),
        None => (ProgressBar::no_length(), "{spinner} {human_pos} samples"),
    };
    Ok(bar
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear))
}
