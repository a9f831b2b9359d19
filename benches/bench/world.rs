//! A city's riders, zones and places to ask about.

use nearhand::{
    city::City,
    spatial::{METRES_PER_DEGREE, Position},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

/// About what a rider covers between two pings.
const STEP_M: f64 = 20.0;

pub struct World {
    pub city: City,
    pub riders: Vec<Position>,
    /// Drawn as the riders are.
    pub places: Vec<Position>,
}

impl World {
    /// 100,000 riders in 30 km by 30 km.
    pub fn reference() -> Self {
        Self::new(100_000, Position::new(37.5665, 126.978).unwrap(), 1)
    }

    pub fn new(riders: usize, centre: Position, seed: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let city = City::new(centre, 30_000.0, &mut random);
        let [riders, places] = [riders, 50_000].map(|count| (0..count).map(|_| city.place(&mut random)).collect());
        Self { city, riders, places }
    }

    /// Three pings from every rider, each a step from the last, so that every one moves it.
    pub fn pings(&self) -> impl Iterator<Item = (usize, Position)> {
        let mut random = StdRng::seed_from_u64(2);
        let bearings: Vec<f64> = self.riders.iter().map(|_| random.random_range(0.0..360.0)).collect();
        (0..3 * self.riders.len()).map(move |ping| {
            // In no order that a cache could profit from.
            let (rider, turn) = (ping * 7_919 % self.riders.len(), ping / self.riders.len());
            (rider, self.riders[rider].travel(bearings[rider] + 120.0 * turn as f64, STEP_M / 3.0_f64.sqrt()))
        })
    }

    /// West, south, east and north of the square about a place that just holds `count` riders.
    pub fn square_holding(&self, centre: Position, count: usize) -> [f64; 4] {
        let squeeze = centre.lat().to_radians().cos();
        let reach =
            |rider: &Position| (rider.lat() - centre.lat()).abs().max((rider.lon() - centre.lon()).abs() * squeeze);
        let mut reaches: Vec<_> = self.riders.iter().map(reach).collect();
        let half = *reaches.select_nth_unstable_by(count, f64::total_cmp).1;
        [centre.lon() - half / squeeze, centre.lat() - half, centre.lon() + half / squeeze, centre.lat() + half]
    }

    /// Hexagons that tile the city, so that every rider is in one.
    pub fn zones(&self, count: usize) -> Vec<Value> {
        let side_m = self.city.width_m() / (count as f64 * 1.5 * 3.0_f64.sqrt()).sqrt();
        let (pitch_m, half_m) = (side_m * 3.0_f64.sqrt(), self.city.width_m() / 2.0);
        let across = (self.city.width_m() / pitch_m).round() as usize;
        let zone = |number: usize| {
            let (row, column) = (number / across, number % across);
            let (east, north) =
                ((column as f64 + (row % 2) as f64 / 2.0) * pitch_m - half_m, row as f64 * 1.5 * side_m - half_m);
            let ring = [0, 60, 120, 180, 240, 300, 0].map(|degrees| {
                let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
                let corner = self.city.at(east + side_m * sin, north + side_m * cos);
                [corner.lon(), corner.lat()]
            });
            json!({"id": format!("z{number}"), "name": format!("Zone {number}"), "geometry": {"type": "Polygon", "coordinates": [ring]}})
        };
        (0..count).map(zone).collect()
    }

    /// The whole city, as a `bbox`.
    pub fn bounds(&self) -> String {
        let (centre, half) = (self.city.at(0.0, 0.0), self.city.width_m() / 2.0 / METRES_PER_DEGREE);
        let wide = half / centre.lat().to_radians().cos();
        format!("{},{},{},{}", centre.lon() - wide, centre.lat() - half, centre.lon() + wide, centre.lat() + half)
    }
}

/// As a query.
pub fn at(place: Position) -> String {
    format!("lat={:.6}&lon={:.6}", place.lat(), place.lon())
}

/// As the fields of a JSON object.
pub fn fields(place: Position) -> String {
    format!(r#""lat":{:.6},"lon":{:.6}"#, place.lat(), place.lon())
}
