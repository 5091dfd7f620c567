//! Line plots, as SVG files.

use std::ops::Range;
use std::path::Path;

use anyhow::Context;
use plotters::prelude::*;

/// A name for the legend, and points.
pub type Series = (String, Vec<(f64, f64)>);

/// The values' range, with zero in it.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((0.0f64, 0.0f64), |(low, high), v| (low.min(v), high.max(v)));
    low..if high > low { high + 0.04 * (high - low) } else { low + 1.0 }
}

pub fn lines(path: &Path, title: &str, x: &str, y: &str, series: &[Series]) -> anyhow::Result<()> {
    let points = || series.iter().flat_map(|(_, points)| points);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (720, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(title, ("sans-serif", 20))
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(span(points().map(|p| p.0)), span(points().map(|p| p.1)))?;
        chart.configure_mesh().x_desc(x).y_desc(y).max_light_lines(0).draw()?;
        for (i, (name, points)) in series.iter().enumerate() {
            let style = Palette99::pick(i).stroke_width(2);
            let line = chart.draw_series(LineSeries::new(points.iter().copied(), style))?;
            line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::LowerRight)
            .background_style(WHITE)
            .border_style(BLACK)
            .draw()?;
    }
    std::fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))
}
