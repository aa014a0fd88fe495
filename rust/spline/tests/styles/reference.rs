//! Writes `docs/reference/style-settings.md` from the declaration of the settings.

use std::fs;

use trackside_spline::Style;
use trackside_spline::style::schema::{Kind, Setting, Unit, Value};

const HEAD: &str = "# Style settings

<!-- `cargo test -p trackside-spline reference` writes this page from rust/spline/src/style. -->

Every setting of a [style](../styles.md), under its name in style files and scripts. A file may leave any out. In Blender,
choices are in capitals and angles in radians. Where no range is given, a number may be up to a million either way.
";

fn values(setting: &Setting) -> String {
    let unit = match setting.hints.unit {
        Unit::Length => " m",
        Unit::Angle => "°",
        Unit::Object => return "an object's name".into(),
        Unit::Material => return "a material's name".into(),
        Unit::Collection => return "a collection's name".into(),
        Unit::Layer => return "a layer's name".into(),
        Unit::Json => return "a list".into(),
        Unit::Plain | Unit::Xyz => "",
    };
    match (&setting.kind, setting.hints.range) {
        (Kind::Group { group, .. }, _) => {
            format!("{}[{group}](#{})", if setting.size.is_none() { "a list of " } else { "" }, group.to_lowercase())
        }
        (Kind::Choice { choices }, _) => choices.iter().map(|c| format!("`{}`", c.word)).collect::<Vec<_>>().join(", "),
        (Kind::Flag, _) => "true, false".into(),
        (Kind::Integer, Some([low, high])) if high == f64::from(i32::MAX) => {
            if low < 0.0 { "a whole number" } else { "a whole number from 0" }.into()
        }
        (_, range) if range == f64::RANGE => if unit.is_empty() { "a number" } else { "metres" }.into(),
        (_, Some([low, high])) => format!("{low} to {high}{unit}"),
        (_, None) => "text".into(),
    }
}

fn add_tables(kind: &Kind, page: &mut String) {
    let Kind::Group { group, settings } = kind else { return };
    if page.contains(&format!("## {group}\n")) {
        return;
    }
    *page += &format!("\n## {group}\n\n| Name | In Blender | Values | Default | Meaning |\n|---|---|---|---|---|\n");
    for setting @ Setting { name, label, help, default, kind, .. } in settings {
        let is_shown =
            !matches!(kind, Kind::Group { .. }) && setting.size.is_some() && !default.is_null() && default != "";
        let default = if is_shown { format!("`{default}`") } else { String::new() };
        *page += &format!("| `{name}` | {label} | {} | {default} | {help} |\n", values(setting));
    }
    for setting in settings.iter().filter(|setting| setting.hints.unit != Unit::Json) {
        add_tables(&setting.kind, page);
    }
}

#[test]
fn the_reference_of_settings_is_current() {
    let (path, mut page) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference/style-settings.md"), HEAD.to_owned());
    add_tables(&Style::kind(), &mut page);
    if fs::read_to_string(path).ok().as_ref() != Some(&page) {
        fs::write(path, page).unwrap();
        panic!("docs/reference/style-settings.md was out of date and has been rewritten; commit it");
    }
}
