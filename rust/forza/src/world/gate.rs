//! Route and tag gating. No readable file says which tags are on, so this is a policy.

use crate::options::Include;

pub const LEFT_OUT: &str = "Placements left out because they need a race, an event or progress (see Gated Content)";

/// The collections for something of `category`, outermost first; `None` if it is gated and that was not asked for.
/// What the chosen `race` shows is not gated.
pub fn collections<'a>(
    category: String,
    routes: impl Iterator<Item = &'a str>,
    tag: &str,
    include: Include,
    race: Option<u32>,
) -> Option<Vec<String>> {
    let routes: Vec<&str> = routes.filter(|route| !route.is_empty()).collect();
    let mut gates = Vec::new();
    if !routes.is_empty() && !routes.iter().any(|route| route.parse().is_ok_and(|id| id == 0 || Some(id) == race)) {
        gates.push(format!("Route {}", routes.join(", ")));
    }
    if !tag.is_empty() && tag != "[BRIDGE_PILLARS]" {
        gates.push(tag.to_string());
    }
    if category == "Evolving World" {
        gates.push(category.clone());
    }
    match gates.is_empty() {
        true => Some(vec![category]),
        false => include.gated.then(|| vec!["Gated".into(), gates.join(" + ")]),
    }
}

/// What goes into the id of something of `category`: its collections whatever is asked for, so that an import of its
/// race knows it from an import of all gated content.
pub fn identity<'a>(category: &str, routes: impl Iterator<Item = &'a str>, tag: &str) -> Option<Vec<String>> {
    collections(category.into(), routes, tag, Include { gated: true, ..Include::default() }, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(category: &str, routes: &str, tag: &str, gated: bool) -> Option<String> {
        let include = Include { gated, ..Include::default() };
        Some(collections(category.into(), routes.split(';'), tag, include, Some(7))?.join("/"))
    }

    #[test]
    fn free_roam_the_race_and_bridge_pillars_are_not_gated() {
        for (routes, tag) in [("", ""), ("0", ""), ("8003;0", ""), ("1;7", ""), ("", "[BRIDGE_PILLARS]")] {
            assert_eq!(path("Props", routes, tag, false).as_deref(), Some("Props"));
        }
    }

    #[test]
    fn the_rest_is_opt_in_and_named_by_its_gate() {
        for (category, routes, tag, expected) in [
            ("Props", "8003", "", "Gated/Route 8003"),
            ("Props", "0", "TAXIJOB", "Gated/TAXIJOB"),
            ("Props", "1", "[DRIFT_ZONE_17]", "Gated/Route 1 + [DRIFT_ZONE_17]"),
            ("Evolving World", "", "", "Gated/Evolving World"),
        ] {
            assert_eq!(path(category, routes, tag, false), None);
            assert_eq!(path(category, routes, tag, true).as_deref(), Some(expected));
        }
    }
}
