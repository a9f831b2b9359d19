//! A page that compares the runs of one day. It needs no other file, and has no script.

mod chart;

use quick_xml::escape::escape;

use self::chart::{Chart, Marks, Point, Series};
use super::{
    day::Day,
    figures::{FIGURE_COLUMNS, FigureColumn, Figures},
    hours::Hour,
};

const STYLE: &str = include_str!("page.css");
const COLOURS: [&str; 6] = ["s0", "s1", "s2", "s3", "s4", "s5"];

/// One playing of the day.
pub struct Run {
    /// What sets it apart from the others, such as "40 riders".
    pub name: String,
    pub figures: Figures,
    pub hours: Vec<Hour>,
}

fn colour_of(run: usize) -> &'static str {
    COLOURS[run % COLOURS.len()]
}

/// `assumptions` are sentences.
pub fn page(title: &str, day: &Day, runs: &[Run], assumptions: &[String]) -> String {
    let draw = |charts: Vec<Chart>| charts.iter().map(Chart::to_html).collect::<Vec<_>>().join("\n");
    let assumptions: Vec<_> = assumptions.iter().map(|sentence| format!("<li>{}</li>", escape(sentence))).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}: Nearhand backtest</title>
<style>{STYLE}</style>
<main>
<h1>{title}</h1>
<p>{orders} orders, played through Nearhand's own rules and matching. Delay is how much later an order reaches its door
than it should have, with a rider of its own waiting at the restaurant.</p>
<div class="table">{table}</div>
<h2>By number of riders</h2>
<div class="charts">{by_riders}</div>
<h2>By hour</h2>
<div class="charts">{by_hour}</div>
<h2>What was assumed</h2>
<ul>{assumptions}</ul>
</main>
</html>
"#,
        title = escape(title),
        orders = day.orders.len(),
        table = table(runs),
        by_riders = draw(charts_by_run(runs)),
        by_hour = draw(charts_by_hour(day, runs)),
        assumptions = assumptions.concat(),
    )
}

fn table(runs: &[Run]) -> String {
    let headings =
        FIGURE_COLUMNS.map(|FigureColumn { heading, unit, .. }| format!("<th>{heading}<small>{unit}</small></th>"));
    let row = |run: &Run| {
        // A run's name stands for its number of riders.
        let cells: Vec<_> = FIGURE_COLUMNS[1..].iter().map(|column| (column.show)(&run.figures)).collect();
        format!("<tr><td>{}</td><td>{}</td></tr>", escape(&run.name), cells.join("</td><td>"))
    };
    format!("<table><tr>{}</tr>\n{}</table>", headings.concat(), runs.iter().map(row).collect::<Vec<_>>().join("\n"))
}

fn charts_by_run(runs: &[Run]) -> Vec<Chart> {
    let chart = |title, unit, decimals, value_of: fn(&Figures) -> Option<f64>| {
        let point =
            |(index, run): (usize, &Run)| Some(Point { value: value_of(&run.figures)?, colour: colour_of(index) });
        let series = vec![Series { name: None, points: runs.iter().enumerate().map(point).collect() }];
        let labels = runs.iter().map(|run| run.name.clone()).collect();
        Chart { title, unit, decimals, marks: Marks::Bars, labels, series }
    };
    let has_promises = runs.iter().any(|run| run.figures.on_time.is_some());
    vec![
        chart("Mean delay", "minutes", 1, |day| Some(day.delay_min)),
        if has_promises {
            chart("On time", "per cent of the orders with a deadline", 1, |day| Some(day.on_time? * 100.0))
        } else {
            chart("Delay that 99 orders in 100 are within", "minutes", 1, |day| Some(day.delay_p99_min))
        },
        chart("Undelivered", "orders", 0, |day| Some(day.undelivered as f64)),
        chart("Work done", "orders a rider-hour", 2, |day| Some(day.orders_per_rider_hour)),
    ]
}

fn charts_by_hour(day: &Day, runs: &[Run]) -> Vec<Chart> {
    let hours = runs.first().map_or(&[][..], |run| &run.hours);
    let span_s = hours.first().zip(hours.last()).map_or(0, |(first, last)| last.starts_s - first.starts_s);
    let format = if span_s < 86_400 { "%H:%M" } else { "%-d %b %H:%M" };
    let labels: Vec<_> = hours.iter().map(|hour| day.show(hour.starts_s, format)).collect();
    let lines = |title, unit, decimals, value_of: fn(&Hour) -> Option<f64>| {
        let line = |(index, run): (usize, &Run)| {
            let point = |hour| Some(Point { value: value_of(hour)?, colour: colour_of(index) });
            Series { name: Some(run.name.clone()), points: run.hours.iter().map(point).collect() }
        };
        let series = runs.iter().enumerate().map(line).collect();
        Chart { title, unit, decimals, marks: Marks::Lines, labels: labels.clone(), series }
    };
    let points = hours.iter().map(|hour| Some(Point { value: hour.orders as f64, colour: "plain" })).collect();
    let series = vec![Series { name: None, points }];
    vec![
        Chart {
            title: "Orders",
            unit: "by when they were ready",
            decimals: 0,
            marks: Marks::Bars,
            labels: labels.clone(),
            series,
        },
        lines("Mean delay", "minutes", 1, Hour::delay_min),
        lines("Riders at work", "with an order, on average", 1, |hour| Some(hour.busy_riders())),
        lines("Undelivered", "orders", 0, |hour| Some((hour.orders - hour.delivered) as f64)),
    ]
}
