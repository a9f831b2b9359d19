//! What is kept of riders' work, and erasing it: trails, the report, and the deletion of orders and riders.

pub mod erasure;
pub mod report;
mod trail_formats;
pub mod trails;

use axum::{
    http::{HeaderValue, Uri, header},
    response::{IntoResponse, Response},
};
use jiff::Timestamp;
use url::form_urlencoded;

use crate::{
    api::http::problem::{Problem, Result},
    records::trails::Window,
};

fn period(since: Option<Timestamp>, until: Option<Timestamp>) -> Result<Window> {
    if since.zip(until).is_some_and(|(since, until)| until < since) {
        return Err(Problem::invalid("until", "must not be before since"));
    }
    Ok(Window::between(since, until))
}

/// A page with a `Link` to the next, if there is one, since not every format has a place for the cursor.
fn linked(page: impl IntoResponse, uri: &Uri, next_cursor: Option<&str>) -> Response {
    let mut response = page.into_response();
    if let Some(cursor) = next_cursor {
        let others =
            form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).filter(|(name, _)| name != "cursor");
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(others).append_pair("cursor", cursor).finish();
        let link = HeaderValue::try_from(format!("<?{query}>; rel=\"next\""));
        response.headers_mut().extend(link.map(|link| (header::LINK, link)));
    }
    response
}
