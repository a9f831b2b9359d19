//! Leaves out of a page the words that only other pages use. No I/O.
//!
//! A language's keys are grouped by what comes before their first dot, as in `follow.eta`. A page keeps each group that
//! its code or its markup names.

/// The source of a module in `ui/src/languages`, less the groups that `page` does not name.
pub fn used_by(page: &str, language: &str) -> String {
    let is_named = |group: &str| ['"', '`'].iter().any(|quote| page.contains(&format!("{quote}{group}.")));
    let mut is_unused = false;
    let mut kept = String::new();
    for line in language.split_inclusive('\n') {
        if let Some(group) = group_of(line) {
            is_unused = !is_named(group);
        }
        if !is_unused {
            kept.push_str(line);
        }
        // A long text is on the line after its key.
        is_unused &= line.trim_end().ends_with(':');
    }
    kept
}

fn group_of(line: &str) -> Option<&str> {
    let (key, _) = line.strip_prefix("  \"")?.split_once("\":")?;
    Some(key.split_once('.')?.0)
}
