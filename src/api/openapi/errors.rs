//! Each route's errors. Most follow from its shape, and the rest are listed here by operation.

use std::collections::BTreeMap;

use utoipa::openapi::{ContentBuilder, Ref, ResponseBuilder, path::Operation};

use self::Routes::{FindingById, Only, TakingIfVersion, UsingStores, Validating, WithBody, WithBodyOrId, WithToken};

/// The routes that can give an error.
enum Routes {
    WithToken,
    WithBody,
    WithBodyOrId,
    /// Those that look up something that the path or the token names.
    FindingById,
    /// Those that refuse an unknown or invalid parameter or field.
    Validating,
    TakingIfVersion,
    UsingStores,
    Only(&'static [&'static str]),
}

/// The status, the `code`, what it means, and where it can happen.
const ERRORS: &[(u16, &str, &str, Routes)] = &[
    (400, "unparsable", "the path or the body cannot be read", WithBodyOrId),
    (401, "unauthorized", "the token is missing, invalid, expired or revoked", WithToken),
    (
        401,
        "link_ended",
        "the order closed over 15 minutes ago or has been erased, or its link has been replaced",
        Only(&["follow_order", "get_order_map"]),
    ),
    (403, "forbidden", "this token may not do this", WithToken),
    (404, "not_found", "something that the request names does not exist", FindingById),
    (409, "order_exists", "an order with this id was placed with another body", Only(&["put_dispatch"])),
    (409, "restaurant_closed", "the restaurant is closed", Only(&["put_dispatch"])),
    (
        409,
        "rider_busy",
        "the rider holds an offer or an order",
        Only(&["put_dispatch", "assign_order", "reopen_order", "delete_rider"]),
    ),
    (409, "rider_being_deleted", "the rider is being deleted", Only(&["patch_rider", "patch_riders"])),
    (409, "rider_suspended", "the rider is suspended", Only(&["put_dispatch", "assign_order", "reopen_order"])),
    (
        409,
        "rider_too_small",
        "the rider would have more on board than its `max_size`",
        Only(&["put_dispatch", "patch_dispatch", "assign_order", "pick_up_order", "reopen_order"]),
    ),
    (409, "not_this_riders", "the order is not, or no longer, this rider's", Only(NAMING_THE_HOLDER)),
    (409, "wrong_state", "the order's state does not allow it", Only(NAMING_THE_HOLDER)),
    (
        409,
        "wrong_state",
        "the order's state does not allow it",
        Only(&[
            "patch_dispatch",
            "assign_order",
            "cancel_order",
            "mark_ready",
            "delete_dispatch",
            "retry_order",
            "reopen_order",
            "review_order",
        ]),
    ),
    (409, "already_done", "it had been done, and not with this `reason`, note or cash", Only(TAKING_A_REASON)),
    (409, "order_changed", "the order has changed since `if_version`", TakingIfVersion),
    (409, "too_late", "the order closed over a day ago", Only(&["reopen_order"])),
    (409, "open_orders", "the fleet has open orders", Only(&["delete_fleet"])),
    (410, "cursor_expired", "events after the cursor are no longer kept", Only(&["read_log"])),
    (410, "cursor_unknown", "the database has been restored to before the cursor", Only(&["read_log"])),
    (413, "too_large", "the body is over this route's limit", WithBody),
    (422, "invalid", "a parameter or a field is wrong, and `errors` names it", Validating),
    (422, "outside_service_area", "the place is outside the fleet's `service_area`", Only(TAKING_A_PLACE)),
    (422, "proof_missing", "the order needs the proof that `errors` names", Only(&["complete_order"])),
    (422, "wrong_code", "the code is wrong, or its riders have no tries left", Only(&["complete_order"])),
    (422, "no_roads", "`by=road` needs `serve --roads` or `--osrm`", Only(&["find_nearest"])),
    (422, "no_roads", "it needs an extract, which `serve --roads` gives", Only(&["find_places"])),
    (500, "internal", "a bug in Nearhand", UsingStores),
    (500, "malformed_data", "another program has broken a stored row", UsingStores),
    (503, "overloaded", "too many such requests are under way", UsingStores),
    (503, "timeout", "the request took too long, and may have taken effect", UsingStores),
    (503, "redis_unavailable", "Redis cannot be reached", UsingStores),
    (503, "redis_full", "Redis is out of memory", UsingStores),
    (503, "rebuilding", "Redis is being refilled from the database", UsingStores),
    (503, "database_unavailable", "the database cannot be reached", UsingStores),
    (
        503,
        "upgrading",
        "orders from before an upgrade are still being indexed",
        Only(&["list_dispatches", "get_report"]),
    ),
    (503, "deleting", "the fleet is being deleted", FindingById),
    (503, "redis_unavailable", "Redis cannot be reached", Only(&["check_ready"])),
    (503, "shutting_down", "this instance is shutting down", Only(&["check_ready"])),
];

const NAMING_THE_HOLDER: &[&str] = &[
    "accept_offer",
    "decline_offer",
    "release_order",
    "pick_up_order",
    "complete_order",
    "reassign_order",
    "report_arrival",
    "fail_order",
    "return_order",
    "put_photo",
    "put_signature",
];
const TAKING_A_REASON: &[&str] = &[
    "decline_offer",
    "release_order",
    "assign_order",
    "reassign_order",
    "cancel_order",
    "complete_order",
    "fail_order",
    "retry_order",
    "reopen_order",
    "review_order",
];
const TAKING_A_PLACE: &[&str] = &["post_location", "put_dispatch", "patch_dispatch", "quote_order"];
/// What their paths name need not exist.
const TAKING_ANY_ID: &[&str] = &["put_fleet", "put_restaurant", "put_zone", "revoke_staff_tokens"];

impl Routes {
    fn include(&self, operation: &Operation, path: &str) -> bool {
        let is_among = |ids: &[&str]| operation.operation_id.as_deref().is_some_and(|id| ids.contains(&id));
        let is_api = path.starts_with("/v1/");
        // A tracker's message is acknowledged whatever is wrong with it, and its token names its fleet.
        let is_tracker = path.starts_with("/v1/track/");
        let has_body = operation.request_body.is_some() || is_tracker;
        let has_id = path.contains('{');
        let only_records = path.contains("/proof/") || path.ends_with("/refused_press");
        let is_action = has_body && path.contains("{order_id}/") && !only_records;
        match self {
            // An operation has security of its own only to opt out of the document's.
            WithToken => operation.security.is_none(),
            WithBody => has_body,
            WithBodyOrId => has_body || has_id,
            FindingById => is_tracker || (has_id && !is_among(TAKING_ANY_ID)),
            Validating => is_api && !is_tracker,
            TakingIfVersion => is_action || is_among(&["patch_dispatch"]),
            UsingStores => is_api,
            Only(ids) => is_among(ids),
        }
    }
}

pub fn add(operation: &mut Operation, path: &str) {
    let mut lines_by_status = BTreeMap::<u16, Vec<String>>::new();
    for (status, code, meaning, routes) in ERRORS {
        if routes.include(operation, path) {
            lines_by_status.entry(*status).or_default().push(format!("- `{code}`: {meaning}"));
        }
    }
    for (status, lines) in lines_by_status {
        let advice = if status == 503 { "Repeat the request after `Retry-After`.\n" } else { "" };
        let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
        let response = ResponseBuilder::new()
            .description(format!("{advice}{}", lines.join("\n")))
            .content("application/problem+json", problem);
        operation.responses.responses.insert(status.to_string(), response.into());
    }
}
