//! What the console needs beside the rest of the API: its map's settings, and QR codes.

use std::sync::Arc;

use axum::extract::State;
use qrcode::{EcLevel, QrCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use crate::{
    api::http::{
        access::Staff,
        body::Json,
        problem::{Problem, Result},
        query::NoQuery,
    },
    app::App,
    spatial::BoundingBox,
};

#[derive(Serialize, ToSchema)]
pub struct MapSettings {
    /// The template given as `--tile-url`. It needs a token, since it may hold a key.
    tile_url: Option<String>,
    tile_attribution: Option<String>,
    /// Around the roads and addresses of the extracts. Without any it is null, and `/v1/places` cannot be used.
    bbox: Option<BoundingBox>,
    /// Around their largest built-up part, which is where to open a map.
    main_bbox: Option<BoundingBox>,
}

/// Read the live map's settings
#[utoipa::path(get, path = "/v1/map", tag = "operations", responses((status = OK, description = "The settings", body = MapSettings)))]
pub async fn get_map_settings(State(app): State<Arc<App>>, _: Staff, _: NoQuery) -> Json<MapSettings> {
    let tiles = app.tiles.as_ref();
    let extent = app.places.as_ref().and_then(|places| places.extent());
    Json(MapSettings {
        tile_url: tiles.map(|tiles| tiles.template.clone()),
        tile_attribution: tiles.and_then(|tiles| tiles.attribution.clone()),
        bbox: extent.map(|extent| extent.whole),
        main_bbox: extent.map(|extent| extent.main),
    })
}

#[derive(Deserialize, Validate, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"text": "https://dispatch.example.com/rider"}))]
pub struct QrRequest {
    #[validate(length(min = 1, max = 1000))]
    #[schema(min_length = 1, max_length = 1000)]
    text: String,
}

#[derive(Serialize, ToSchema)]
pub struct QrPicture {
    /// From the top, with `1` for a dark square and `0` for a light one. Draw a light margin of four squares around it.
    rows: Vec<String>,
}

/// Draw a QR code
///
/// The console shows a rider's sign-in address as one. The text is in the body, since it holds a token.
#[utoipa::path(
    post, path = "/v1/qr", tag = "operations", request_body = QrRequest,
    responses((status = OK, description = "The code", body = QrPicture))
)]
pub async fn draw_qr_code(_: Staff, Json(request): Json<QrRequest>) -> Result<Json<QrPicture>> {
    // The least error correction gives the largest squares, and a screen does not smudge.
    let code = QrCode::with_error_correction_level(request.text, EcLevel::L)
        .map_err(|error| Problem::invalid("text", error))?;
    let picture = code.render::<char>().quiet_zone(false).dark_color('1').light_color('0').build();
    Ok(Json(QrPicture { rows: picture.lines().map(String::from).collect() }))
}
