//! Every kind of caller on every route of the specification. A new route or role fails here until it is in the tables.

use std::collections::BTreeSet;

use clap::ValueEnum;
use futures_util::future::join_all;
use nearhand::auth::Role;
use serde_json::{Value, json};

use self::Who::{
    Admins, Anyone, Customers, FleetAdmins, FleetMembers, FleetStaff, MapReaders, Monitors, OrderParties, OrdersRider,
    Participants, RestaurantOrAnyStaff, RestaurantOrSharedStaff, RestaurantOrStaff, RestaurantsOrStaff, RiderOrStaff,
    Riders, SharedFleetStaff, Staff,
};
use crate::harness::{Api, Stack, token};

/// `F` is `/v1/fleets/{fleet}`, and `D` is `F/dispatches/{order_id}`.
const ROUTES: &[(&str, Who)] = &[
    ("GET /health/live", Anyone),
    ("GET /health/ready", Anyone),
    ("GET /metrics", Monitors),
    ("GET /v1/map", Staff),
    ("POST /v1/qr", Staff),
    ("GET /v1/follow", Customers),
    ("GET /v1/follow/map", Customers),
    ("GET /v1/route", Staff),
    ("GET /v1/streets", MapReaders),
    ("GET /v1/places", MapReaders),
    ("DELETE /v1/staff/{name}/tokens", Admins),
    ("GET /v1/webhooks", Admins),
    ("POST /v1/webhooks/resume", Admins),
    // Fleets
    ("GET /v1/fleets", Staff),
    ("GET F", FleetStaff),
    ("PUT F", FleetAdmins),
    ("PATCH F", FleetAdmins),
    ("DELETE F", FleetAdmins),
    ("GET F/terms", RestaurantsOrStaff),
    ("GET F/events", Participants),
    // Riders
    ("POST F/locations", FleetStaff),
    ("GET F/riders", FleetStaff),
    ("PATCH F/riders", FleetStaff),
    ("GET F/riders/{id}", RiderOrStaff),
    ("PATCH F/riders/{id}", RiderOrStaff),
    ("DELETE F/riders/{id}", FleetStaff),
    ("POST F/riders/{id}/location", RiderOrStaff),
    ("POST F/riders/{id}/tokens", FleetStaff),
    ("DELETE F/riders/{id}/tokens", FleetStaff),
    ("GET F/riders/{id}/work", RiderOrStaff),
    ("PUT F/riders/{id}/push", RiderOrStaff),
    ("DELETE F/riders/{id}/push", RiderOrStaff),
    // Trackers
    ("GET /v1/track/osmand", Riders),
    ("POST /v1/track/osmand", Riders),
    ("POST /v1/track/owntracks", Riders),
    ("POST /v1/track/background-geolocation", Riders),
    // Search
    ("GET F/nearest", FleetStaff),
    ("GET F/viewport", FleetStaff),
    ("GET F/density", FleetStaff),
    ("GET F/supply", FleetStaff),
    ("GET F/summary", FleetStaff),
    // Orders
    ("GET F/dispatches", RestaurantsOrStaff),
    ("PUT D", RestaurantsOrStaff),
    ("PATCH D", RestaurantOrStaff),
    ("GET D/timeline", FleetStaff),
    ("GET F/log", FleetStaff),
    ("GET D/trail", FleetStaff),
    ("GET F/riders/{id}/trail", RiderOrStaff),
    ("GET F/report", FleetMembers),
    ("DELETE D", FleetStaff),
    ("GET D", OrderParties),
    ("POST F/quote", RestaurantsOrStaff),
    ("GET F/pace", FleetStaff),
    ("POST D/ready", RestaurantOrStaff),
    ("POST D/accept", RiderOrStaff),
    ("POST D/decline", RiderOrStaff),
    ("POST D/pickup", RiderOrStaff),
    ("POST D/complete", RiderOrStaff),
    ("POST D/release", RiderOrStaff),
    ("POST D/arrive", RiderOrStaff),
    ("POST D/fail", RiderOrStaff),
    ("POST D/return", RiderOrStaff),
    ("POST D/refused_press", OrdersRider),
    ("POST D/retry", FleetStaff),
    ("POST D/reopen", FleetStaff),
    ("POST D/review", FleetStaff),
    ("PUT D/proof/photo", OrdersRider),
    ("GET D/proof/photo", FleetStaff),
    ("PUT D/proof/signature", OrdersRider),
    ("GET D/proof/signature", FleetStaff),
    ("POST D/link", RestaurantOrStaff),
    ("POST D/cancel", RestaurantOrStaff),
    ("POST D/assign", FleetStaff),
    ("POST D/reassign", FleetStaff),
    // The catalog
    ("GET /v1/restaurants", Staff),
    ("POST /v1/restaurants", Admins),
    ("GET /v1/restaurants/{id}", RestaurantOrAnyStaff),
    ("PUT /v1/restaurants/{id}", Admins),
    ("PATCH /v1/restaurants/{id}", RestaurantOrSharedStaff),
    ("DELETE /v1/restaurants/{id}", Admins),
    ("POST F/restaurants/{id}/tokens", SharedFleetStaff),
    ("DELETE F/restaurants/{id}/tokens", FleetStaff),
    ("GET /v1/zones", Staff),
    ("POST /v1/zones", Admins),
    ("GET /v1/zones/{id}", Staff),
    ("PUT /v1/zones/{id}", Admins),
    ("DELETE /v1/zones/{id}", Admins),
    ("POST /v1/admin/cache/purge", Admins),
];

