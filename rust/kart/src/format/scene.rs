//! A track's `scene.xml` and a library's `node.xml`, which have one layout.

use glam::{DAffine3, DQuat, DVec3};

use super::Parsed;
use super::xml::Element;

/// The script functions that are false in a plain forward race. Any other is taken as true.
const FALSE_IN_A_RACE: [&str; 7] =
    ["isReverse", "isTrackReverse", "isCTF", "hasFlooding", "isEasterEgg", "isLocked", "showDoorClosed"];

#[derive(Debug, Default)]
pub struct SceneFile {
    pub nodes: Vec<Node>,
    /// The name of each group, and its models from the nearest on.
    pub lod_groups: Vec<(String, Vec<String>)>,
    pub lighting: Lighting,
    pub grid: Grid,
    /// The elements that were left out because a value cannot be read.
    pub faults: Vec<String>,
}

#[derive(Debug)]
pub struct Node {
    pub transform: DAffine3,
    /// Whether a plain forward race shows it.
    pub is_shown: bool,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    MainModel(String),
    Model(String),
    LodGroup(String),
    Library(String),
    Light(Light),
    Billboard,
    PickUp,
}

#[derive(Debug, Clone)]
pub struct Light {
    pub name: String,
    /// Linear.
    pub colour: [f32; 3],
    pub energy: f64,
    pub distance: f64,
    pub is_spot: bool,
}

#[derive(Debug, Default)]
pub struct Lighting {
    pub to_sun: Option<DVec3>,
    /// Linear.
    pub sun_colour: Option<[f32; 3]>,
    /// sRGB.
    pub ambient: Option<[f32; 3]>,
    /// sRGB. None if a sky box comes later.
    pub sky_colour: Option<[f32; 3]>,
    /// Top, bottom, east, west, south and north.
    pub sky_box: Option<[String; 6]>,
    /// Six more pictures, which give the ambient light.
    pub ambient_box: Option<[String; 6]>,
}

#[derive(Debug)]
pub struct Grid {
    pub karts_per_row: usize,
    pub forwards: f64,
    pub sidewards: f64,
    pub upwards: f64,
    /// Positions, with headings in degrees, that replace the first places.
    pub listed: Vec<(DVec3, f64)>,
}

impl Default for Grid {
    fn default() -> Self {
        Self { karts_per_row: 2, forwards: 1.5, sidewards: 3.0, upwards: 0.1, listed: Vec::new() }
    }
}

impl SceneFile {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let (root, mut file) = (Element::parse(bytes, "scene")?, Self::default());
        // The game loads the main model first, wherever it stands, and so without the libraries' materials.
        let main = root.named("track").flat_map(|track| [track].into_iter().chain(track.named("static-object")));
        for element in main.chain(root.children.iter().filter(|element| element.name != "track")) {
            if let Err(fault) = file.add(element) {
                file.faults.push(fault);
            }
        }
        Ok(file)
    }

    fn add(&mut self, element: &Element) -> Parsed<()> {
        let (lighting, grid) = (&mut self.lighting, &mut self.grid);
        match element.name.as_str() {
            "lod" => {
                element.named("group").try_for_each(|group| lod_group(group).map(|own| self.lod_groups.extend(own)))?
            }
            "sun" => {
                (lighting.to_sun, lighting.sun_colour) = (element.vector("xyz")?, element.colour("sun-diffuse")?);
                lighting.ambient = element.colour("ambient")?;
            }
            "sky-color" => (lighting.sky_colour, lighting.sky_box) = (element.colour("rgb")?, None),
            "sky-box" => {
                let six =
                    |name| Vec::from_iter(element.text(name)?.split_whitespace().map(String::from)).try_into().ok();
                lighting.sky_box = Some(six("texture").ok_or("its <sky-box> does not name six pictures")?);
                (lighting.ambient_box, lighting.sky_colour) = (six("sh-texture"), None);
            }
            "start" => grid.listed.push((element.position()?, element.number("h")?.unwrap_or_default())),
            "default-start" => {
                grid.karts_per_row =
                    element.number("karts-per-row")?.map_or(grid.karts_per_row, |k| (k as usize).max(1));
                grid.forwards = element.number("forwards-distance")?.unwrap_or(grid.forwards);
                grid.sidewards = element.number("sidewards-distance")?.unwrap_or(grid.sidewards);
                grid.upwards = element.number("upwards-distance")?.unwrap_or(grid.upwards);
            }
            _ => self.nodes.extend(node(element)?),
        }
        Ok(())
    }
}

fn lod_group(group: &Element) -> Parsed<Option<(String, Vec<String>)>> {
    let mut levels = Vec::new();
    for level in &group.children {
        let distance = level.number("lod_distance")?.unwrap_or_default();
        levels.extend(level.text("model").map(|model| (distance, model.to_owned())));
    }
    levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let name = group.text("name").or_else(|| group.children.first()?.text("lod_group"));
    Ok(name.filter(|_| !levels.is_empty()).map(|name| (name.into(), levels.into_iter().map(|level| level.1).collect())))
}

/// None for what is never drawn.
fn node(element: &Element) -> Parsed<Option<Node>> {
    let text = |name| element.text(name).map(String::from);
    let condition = element.text("if").unwrap_or_default();
    if matches!(element.text("interaction"), Some("physics-only" | "physicsonly"))
        || condition == "false"
        || element.flag("enabled") == Some(false)
    {
        return Ok(None);
    }
    let content = match (element.name.as_str(), element.text("type")) {
        ("track", _) => text("model").map(Content::MainModel),
        ("object", Some("billboard")) => Some(Content::Billboard),
        ("object", Some("animation" | "movable") | None) | ("static-object" | "water", _) => {
            let group = text("lod_group").filter(|_| element.flag("lod_instance") == Some(true));
            group.map(Content::LodGroup).or_else(|| text("model").map(Content::Model))
        }
        ("library", _) => text("name").map(Content::Library),
        ("light", kind) => {
            let energy = element.number("energy")?.unwrap_or(1.0);
            Some(Content::Light(Light {
                name: text("id").unwrap_or_else(|| "Light".into()),
                colour: element.colour("color")?.unwrap_or([1.0; 3]),
                distance: element.number("distance")?.unwrap_or(20.0 * energy),
                energy,
                is_spot: kind == Some("spot"),
            }))
        }
        ("item" | "banana" | "small-nitro" | "big-nitro", _) if element.flag("ctf") != Some(true) => {
            Some(Content::PickUp)
        }
        _ => None,
    };
    let Some(content) = content else { return Ok(None) };
    // Despite its name, `hpr` is angles about x, y and z, applied in that order.
    let [x, y, z] = element.vector("hpr")?.unwrap_or_default().to_array().map(f64::to_radians);
    let rotation = DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x);
    let scale = element.vector("scale")?.filter(|_| element.name != "water").unwrap_or(DVec3::ONE);
    let transform = DAffine3::from_scale_rotation_translation(scale, rotation, element.position()?);
    let function = condition.split('(').next().unwrap_or_default().trim();
    Ok(Some(Node { transform, is_shown: !FALSE_IN_A_RACE.contains(&function), content }))
}
