//! `track.xml`.

use super::Parsed;
use super::xml::Element;

/// In the order in which a menu lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Race,
    /// For battles or for football. It has start positions and no driveline.
    Arena,
    /// Cutscenes, the overworld and the tutorial.
    Story,
}

#[derive(Debug, Clone)]
pub struct About {
    pub name: Option<String>,
    pub designer: Option<String>,
    pub kind: Kind,
    /// The names of the track's other files.
    pub scene: String,
    pub quads: String,
    pub graph: String,
}

impl About {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let root = Element::parse(bytes, "track")?;
        let has_any = |flags: [&str; 2]| flags.iter().any(|flag| root.flag(flag) == Some(true));
        let file = |role: &str| {
            let named = root.named("mode").next().and_then(|mode| mode.text(role));
            named.map_or_else(|| format!("{role}.xml"), String::from)
        };
        Ok(Self {
            name: root.text("name").map(String::from),
            designer: root.text("designer").map(String::from),
            kind: match () {
                () if has_any(["internal", "cutscene"]) => Kind::Story,
                () if has_any(["arena", "soccer"]) => Kind::Arena,
                () => Kind::Race,
            },
            scene: file("scene"),
            quads: file("quads"),
            graph: file("graph"),
        })
    }
}
