//! Charts as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

const WIDTH: u32 = 900;
const HEIGHT: u32 = 380;
/// The legend has a strip of its own, so that it hides no curve.
const LEGEND_WIDTH: u32 = 190;
const LEGEND_ROWS: usize = 13;
/// The width of the area inside the axes over its height.
const ASPECT: f64 = 2.14;
const FONT: &str = "sans-serif";

/// Okabe and Ito's colours, which stay distinct for colour-blind readers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// One named line.
#[derive(Clone, Debug)]
pub struct Curve {
    /// The text in the legend.
    pub name: String,
    /// The `(x, y)` points. Those that are not finite are left out.
    pub points: Vec<(f64, f64)>,
    style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Line,
    Dots,
    Constellation,
}

impl Curve {
    /// A line through `points`.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), style: Style::Line }
    }

    /// A dot at each of `points`.
    pub fn dots(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { style: Style::Dots, ..Self::line(name, points) }
    }

    /// The same, on axes that are centred on 0 and have one scale.
    pub fn constellation(
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self { style: Style::Constellation, ..Self::line(name, points) }
    }

    /// A line through `values` at `x = 0, 1, 2, …`.
    pub fn indexed(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self::line(name, (0u32..).map(f64::from).zip(values))
    }

    fn finite(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().copied().filter(|(x, y)| x.is_finite() && y.is_finite())
    }
}

/// Curves on one pair of axes.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// The heading.
    pub title: String,
    /// The quantity and unit along the bottom.
    pub x_label: String,
    /// The quantity and unit up the side.
    pub y_label: String,
    /// The lines. The first is drawn on top.
    pub curves: Vec<Curve>,
}

/// An SVG document with the charts one below another. Names and labels are escaped.
pub fn svg(charts: &[Chart]) -> String {
    let mut document = String::new();
    {
        let size = (WIDTH, HEIGHT * charts.len() as u32);
        let root = SVGBackend::with_string(&mut document, size).into_drawing_area();
        let panels = root.split_evenly((charts.len(), 1));
        (charts.iter().zip(&panels).try_for_each(|(chart, panel)| chart.draw(panel)))
            .and_then(|()| root.present())
            .expect("drawing into a string involves no I/O");
    }
    document
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

impl Chart {
    fn draw(&self, area: &Area) -> Drawn {
        area.fill(&WHITE)?;
        let (plot, legend) = area.split_horizontally(WIDTH - LEGEND_WIDTH);
        let points = || self.curves.iter().flat_map(Curve::finite);
        let (mut x, mut y) = (span(points().map(|p| p.0), 0.0), span(points().map(|p| p.1), 0.04));
        if self.curves.iter().any(|curve| curve.style == Style::Constellation) {
            y = span(points().flat_map(|(x, y)| [x, -x, y, -y]), 0.04);
            x = ASPECT * y.start..ASPECT * y.end;
        }
        let mut axes = ChartBuilder::on(&plot)
            .caption(&self.title, (FONT, 20))
            .margin(14)
            .margin_right(30)
            .x_label_area_size(46)
            .y_label_area_size(76)
            .build_cartesian_2d(x.clone(), y.clone())?;
        axes.configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(226, 226, 226))
            .label_style((FONT, 15))
            .x_labels(9)
            .y_labels(9)
            .x_label_formatter(&|value| tick(*value, &x))
            .y_label_formatter(&|value| tick(*value, &y))
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .draw()?;

        for (i, curve) in self.curves.iter().enumerate().rev() {
            let colour = COLOURS[i % COLOURS.len()];
            let few =
                (if curve.style == Style::Line { 3 } else { 0 }..=64).contains(&curve.points.len());
            if curve.style == Style::Line {
                axes.draw_series(LineSeries::new(curve.finite(), colour.stroke_width(2)))?;
            }
            if curve.style != Style::Line || few {
                let radius = if few { 3 } else { 1 };
                axes.draw_series(
                    curve.finite().map(|at| Circle::new(at, radius, colour.filled())),
                )?;
            }
            if i < LEGEND_ROWS {
                let y = 56 + 22 * i as i32;
                match curve.style {
                    Style::Line => {
                        legend.draw(&PathElement::new([(0, y), (22, y)], colour.stroke_width(3)))?
                    }
                    _ => legend.draw(&Circle::new((11, y), 4, colour.filled()))?,
                }
                legend.draw(&Text::new(curve.name.as_str(), (28, y - 6), (FONT, 15)))?;
            }
        }
        Ok(())
    }
}

/// The range of `values`, widened by a share of itself, and never empty.
fn span(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let bounds = values.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.unwrap_or_default();
    let size = low.abs().max(high.abs());
    let margin = match high - low {
        width if width > 1e-6 * size => margin * width,
        _ if size > 0.0 => 0.1 * size,
        _ => 1.0,
    };
    low - margin..high + margin
}

fn tick(value: f64, axis: &Range<f64>) -> String {
    // Tick positions carry rounding, which single precision drops everywhere but at zero.
    let value = if value.abs() < 1e-9 * (axis.end - axis.start) { 0.0 } else { value as f32 };
    let plain = value == 0.0 || (1e-3..1e6).contains(&value.abs());
    if plain { format!("{value}") } else { format!("{value:e}") }
}
