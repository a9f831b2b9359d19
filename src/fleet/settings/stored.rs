//! Settings as SQL holds them, perhaps from a later version.

use serde_json::{Map, Value, json};
use validator::Validate;

use super::Settings;
use crate::store::apply_changes;

pub struct StoredSettings {
    /// A setting whose stored value this version cannot use has its default.
    pub settings: Settings,
    fields: Map<String, Value>,
}

impl StoredSettings {
    pub fn read(text: &str) -> Self {
        let fields: Map<String, Value> = serde_json::from_str(text).unwrap_or_default();
        let is_usable = |(name, value): &(String, Value)| {
            serde_json::from_value::<Settings>(json!({ name: value })).is_ok_and(|alone| alone.validate().is_ok())
        };
        let usable: Map<_, _> = fields.clone().into_iter().filter(is_usable).collect();
        Self { settings: serde_json::from_value(usable.into()).unwrap_or_default(), fields }
    }

    /// The text to store once the settings have been changed to `new`. What this version cannot use is kept.
    pub fn replaced_by(self, new: &Settings) -> String {
        apply_changes(self.fields.into(), &json!(self.settings), json!(new)).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fleet::Policy;

    const LATER: &str = r#"{"stale_after_s": 90, "matching": "auction", "tips": {"share": 1}}"#;

    #[test]
    fn what_a_later_version_wrote_is_passed_over_and_kept() {
        let stored = StoredSettings::read(LATER);
        assert_eq!(stored.settings, Settings { stale_after_s: 90, ..Settings::default() });
        let rewritten: Value = serde_json::from_str(&stored.replaced_by(&Settings::default())).unwrap();
        assert_eq!(
            json!([rewritten["stale_after_s"], rewritten["matching"], rewritten["tips"]]),
            json!([30, "auction", {"share": 1}])
        );
    }

    #[test]
    fn a_value_that_is_not_understood_can_still_be_changed() {
        let nearest = Settings { matching: Policy::Nearest, ..Settings::default() };
        assert_eq!(StoredSettings::read(&StoredSettings::read(LATER).replaced_by(&nearest)).settings, nearest);
    }
}
