//! Every route's example succeeds, sent as `/docs` sends it. The routes come from the specification.
//!
//! The specification does not say which token or what state a route needs, so each is tried in turn. Every refusal on
//! the way must be one that the route lists.

use futures_util::{StreamExt, stream};
use nearhand::auth::Role;
use serde_json::{Value, json};

use super::{document, items, members, operations, resolve};
use crate::harness::{Api, Stack, png, river_town, token};

/// The id of the rider, the order, the restaurant and the zone in the examples.
const ID: &str = "42";
const ROUTES_AT_ONCE: usize = 4;

/// How far the examples' order has got.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Stage {
    NotPlaced,
    Offered,
    Assigned,
    Returning,
    Completed,
}

struct Example<'a> {
    method: String,
    path: &'a str,
    operation: &'a Value,
    body: Option<&'a Value>,
}

impl Example<'_> {
    /// Each try has a fleet of its own in place of `default`, since an example may delete it.
    fn address(&self, fleet: &str) -> String {
        let mut path = self.path.replace("{fleet}", fleet);
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        for parameter in items(&self.operation["parameters"]) {
            let (name, schema) = (parameter["name"].as_str().unwrap(), &parameter["schema"]);
            let shown = [&parameter["example"], &schema["example"], &schema["default"]];
            let Some(value) = shown.into_iter().find(|value| !value.is_null()) else { continue };
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            if parameter["in"] == "path" {
                path = path.replace(&format!("{{{name}}}"), &text);
            } else {
                query.append_pair(name, &text);
            }
        }
        format!("{path}?{}", query.finish())
    }

    /// The error is the refusal.
    async fn send(&self, api: &Api, fleet: &str) -> Result<(), Value> {
        let mut request = api.request(self.method.parse().unwrap(), &self.address(fleet));
        if let Some(body) = self.body {
            request = request.json(body);
        } else if takes_a_picture(self.operation) {
            request = request.body(png(1));
        }
        let response = request.send().await.unwrap();
        let status = response.status();
        let listed = self.operation["responses"][status.as_str()]["description"].as_str();
        // The body of a success may be a stream that never ends.
        if status.is_success() {
            assert!(listed.is_some(), "{} {} does not list {status}", self.method, self.path);
            return Ok(());
        }
        let problem: Value = response.json().await.unwrap();
        let code = format!("`{}`", problem["code"].as_str().unwrap());
        let is_listed = listed.is_some_and(|codes| codes.contains(&code));
        assert!(is_listed, "{} {} does not list {problem}: see src/api/openapi/errors.rs", self.method, self.path);
        Err(problem)
    }

    /// The error is every refusal.
    async fn send_until_taken(&self, admin: &Api, number: usize) -> Result<(), String> {
        let mut refusals = Vec::new();
        for stage in [Stage::NotPlaced, Stage::Offered, Stage::Assigned, Stage::Returning, Stage::Completed] {
            let fleet = format!("{number}-{}", stage as u8);
            for token in prepare_fleet(admin, &fleet, stage).await {
                match self.send(&admin.with_token(token), &fleet).await {
                    Ok(()) => return self.check_no_fix_was_refused(admin, &fleet).await,
                    Err(problem) => refusals.push(format!("{stage:?}: {}", problem["detail"])),
                }
            }
        }
        Err(format!("{} {}: {refusals:#?}", self.method, self.path))
    }

    /// A batch or a tracker's message is answered with 200 even if its fix is of no use.
    async fn check_no_fix_was_refused(&self, admin: &Api, fleet: &str) -> Result<(), String> {
        match admin.get(&format!("/v1/fleets/{fleet}/riders/{ID}")).await.body.get("last_refusal") {
            Some(refusal) => Err(format!("{} {}: {refusal}", self.method, self.path)),
            None => Ok(()),
        }
    }
}

