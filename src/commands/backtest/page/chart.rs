//! A chart of bars or lines, as SVG.

use quick_xml::escape::escape;

const WIDTH: f64 = 500.0;
const HEIGHT: f64 = 230.0;
// The edges of the area that is plotted in.
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 8.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = HEIGHT - 26.0;
const WIDEST_BAR: f64 = 56.0;
/// About, for a letter of a label.
const LETTER_WIDTH: f64 = 7.5;
/// Beyond this many bars, their values would run into each other.
const MOST_VALUES_SHOWN: usize = 14;

pub struct Chart {
    pub title: &'static str,
    pub unit: &'static str,
    pub decimals: usize,
    pub marks: Marks,
    pub labels: Vec<String>,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy)]
pub enum Marks {
    Bars,
    Lines,
}

pub struct Series {
    /// For the legend, which one that stands alone is not in.
    pub name: Option<String>,
    /// A value for each label.
    pub points: Vec<Option<Point>>,
}

pub struct Point {
    pub value: f64,
    /// The class that gives it its colour.
    pub colour: &'static str,
}

/// The values that the plot's height stands for, in round steps.
struct Scale {
    step: f64,
    lowest_step: i32,
    highest_step: i32,
}

impl Scale {
    fn covering(values: impl Iterator<Item = f64> + Clone, decimals: usize) -> Self {
        let (low, high) = (values.clone().fold(0.0, f64::min), values.fold(0.0, f64::max));
        let least_step = ((high - low) / 5.0).max(0.1_f64.powi(decimals as i32));
        let power = 10_f64.powf(least_step.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|times| times * power).find(|step| *step >= least_step * 0.999);
        let step = step.unwrap_or(10.0 * power);
        Self { step, lowest_step: (low / step).floor() as i32, highest_step: ((high / step).ceil() as i32).max(1) }
    }

    fn y(&self, value: f64) -> f64 {
        let share = (value / self.step - f64::from(self.lowest_step)) / f64::from(self.highest_step - self.lowest_step);
        BOTTOM - share * (BOTTOM - TOP)
    }
}

impl Chart {
    pub fn to_html(&self) -> String {
        let points = self.series.iter().flat_map(|series| series.points.iter().flatten());
        let scale = Scale::covering(points.map(|point| point.value), self.decimals);
        let mut parts = self.axes(&scale);
        for series in &self.series {
            parts.extend(match self.marks {
                Marks::Bars => self.bars(series, &scale),
                Marks::Lines => self.line(series, &scale),
            });
        }
        let (Self { title, unit, .. }, parts) = (self, parts.join("\n"));
        format!(
            r#"<figure><figcaption>{title}<small>{unit}</small></figcaption>{}
<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}, {unit}">{parts}</svg></figure>"#,
            self.legend()
        )
    }

    fn slot_width(&self) -> f64 {
        (RIGHT - LEFT) / self.labels.len() as f64
    }

    fn x(&self, index: usize) -> f64 {
        LEFT + (index as f64 + 0.5) * self.slot_width()
    }

    fn legend(&self) -> String {
        let entry = |series: &Series| {
            let colour = series.points.iter().flatten().next()?.colour;
            Some(format!(r#"<span><i class="{colour}"></i>{}</span>"#, escape(series.name.as_deref()?)))
        };
        format!(r#"<div class="legend">{}</div>"#, self.series.iter().filter_map(entry).collect::<String>())
    }

    fn axes(&self, scale: &Scale) -> Vec<String> {
        let mut parts = Vec::new();
        let decimals = if scale.step < 1.0 { self.decimals } else { 0 };
        for value in (scale.lowest_step..=scale.highest_step).map(|steps| f64::from(steps) * scale.step) {
            let y = scale.y(value);
            parts.push(format!(r#"<line x1="{LEFT}" x2="{RIGHT}" y1="{y:.1}" y2="{y:.1}"/>"#));
            parts.push(format!(
                r#"<text x="{LEFT}" y="{y:.1}" dx="-8" dy="4" text-anchor="end">{value:.decimals$}</text>"#
            ));
        }
        let letters = self.labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) + 1;
        let every = (letters as f64 * LETTER_WIDTH / self.slot_width()).ceil().max(1.0) as usize;
        for (index, label) in self.labels.iter().enumerate().step_by(every) {
            let (x, label) = (self.x(index), escape(label));
            parts.push(format!(r#"<text x="{x:.1}" y="{BOTTOM}" dy="19" text-anchor="middle">{label}</text>"#));
        }
        parts
    }

    /// What is shown of a point when the pointer rests on it.
    fn tip(&self, series: &Series, index: usize, value: f64) -> String {
        let of_series = series.name.as_ref().map_or(String::new(), |name| format!(", {name}"));
        let text = format!("{}{of_series}: {value:.decimals$}", self.labels[index], decimals = self.decimals);
        format!("<title>{}</title>", escape(text))
    }

    fn bars(&self, series: &Series, scale: &Scale) -> Vec<String> {
        let (width, decimals) = ((self.slot_width() * 0.7).min(WIDEST_BAR), self.decimals);
        let mut parts = Vec::new();
        for (index, point) in series.points.iter().enumerate() {
            let Some(Point { value, colour }) = *point else { continue };
            let (x, tip) = (self.x(index), self.tip(series, index, value));
            let (left, top) = (x - width / 2.0, scale.y(value.max(0.0)));
            let height = scale.y(value.min(0.0)) - top;
            parts.push(format!(
                r#"<rect class="{colour}" x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}" rx="2">{tip}</rect>"#
            ));
            if self.labels.len() <= MOST_VALUES_SHOWN {
                parts.push(format!(
                    r#"<text class="value" x="{x:.1}" y="{top:.1}" dy="-5" text-anchor="middle">{value:.decimals$}</text>"#
                ));
            }
        }
        parts
    }

    /// It is broken where there is no value.
    fn line(&self, series: &Series, scale: &Scale) -> Vec<String> {
        let (mut parts, mut last) = (Vec::new(), None);
        for (index, point) in series.points.iter().enumerate() {
            let from = last.take();
            let Some(Point { value, colour }) = *point else { continue };
            let (x, y, tip) = (self.x(index), scale.y(value), self.tip(series, index, value));
            parts.extend(from.map(|from| format!(r#"<path class="{colour}" d="M{from}L{x:.1} {y:.1}"/>"#)));
            parts.push(format!(r#"<circle class="{colour}" cx="{x:.1}" cy="{y:.1}" r="3">{tip}</circle>"#));
            last = Some(format!("{x:.1} {y:.1}"));
        }
        parts
    }
}
