//! Settings as SQL holds them.

use serde_json::{Map, Value, json};
use validator::Validate;

use super::Settings;
use crate::{
    ids::FleetId,
    store::{Error, report_unreadable},
};

impl Settings {
    /// A setting that another program has broken is reported, and has its default, so that the fleet goes on.
    pub(in crate::fleet) fn from_stored(fleet: &FleetId, text: &str) -> Self {
        let report = |what: &str| report_unreadable("fleets", fleet.as_str(), &Error::malformed(what));
        let mut fields: Map<String, Value> =
            serde_json::from_str(text).inspect_err(|_| report("settings")).unwrap_or_default();
        fields.retain(|name, value| {
            let alone = serde_json::from_value::<Self>(json!({ name: value }));
            let is_usable = alone.is_ok_and(|alone| alone.validate().is_ok());
            if !is_usable {
                report(name);
            }
            is_usable
        });
        serde_json::from_value(fields.into()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_setting_costs_no_other() {
        let stored = r#"{"stale_after_s": 90, "matching": "auction", "max_orders": 99}"#;
        assert_eq!(
            Settings::from_stored(&FleetId::default(), stored),
            Settings { stale_after_s: 90, ..Settings::default() }
        );
    }
}
