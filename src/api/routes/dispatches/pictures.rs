//! The photo and the signature that prove a delivery.

use axum::{
    body::HttpBody,
    extract::Request,
    http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use utoipa::ToSchema;

use super::{InOrder, StaffInOrder, bodies::Circumstances, image_check::media_type_of, not_their_own};
use crate::{
    api::http::{
        body::{Json, SMALL},
        problem::{Problem, Result},
        query::NoQuery,
        quota::Quota,
        upload::{PICTURES, Upload},
    },
    dispatch::{Action, DispatchView, Picture, PictureKind, order::digest},
};

/// The bytes of a JPEG or a PNG.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it is only for the specification")]
struct PictureFile(Vec<u8>);

async fn receive(order: &InOrder, kind: PictureKind, request: Request) -> Result<Json<DispatchView>> {
    let rider = order.caller.rider().ok_or_else(|| Problem::forbidden("only the order's rider may send its proof"))?;
    // Before the body, so that nobody else takes from the budget.
    if order.get().await?.rider_id() != Some(rider) {
        return Err(not_their_own());
    }
    let (parts, body) = request.into_parts();
    let is_large = body.size_hint().upper().is_none_or(|bytes| bytes > SMALL as u64);
    let _quota = is_large.then(|| Quota::for_large_upload(order.caller.identity())).transpose()?;
    let (picture, _reservation) = Upload::read(body, &PICTURES).await?.parse(|bytes| {
        let media_type = media_type_of(bytes).map_err(|cause| Problem::invalid("body", cause))?;
        Ok::<_, Problem>(Picture { kind, media_type, digest: digest(bytes), bytes: Bytes::copy_from_slice(bytes) })
    });
    let picture = picture?;
    let claimed = parts.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    check_claim(claimed, picture.media_type)?;
    order.act(Action::AddPicture { rider: rider.clone(), picture }, Circumstances::default()).await
}

/// A type that is no picture's, such as the one that `curl` sends unasked, claims nothing.
fn check_claim(content_type: &str, found: &str) -> Result<()> {
    let claimed = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let is_true = claimed == found || (claimed == "image/jpg" && found == "image/jpeg");
    if is_true || !claimed.starts_with("image/") {
        return Ok(());
    }
    Err(Problem::invalid("body", format!("is {found}, which is not what Content-Type says")))
}

async fn send(order: &InOrder, kind: PictureKind) -> Result<Response> {
    // One from before a retry or a change of rider may still be stored, and proves nothing.
    let is_on_record = order.get().await?.doorstep.has_picture(kind);
    let picture = order.dispatcher.pictures.get(&order.id, kind).await?.filter(|_| is_on_record);
    let picture = picture.ok_or_else(|| Problem::not_found(&format!("{} of order", <&str>::from(kind)), &order.id))?;
    // A file can be a picture and a page at once. These keep a browser from ever treating it as the page.
    let headers = [
        (CONTENT_TYPE, picture.media_type.as_str()),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
        (CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, picture.bytes).into_response())
}

/// Send the photo of a delivery
///
/// A JPEG or a PNG of up to 1 MiB, from the order's rider. It replaces any that was sent before.
#[utoipa::path(
    put, path = "/v1/fleets/{fleet}/dispatches/{order_id}/proof/photo", tag = "dispatch",
    request_body(content((PictureFile = "image/jpeg"), (PictureFile = "image/png"))),
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn put_photo(order: InOrder, _: NoQuery, request: Request) -> Result<Json<DispatchView>> {
    receive(&order, PictureKind::Photo, request).await
}

/// Read the photo of a delivery
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches/{order_id}/proof/photo", tag = "dispatch",
    responses((status = OK, description = "The picture", content((PictureFile = "image/jpeg"), (PictureFile = "image/png"))))
)]
pub async fn get_photo(StaffInOrder(order): StaffInOrder, _: NoQuery) -> Result<Response> {
    send(&order, PictureKind::Photo).await
}

/// Send the customer's signature
///
/// A JPEG or a PNG of up to 1 MiB, from the order's rider. It replaces any that was sent before.
#[utoipa::path(
    put, path = "/v1/fleets/{fleet}/dispatches/{order_id}/proof/signature", tag = "dispatch",
    request_body(content((PictureFile = "image/jpeg"), (PictureFile = "image/png"))),
    responses((status = OK, description = "The dispatch", body = DispatchView))
)]
pub async fn put_signature(order: InOrder, _: NoQuery, request: Request) -> Result<Json<DispatchView>> {
    receive(&order, PictureKind::Signature, request).await
}

/// Read the customer's signature
#[utoipa::path(
    get, path = "/v1/fleets/{fleet}/dispatches/{order_id}/proof/signature", tag = "dispatch",
    responses((status = OK, description = "The picture", content((PictureFile = "image/jpeg"), (PictureFile = "image/png"))))
)]
pub async fn get_signature(StaffInOrder(order): StaffInOrder, _: NoQuery) -> Result<Response> {
    send(&order, PictureKind::Signature).await
}
