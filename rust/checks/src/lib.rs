//! Every way in which bytes from outside reach the core, each with whole files to start from.
//!
//! `tests/damage.rs` damages those files with a fixed seed, and `fuzz/` hands them to `cargo fuzz`.

mod examples;
mod installs;
mod kart;
mod open_world;

use trackside_anvil::parsers as anvil;
use trackside_forza::parsers as forza;

use examples::{masks, named, styles};

/// One parser.
pub struct Target {
    /// Also the name of its binary in `fuzz/`.
    pub name: &'static str,
    /// Valid inputs.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Reads any input. It panics only on a bug.
    pub run: fn(&[u8]),
}

/// Those that read a whole install from disk, and so are slower, come last.
pub const TARGETS: [Target; 30] = [
    Target { name: "contents", seeds: || named(&[".txt", ".dat"]), run: forza::contents },
    Target { name: "pvs", seeds: || named(&[".pvs"]), run: forza::pvs },
    Target { name: "plib", seeds: || named(&[".plib"]), run: forza::plib },
    Target { name: "pgeo", seeds: || named(&[".pgeo"]), run: forza::pgeo },
    Target { name: "model", seeds: || named(&[".modelbin"]), run: forza::model },
    Target { name: "material", seeds: || named(&[".materialbin", ".shaderbin"]), run: forza::material },
    Target { name: "texture", seeds: || named(&[".pb", ".swatchbin"]), run: forza::texture },
    Target { name: "splat", seeds: || named(&[".mtxmoddxt"]), run: forza::splat },
    Target { name: "ground_layer", seeds: || named(&[".dxt", ".hqdxt"]), run: forza::ground_layer },
    Target { name: "light", seeds: examples::light, run: forza::light },
    Target { name: "container", seeds: || named(&["zip"]), run: forza::container },
    Target { name: "xml", seeds: || named(&[".xml", ".tz", ".nt", ".rtd"]), run: forza::xml },
    Target { name: "race_line", seeds: || named(&[".owt"]), run: forza::race_line },
    Target { name: "roads", seeds: || named(&[".nav", ".owcp"]), run: forza::roads },
    Target { name: "names", seeds: examples::names, run: forza::names },
    Target { name: "lzo2a", seeds: installs::compressed_chunks, run: anvil::lzo2a },
    Target { name: "level_mesh", seeds: || named(&[".mesh"]), run: anvil::mesh },
    Target {
        name: "level_object",
        // The numbers are the classes of the omni, spot and sky lights.
        seeds: || {
            named(&[".entity", ".lods", ".material", ".texturespec", ".texture", ".344780d6", ".80320fb8", ".77eeebb4"])
        },
        run: anvil::object,
    },
    Target { name: "tree", seeds: || named(&[".realtree"]), run: anvil::tree },
    Target { name: "spm", seeds: || kart::named(".spm"), run: trackside_kart::parsers::spm },
    Target { name: "kart_xml", seeds: || kart::named(".xml"), run: trackside_kart::parsers::xml },
    Target { name: "picture", seeds: || [kart::named(".png"), kart::named(".jpg")].concat(), run: kart::picture },
    Target { name: "style", seeds: styles, run: examples::style },
    Target { name: "mask", seeds: masks, run: examples::mask },
    Target { name: "pgzp", seeds: || vec![installs::file(installs::ARCHIVE)], run: installs::archive },
    Target { name: "zip", seeds: || vec![installs::file(installs::MATERIALS)], run: installs::materials },
    Target { name: "track", seeds: installs::parts, run: installs::part },
    Target { name: "open_world", seeds: open_world::parts, run: open_world::part },
    Target { name: "forge", seeds: || vec![installs::level()], run: installs::forge },
    Target { name: "kart_track", seeds: kart::parts, run: kart::part },
];

/// Runs the target of this name.
pub fn run(name: &str, bytes: &[u8]) {
    (TARGETS.iter().find(|target| target.name == name).expect("the target exists").run)(bytes);
}