/// Who may call a route.
#[derive(Clone, Copy, PartialEq)]
enum Who {
    Anyone,
    Monitors,
    Admins,
    FleetAdmins,
    Staff,
    /// Staff whose token is not confined to a fleet.
    SharedFleetStaff,
    FleetStaff,
    /// Staff and restaurants of any fleet.
    MapReaders,
    /// The fleet's riders and staff.
    FleetMembers,
    /// Those, and its restaurants.
    Participants,
    /// The fleet's restaurants and staff.
    RestaurantsOrStaff,
    /// The restaurant on the order, and the fleet's staff.
    RestaurantOrStaff,
    /// The restaurant in the path, and staff of any fleet.
    RestaurantOrAnyStaff,
    /// The restaurant in the path, and staff whose token is not confined to a fleet.
    RestaurantOrSharedStaff,
    /// The rider and the restaurant on the order, and the fleet's staff.
    OrderParties,
    /// The rider in the path or on the order, and the fleet's staff.
    RiderOrStaff,
    OrdersRider,
    Riders,
    /// No role: only the token of an order's link.
    Customers,
}

/// A kind of token, and the routes that it may call. The fleet in every path is `default`.
struct Caller {
    role: Role,
    fleet: Option<&'static str>,
    /// Whether its rider's or its restaurant's id is the one in the path and on the order.
    is_named: bool,
    may: Vec<Who>,
}

const ANY_STAFF: &[Who] = &[Staff, MapReaders, RestaurantOrAnyStaff];
const STAFF_OF_THE_FLEET: &[Who] =
    &[FleetStaff, FleetMembers, Participants, RiderOrStaff, RestaurantsOrStaff, RestaurantOrStaff, OrderParties];
const UNCONFINED_STAFF: &[Who] = &[SharedFleetStaff, RestaurantOrSharedStaff];

fn callers(role: Role) -> Vec<Caller> {
    let caller = |fleet, may: &[&[Who]]| Caller { role, fleet, is_named: true, may: may.concat() };
    let (unconfined, this_fleet, other_fleet) = (None, Some("default"), Some("other"));
    let stranger = |may: &[Who]| Caller { is_named: false, ..caller(this_fleet, &[may]) };
    match role {
        Role::Admin => vec![
            caller(unconfined, &[ANY_STAFF, STAFF_OF_THE_FLEET, UNCONFINED_STAFF, &[Monitors, Admins, FleetAdmins]]),
            caller(this_fleet, &[ANY_STAFF, STAFF_OF_THE_FLEET, &[FleetAdmins]]),
            caller(other_fleet, &[ANY_STAFF]),
        ],
        Role::Dispatcher => vec![
            caller(unconfined, &[ANY_STAFF, STAFF_OF_THE_FLEET, UNCONFINED_STAFF]),
            caller(this_fleet, &[ANY_STAFF, STAFF_OF_THE_FLEET]),
            caller(other_fleet, &[ANY_STAFF]),
        ],
        Role::Rider => {
            let any_rider = &[Riders, FleetMembers, Participants];
            vec![
                caller(this_fleet, &[any_rider, &[RiderOrStaff, OrdersRider, OrderParties]]),
                stranger(any_rider),
                caller(other_fleet, &[&[Riders]]),
            ]
        }
        Role::Restaurant => {
            let (any_restaurant, itself) =
                (&[Participants, RestaurantsOrStaff], &[MapReaders, RestaurantOrAnyStaff, RestaurantOrSharedStaff]);
            vec![
                caller(this_fleet, &[any_restaurant, itself, &[RestaurantOrStaff, OrderParties]]),
                Caller { is_named: false, ..caller(this_fleet, &[any_restaurant, &[MapReaders]]) },
                caller(other_fleet, &[itself]),
            ]
        }
        Role::Monitor => vec![caller(unconfined, &[&[Monitors]]), caller(this_fleet, &[]), caller(other_fleet, &[])],
    }
}

impl Caller {
    /// Staff get the rider's id as their `sub` too, which must give them nothing.
    fn token(&self, rider: &str) -> String {
        token(self.role, self.fleet, Some(if self.is_named { rider } else { "someone else" }))
    }

    fn describe(&self) -> String {
        format!("{} of {:?}{}", self.role, self.fleet, if self.is_named { "" } else { ", not the one named" })
    }
}

