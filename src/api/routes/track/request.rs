//! A request from a tracker app: whose it is, and what it carries.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use axum::{
    body::HttpBody,
    extract::{FromRequest, Request},
    http::HeaderMap,
};
use headers::{
    Authorization, HeaderMapExt,
    authorization::{Basic, Bearer},
};
use moka::sync::Cache;

use super::fields::Fields;
use crate::{
    api::http::{
        body::SMALL,
        caller::{Caller, missing_token},
        problem::{Problem, Result},
        quota::Quota,
        upload::{TRACKER_BACKLOGS, Upload},
    },
    app::App,
    auth::{Identity, InvalidToken, Subject},
    fleet::Fleet,
    ids::RiderId,
    store,
};

pub struct TrackerRequest {
    pub fleet: Arc<Fleet>,
    pub rider: RiderId,
    pub query: String,
    pub body: Upload,
    pub quotas: (Caller, Option<Quota>),
}

impl FromRequest<Arc<App>> for TrackerRequest {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let (head, body) = request.into_parts();
        let query = head.uri.query().unwrap_or_default().to_owned();
        let token = app.signer.verify(&find_token(&head.headers, &query).ok_or_else(missing_token)?)?;
        if let Err(refusal) = app.revocations.admit(&token) {
            // A note is a courtesy: failing to keep one changes no answer.
            drop(Box::pin(note_refused_token(app, &token.identity, &refusal)).await);
            return Err(refusal.into());
        }
        let caller = Caller::admitted(token)?;
        let (fleet, rider) =
            caller.identity().rider().ok_or_else(|| Problem::forbidden("a tracker needs a rider's token"))?;
        let may_be_large = body.size_hint().upper().is_none_or(|bytes| bytes > SMALL as u64);
        let large_upload = may_be_large.then(|| Quota::for_large_upload(caller.identity())).transpose()?;
        let (fleet, rider) = (caller.fleet(app, fleet).await?, rider.clone());
        let body = Upload::read(body, &TRACKER_BACKLOGS).await?;
        caller.require_still_valid(app)?;
        Ok(Self { fleet, rider, query, body, quotas: (caller, large_upload) })
    }
}

/// Each app can send its token in only some of these ways. Old Traccar Client on iOS has just its device id.
fn find_token(headers: &HeaderMap, query: &str) -> Option<String> {
    let bearer = headers.typed_get::<Authorization<Bearer>>().map(|bearer| bearer.token().to_owned());
    let in_query = || {
        let fields = Fields::of_forms([query.as_bytes()]);
        let as_device_id = || fields.text(&["id"]).filter(|id| id.starts_with("eyJ"));
        fields.text(&["token"]).or_else(as_device_id).map(String::from)
    };
    let basic = || headers.typed_get::<Authorization<Basic>>().map(|login| login.password().to_owned());
    bearer.or_else(in_query).or_else(basic)
}

/// An app shows nobody its 401, so the rider's last refusal does. The signature has been checked.
async fn note_refused_token(app: &App, identity: &Identity, refusal: &InvalidToken) -> store::Result<()> {
    /// A token that is no longer valid must not be able to keep the stores busy.
    static NOTED_LATELY: LazyLock<Cache<(Identity, String), ()>> =
        LazyLock::new(|| Cache::builder().max_capacity(100_000).time_to_live(Duration::from_secs(10)).build());
    /// The 401 does not wait out an outage.
    const TIMEOUT: Duration = Duration::from_secs(2);

    let Some((fleet, rider)) = identity.rider() else { return Ok(()) };
    let reason = refusal.to_string();
    if !NOTED_LATELY.entry((identity.clone(), reason.clone())).or_default().is_fresh() {
        return Ok(());
    }
    let note = async {
        let Some(fleet) = app.fleets.get(fleet).await? else { return Ok(()) };
        // A note would bring a deleted rider back.
        let is_deleted = match fleet.profiles.get(rider).await? {
            Some(profile) => !profile.exists(0),
            None => app.revocations.was_erased(&Subject::Rider(fleet.id().clone(), rider.clone())),
        };
        if !is_deleted {
            fleet.ingest.reject(1, vec![(rider.clone(), reason)]).await;
        }
        Ok(())
    };
    tokio::time::timeout(TIMEOUT, note).await.unwrap_or(Ok(()))
}
