//! `materials.xml`.

use super::Parsed;
use super::xml::Element;

/// In the order in which coplanar faces are stacked: what can be seen through lies on top.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shader {
    #[default]
    Solid,
    Decal,
    Splatting,
    Unlit,
    AlphaTest,
    Grass,
    Displace,
    AlphaBlend,
    Additive,
}

impl Shader {
    const NAMES: [(&str, Self); 9] = [
        ("solid", Self::Solid),
        ("decal", Self::Decal),
        ("splatting", Self::Splatting),
        ("unlit", Self::Unlit),
        ("alphatest", Self::AlphaTest),
        ("grass", Self::Grass),
        ("displace", Self::Displace),
        ("alphablend", Self::AlphaBlend),
        ("additive", Self::Additive),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// Every other shader is solid with extras.
    fn named(name: &str) -> Self {
        Self::NAMES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map_or(Self::Solid, |(_, shader)| *shader)
    }

    fn of(element: &Element) -> Self {
        if let Some(name) = element.text("shader") {
            return Self::named(name);
        }
        let compositing = element.text("compositing").unwrap_or_default().to_ascii_lowercase();
        let by_effect = element.text("graphical-effect").map(Self::named).filter(|shader| *shader != Self::Solid);
        by_effect.unwrap_or(match compositing.as_str() {
            "test" | "coverage" => Self::AlphaTest,
            "blend" => Self::AlphaBlend,
            "additive" => Self::Additive,
            _ if element.flag("alpha") == Some(true) => Self::AlphaBlend,
            _ if element.flag("transparency") == Some(true) => Self::AlphaTest,
            _ if element.flag("light") == Some(false) => Self::Unlit,
            _ => Self::Solid,
        })
    }

    pub fn uses_alpha(self) -> bool {
        self >= Self::Unlit
    }

    pub fn is_blended(self) -> bool {
        self >= Self::Displace
    }

    /// Grass keeps its sway in the vertex colour, and the others ignore it.
    pub fn uses_vertex_colour(self) -> bool {
        !matches!(self, Self::Grass | Self::Displace | Self::Decal | Self::Splatting)
    }
}

/// One `material` element. Every text is a picture's file name.
#[derive(Debug, Clone, Default)]
pub struct Entry {
    pub first: String,
    /// Empty for a material of one texture.
    pub second: String,
    pub shader: Shader,
    pub mask: Option<String>,
    /// `tex-layer-2` to `tex-layer-5`: the gloss map and the normal map, or else the four layers of splatting.
    pub layers: [Option<String>; 4],
}

pub fn parse(bytes: &[u8]) -> Parsed<Vec<Entry>> {
    let entry = |element: &Element| {
        let text = |name: &str| element.text(name).map(String::from);
        let mut layers = [2, 3, 4, 5].map(|number| text(&format!("tex-layer-{number}")));
        for (layer, alias) in layers.iter_mut().zip(["gloss-map", "normal-map"]) {
            *layer = layer.take().or_else(|| text(alias));
        }
        let (second, shader) = (text("uv-two-tex").unwrap_or_default(), Shader::of(element));
        Some(Entry { first: text("name")?, second, shader, mask: text("mask"), layers })
    };
    Ok(Element::parse(bytes, "materials")?.named("material").filter_map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_entries_name_their_shader_in_other_ways() {
        let cases = [
            ("shader='spheremap' alpha='Y'", Shader::Solid),
            ("compositing='coverage'", Shader::AlphaTest),
            ("compositing='blend'", Shader::AlphaBlend),
            ("compositing='additive' light='N'", Shader::Additive),
            ("transparency='Y'", Shader::AlphaTest),
            ("alpha='true'", Shader::AlphaBlend),
            ("light='N'", Shader::Unlit),
            ("graphical-effect='grass' compositing='test'", Shader::Grass),
            ("graphical-effect='normal_map' transparency='N'", Shader::Solid),
        ];
        for (attributes, shader) in cases {
            let file = format!("<materials><material name='a.png' {attributes}/></materials>");
            assert_eq!(parse(file.as_bytes()).unwrap()[0].shader, shader, "{attributes}");
        }
    }
}
