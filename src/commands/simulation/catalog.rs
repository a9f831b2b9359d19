//! Gives the simulated city its zones and restaurants. Only `demo` does, since the catalog is shared by all fleets.

use rand::RngExt;
use reqwest::Method;
use serde_json::json;

use super::Simulation;

const DISTRICTS: [&str; 9] =
    ["South-west", "South", "South-east", "West", "Centre", "East", "North-west", "North", "North-east"];
/// How far the districts reach past the city, so that a restaurant on its edge still delivers inside them.
const MARGIN_M: f64 = 1200.0;
const KITCHENS: [&str; 6] = ["Noodles", "Pizza", "Curry", "Tacos", "Sushi", "Salads"];

impl Simulation {
    pub async fn create_catalog(&mut self) -> anyhow::Result<()> {
        let third_m = self.ground.city.width_m() / 3.0;
        let edge_m = 1.5 * third_m + MARGIN_M;
        // The districts share these corners, the inner ones pushed a little off the grid.
        let corners: [[_; 4]; 4] = std::array::from_fn(|row| {
            std::array::from_fn(|column| {
                let [east, north] = [column, row].map(|step| match step {
                    0 => -edge_m,
                    3 => edge_m,
                    _ => (step as f64 - 1.5 + self.random.random_range(-0.2..0.2)) * third_m,
                });
                let corner = self.ground.city.at(east, north);
                [corner.lon(), corner.lat()]
            })
        });
        let zones = DISTRICTS.iter().enumerate().map(|(index, name)| {
            let ring =
                [(0, 0), (0, 1), (1, 1), (1, 0), (0, 0)].map(|(up, right)| corners[index / 3 + up][index % 3 + right]);
            json!({ "id": name.to_lowercase(), "name": name, "geometry": { "type": "Polygon", "coordinates": [ring] } })
        });
        // A district that lies across 180° would be refused, and the city does without it.
        let zones: Vec<_> =
            zones.filter(|zone| zone["geometry"].to_string().parse::<crate::spatial::Area>().is_ok()).collect();
        let zone_ids: Vec<_> = zones.iter().map(|zone| &zone["id"]).collect();

        let mut restaurants = Vec::new();
        for ((id, position), number) in self.restaurants.iter_mut().zip(1_usize..) {
            let (kitchen, rating) =
                (KITCHENS[number % KITCHENS.len()], f64::from(self.random.random_range(30..=50)) / 10.0);
            restaurants.push(json!({
                "id": id.insert(number.to_string()), "name": format!("{kitchen} No. {number}"),
                "lat": position.lat(), "lon": position.lon(),
                "rating": rating, "tags": [kitchen.to_lowercase()], "zone_ids": zone_ids,
            }));
        }
        for (list, items) in [("zones", &zones), ("restaurants", &restaurants)] {
            self.client.send(Method::POST, self.client.url(&[list]), Some(&json!({ list: items }))).await?;
        }
        Ok(())
    }
}
