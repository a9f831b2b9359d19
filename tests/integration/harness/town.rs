//! A town on a river, where the nearest rider is not the quickest.

use nearhand::spatial::Position;
use serde_json::{Value, json};

use super::{Api, Extract, ExtractFile};

/// So many metres east and north of the town's south-west corner.
pub fn in_town(east_m: f64, north_m: f64) -> Position {
    Position::new(41.0, -8.0).unwrap().travel(90.0, east_m).travel(0.0, north_m)
}

/// Two streets run 2 km east, 100 m apart, one on each bank. The only bridge is at their east end.
pub fn river_town() -> ExtractFile {
    let mut extract = Extract::default();
    for (bank, north_m) in [(1, 0.0), (2, 100.0)] {
        let ids: Vec<_> = (0..=10).map(|step| bank * 100 + step).collect();
        for &id in &ids {
            let position = in_town((id % 100) as f64 * 200.0, north_m);
            extract.node(id, position.lat(), position.lon(), &[]);
        }
        extract.way(bank, &ids, &[("highway", "residential")]);
    }
    extract.way(3, &[110, 210], &[("highway", "residential"), ("bridge", "yes")]);
    extract.save()
}

impl Api {
    pub async fn place_with_vehicle(&self, rider: &str, vehicle: &str, position: Position) {
        self.patch(&format!("riders/{rider}"), json!({"vehicle": vehicle})).await.ok();
        self.ping(rider, position.lat(), position.lon()).await.ok();
    }

    pub async fn nearest_by_road(&self, point: Position, more: &str) -> Value {
        self.get(&format!("nearest?by=road&lat={}&lon={}{more}", point.lat(), point.lon())).await.ok()
    }

    pub async fn route(&self, from: Position, to: Position, profile: &str) -> Value {
        let [from, to] =
            [("from", from), ("to", to)].map(|(end, at)| format!("{end}_lat={}&{end}_lon={}", at.lat(), at.lon()));
        self.get(&format!("/v1/route?{from}&{to}&profile={profile}")).await.ok()
    }
}