#[test]
fn the_table_has_every_route_of_the_specification() {
    let document = serde_json::to_value(nearhand::api::document()).unwrap();
    let mut specified = BTreeSet::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        let path = path.replace("/v1/fleets/{fleet}", "F").replace("F/dispatches/{order_id}", "D");
        specified.extend(operations.as_object().unwrap().keys().map(|verb| format!("{} {path}", verb.to_uppercase())));
    }
    let decided: BTreeSet<_> = ROUTES.iter().map(|(route, _)| route.to_string()).collect();
    let differing: Vec<_> = specified.symmetric_difference(&decided).collect();
    assert!(differing.is_empty(), "ROUTES and the specification differ in {differing:?}");
}

#[tokio::test]
async fn each_route_admits_those_in_the_table_and_nobody_else() {
    let (_stack, api) = Stack::with_service().await;
    api.put("/v1/fleets/other", json!({})).await.ok();
    // An open order keeps the fleet from being deleted.
    assign_order(&api, "open", -1.0).await;
    let callers: Vec<_> = Role::value_variants().iter().copied().flat_map(callers).collect();

    for (number, &(route, who)) in ROUTES.iter().enumerate() {
        // Each route has a rider, a restaurant and an order of its own, since calling it may delete, revoke or finish them.
        let id = format!("r{number}");
        if route.contains(" D") {
            assign_order(&api, &id, 1.0 + number as f64 / 2.0).await;
        }
        let anonymous = call(&api, "", route, &id).await;
        assert_eq!(anonymous.0, if who == Anyone { 200 } else { 401 }, "{route} with no token");

        let (allowed, refused): (Vec<_>, Vec<_>) =
            callers.iter().partition(|caller| who == Anyone || caller.may.contains(&who));
        for caller in refused {
            let (status, code) = call(&api, &caller.token(&id), route, &id).await;
            // A rider whose offer has just moved on is told so, which a stranger cannot be told apart from.
            let has_moved_on = !caller.is_named && code == "not_this_riders";
            let is_hidden = caller.role == Role::Restaurant && !caller.is_named && status == 404;
            let is_refused =
                status == 403 || has_moved_on || (is_hidden && matches!(who, RestaurantOrStaff | OrderParties));
            assert!(is_refused, "{route} gave {status} to {}", caller.describe());
        }
        let try_allowed = async |caller: &Caller| {
            let (status, _) = call(&api, &caller.token(&id), route, &id).await;
            assert!(![401, 403, 405, 500].contains(&status), "{route} gave {status} to {}", caller.describe());
        };
        join_all(allowed.into_iter().map(try_allowed)).await;
    }
}

async fn assign_order(api: &Api, id: &str, lat: f64) {
    api.ping(id, lat, 1.0).await.ok();
    api.put(&format!("/v1/restaurants/{id}"), json!({"name": "Tacos", "lat": lat, "lon": 1})).await.ok();
    api.put(&format!("dispatches/{id}"), json!({"restaurant_id": id, "auto_accept": true})).await.is(201);
    assert_eq!(api.dispatch_in(id, "assigned").await["rider_id"], id);
}

/// The status, and the `code` of a refusal.
async fn call(api: &Api, token: &str, route: &str, id: &str) -> (u16, Value) {
    let (method, path) = route.split_once(' ').unwrap();
    let path = path.replace('D', "F/dispatches/{id}").replace('F', "/v1/fleets/default");
    let path = path.replace("{id}", id).replace("{name}", "nobody");
    let path = if route == "GET /v1/streets" { format!("{path}?bbox=1,1,1.001,1.001") } else { path };
    let body = match route {
        "POST D/fail" => r#"{"cause": "other"}"#,
        "POST D/refused_press" => r#"{"action": "pickup", "pressed_at": "2027-01-01T12:00:00Z"}"#,
        _ => "{}",
    };
    let response = api.with_token(token).request(method.parse().unwrap(), &path).body(body).send().await.unwrap();
    let status = response.status();
    // The body of a success may be a stream that never ends.
    let code = if status.is_success() { Value::Null } else { response.json::<Value>().await.unwrap()["code"].take() };
    (status.as_u16(), code)
}

#[tokio::test]
async fn what_a_request_asks_for_can_need_more_than_its_route() {
    let (_stack, api) = Stack::with_service().await;
    api.put("/v1/fleets/other", json!({})).await.ok();
    let (confined, ann) = (api.with_token(token(Role::Dispatcher, Some("default"), None)), api.as_rider("ann"));

    ann.patch("riders/ann", json!({"status": "unavailable"})).await.ok();
    ann.patch("riders/ann", json!({"tags": ["vip"]})).await.is(403);
    api.get("nearest?lat=1&lon=1&also=other").await.ok();
    confined.get("nearest?lat=1&lon=1&also=other").await.is(403);
    api.get("/v1/streets?bbox=1,1,1.1,1.1").await.ok();
    api.as_restaurant("tacos").get("/v1/streets?bbox=1,1,1.1,1.1").await.is(403);
    api.get("/v1/fleets/unknown").await.is(404);
    confined.get("/v1/fleets/unknown").await.is(403);
    assert_eq!(confined.get("/v1/fleets").await.each("fleets", "id"), ["default"]);
}
