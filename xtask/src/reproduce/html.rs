//! The report as one self-contained page.

use html_escape::encode_text;
use simulate::plot::svg;

use super::report::{COLUMNS, Report, tally};

const STYLE: &str = "
body { font: 16px/1.5 sans-serif; max-width: 920px; margin: 2em auto; padding: 0 1em; color: #222 }
h2 { margin-top: 2em } nav a { margin-right: .8em; white-space: nowrap }
svg { max-width: 100%; height: auto } ol { font-size: 14px }
table { border-collapse: collapse } th, td { padding: .15em .9em; text-align: left }
th { border-bottom: 1px solid #888 } tr:nth-child(even) { background: #f5f5f5 }
tr > :nth-child(3), tr > :nth-child(4) { text-align: right; font-variant-numeric: tabular-nums }
.matches > :nth-child(5) { color: #00694d } .differs > :nth-child(5) { color: #b34700 }";

pub fn page(reports: &[Report]) -> String {
    let link = |Report { name, .. }: &Report| format!("<a href=\"#{name}\">{name}</a> ");
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <title>Liapunov: reproduction</title>\n<style>{STYLE}</style>\n\
         <h1>The papers, reproduced</h1>\n<p>{}</p>\n\
         <p>The thesis leaves out parts of each set-up. They were chosen to fit its numbers, so a \
         match is weaker evidence than a blind reproduction would be.</p>\n\
         <nav>{}</nav>\n{}</html>\n",
        tally(reports),
        reports.iter().map(link).collect::<String>(),
        reports.iter().map(section).collect::<String>(),
    )
}

fn section(Report { name, findings }: &Report) -> String {
    let (notes, numbers) = findings.footnotes();
    let mut rows = String::new();
    for (row, number) in findings.rows.iter().zip(numbers) {
        let (verdict, cells) = (<&str>::from(row.verdict), elements("td", row.cells(3)));
        let note = number.map(|number| number.to_string()).unwrap_or_default();
        rows += &format!("<tr class=\"{verdict}\">{cells}<td>{note}</td></tr>\n");
    }
    format!(
        "<h2 id=\"{name}\">{name}: {}</h2>\n<p>{}</p>\n{}\
         <table>\n<tr>{}<th>note</th></tr>\n{rows}</table>\n<ol>{}</ol>\n",
        encode_text(&findings.title),
        encode_text(&findings.setup),
        findings.charts.chunks(1).map(svg).collect::<String>(),
        elements("th", COLUMNS),
        elements("li", notes),
    )
}

fn elements(tag: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().map(|text| format!("<{tag}>{}</{tag}>", encode_text(&text))).collect()
}