/// Makes a fleet with the examples' rider and order, and returns a token for each kind of caller.
async fn prepare_fleet(admin: &Api, fleet: &str, stage: Stage) -> Vec<String> {
    let (path, place) = (format!("/v1/fleets/{fleet}"), json!({"lat": 37.5665, "lon": 126.978}));
    admin.put(&path, json!({"offer_ttl_s": 600, "stale_after_s": 600})).await.ok();
    admin.post(&format!("{path}/riders/{ID}/location"), place.clone()).await.ok();
    let order = format!("{path}/dispatches/{ID}");
    if stage != Stage::NotPlaced {
        admin
            .put(&order, json!({"pickup": place, "rider_id": ID, "auto_accept": stage != Stage::Offered}))
            .await
            .is(201);
    }
    if stage == Stage::Returning {
        admin.post(&format!("{order}/pickup"), json!({})).await.ok();
        admin.post(&format!("{order}/fail"), json!({"cause": "nobody_there", "reason": "Rang three times"})).await.ok();
    }
    if stage == Stage::Completed {
        for kind in ["photo", "signature"] {
            let rider = admin.with_token(token(Role::Rider, Some(fleet), Some(ID)));
            rider.put_bytes(&format!("{order}/proof/{kind}"), png(1)).await.ok();
        }
        admin.post(&format!("{order}/complete"), json!({"cash_collected": 1})).await.ok();
    }
    let mut tokens = vec![admin.token.clone(), token(Role::Rider, Some(fleet), Some(ID))];
    if stage != Stage::NotPlaced {
        tokens.push(admin.post(&format!("{order}/link"), json!({})).await.ok()["token"].as_str().unwrap().into());
    }
    tokens
}

async fn prepare_catalog(admin: &Api) {
    admin.put(&format!("/v1/restaurants/{ID}"), json!({"name": "Tacos", "lat": 37.5, "lon": 127})).await.ok();
    let zone = json!({"name": "Centre", "centre": {"lat": 37.5, "lon": 127}, "radius_m": 100});
    admin.put(&format!("/v1/zones/{ID}"), zone).await.ok();
}

/// For these, `/docs` asks for a file.
fn takes_a_picture(operation: &Value) -> bool {
    operation["requestBody"]["content"].get("image/png").is_some()
}

/// Without an example, `/docs` would make a body up from every field.
fn body_example<'a>(document: &'a Value, operation: &'a Value) -> Option<&'a Value> {
    let (_, content) = members(&operation["requestBody"]["content"]).next().filter(|_| !takes_a_picture(operation))?;
    let schema = resolve(document, &content["schema"]);
    let example = content.get("example").or(schema.get("example")).or(schema["examples"].get(0));
    Some(example.unwrap_or_else(|| panic!("the body of {} needs an example", operation["operationId"])))
}

#[tokio::test]
async fn every_example_succeeds_and_every_refusal_on_the_way_is_listed() {
    let (stack, town) = (Stack::new().await, river_town());
    // The example subscribes before its fleet has an order, and none follows, so nothing is pushed.
    let admin = stack.serve_with(&["--push-host", "https://push.example.com", "--roads", town.arg()]).await;
    let document = document();
    let examples = operations(&document).map(|(method, path, operation)| Example {
        method,
        path,
        operation,
        body: body_example(&document, operation),
    });
    let (of_one_fleet, shared): (Vec<_>, Vec<_>) =
        examples.enumerate().partition(|(_, example)| example.path.contains("{fleet}"));

    prepare_catalog(&admin).await;
    let tries = of_one_fleet.iter().map(|(number, example)| example.send_until_taken(&admin, *number));
    let mut results: Vec<_> = stream::iter(tries).buffer_unordered(ROUTES_AT_ONCE).collect().await;
    // These go one by one, since some delete what others read.
    for (number, example) in shared {
        prepare_catalog(&admin).await;
        results.push(example.send_until_taken(&admin, number).await);
    }
    let failures: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
