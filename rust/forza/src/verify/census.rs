//! Counts, and those published for the open world of Steam build 25588841.

use std::borrow::Cow;
use std::collections::BTreeMap;

use trackside_scene::Count;

const PUBLISHED: &[(&str, u64)] = &[
    ("Entries of chunk 0", 411_013),
    ("Entries of chunk 1", 3065),
    ("Entries of chunk 2", 79_840),
    ("Entries of chunk 3", 1476),
    ("Model files", 113_868),
    ("Meshes", 407_461),
    ("Indices", 792_016_881),
    ("Texture files", 169_351),
    ("Splat maps", 3952),
    ("Ground colour and roughness files in .dxt", 1488),
    ("Records of those .dxt files", 5208),
    ("Ground height files", 726),
    ("Names of the time of day", 2954),
    ("Groups of the time of day", 2350),
    ("Settings of the time of day", 54_109),
    ("Curve components of the time of day", 39_801),
    ("Curve components with long keys", 8),
    ("Colour curves of the time of day", 2054),
    ("Kinds of group of the time of day", 22),
    ("Groups of the kind SkyPreset", 1113),
    ("Groups of the kind FogGlobalMaterial", 270),
    ("Groups of the kind SkySeasonBinding", 20),
    ("Skies", 203),
    ("Names of skies", 190),
    ("Skies without a sun", 48),
    ("Skies with a sun of up to 300 lux", 59),
    ("Skies with a sun of 6,000 lux or more", 96),
    ("Placement files", 96_234),
    ("Placement files of kind 0", 95_694),
    ("Placement files of kind 2", 296),
    ("Placement files of kind 5", 244),
    ("Blocks", 665_298),
    ("Records", 29_164_671),
    ("Records shown in spring", 15_851_966),
    ("Records shown in summer", 19_146_928),
    ("Records shown in autumn", 16_358_770),
    ("Records shown in winter", 14_671_947),
    ("Blocks with curves", 11_658),
    ("Curves", 243_394),
    ("Curve sentinels", 11_634),
    ("Source ranges", 739_181),
    ("Range table entries", 189_514),
    ("Crowd splines", 244),
    ("Template libraries", 65),
    ("Model templates", 19_776),
    ("Model templates with files in chunk 0", 12_566),
    ("Hand-placed instances", 154_254),
    ("Transforms", 111_452),
    ("LOD rows", 593_706),
    ("Model numbers", 134_330),
    ("Terrain drawn in spring", 17_850),
    ("Terrain drawn in summer", 17_868),
    ("Terrain drawn in autumn", 17_262),
    ("Terrain drawn in winter", 16_286),
    ("Objects drawn in spring, gated ones too (published: without)", 110_513),
    ("Objects drawn in summer, gated ones too (published: without)", 110_530),
    ("Objects drawn in autumn, gated ones too (published: without)", 110_520),
    ("Objects drawn in winter, gated ones too (published: without)", 112_808),
    ("Backdrops", 168),
    ("Gameplay records", 1079),
    ("Race lines", 170),
    ("Circuits", 43),
    ("Races from point to point", 127),
    ("Race lines with several sections", 6),
    ("Length of one drive of each race, in kilometres", 1033),
    ("Length of route 5555, in hundreds of metres", 854),
    ("Length of route 132, in hundreds of metres", 377),
    ("Length of route 11045, in metres", 170),
    ("Races whose first node is 1 m or more from the start line", 1),
    ("Races whose last node is 3 m or more from the finish", 0),
    ("Landmarks", 75),
    ("Landmarks with a name", 75),
    ("Map regions", 10),
    ("Road graph: nodes", 38_473),
    ("Road graph: roads", 1532),
    ("Road graph: members", 40_966),
    ("Road graph: links", 40_966),
    ("Road graph: properties", 31_139),
    ("Road graph: keys", 23),
    ("Road graph: values", 2193),
    ("Roads with 4 properties", 191),
    ("Roads with 5 properties", 1084),
    ("Roads with 6 properties", 255),
    ("Roads with 8 properties", 2),
    ("Pieces of road", 1544),
    ("Distinct steps of road", 39_383),
    ("Nodes on no road", 0),
    ("Length of the roads, in tens of kilometres", 77),
    ("Points of the train line", 505),
    ("Documents of the object model", 7121),
    ("Entries in the list of races", 112),
    ("Routes in the list of races", 111),
    ("Languages", 24),
    ("String tables in English", 291),
];

pub type Name = Cow<'static, str>;

#[derive(Default)]
pub struct Census(BTreeMap<Name, u64>);

impl Census {
    pub fn add(&mut self, name: impl Into<Name>, count: usize) {
        *self.0.entry(name.into()).or_default() += count as u64;
    }

    /// The published counts in their order, if it is of a `whole_track`, and then any others.
    pub fn counts(mut self, whole_track: bool) -> Vec<Count> {
        let compare = |&(name, count): &(&str, u64)| Count {
            name: name.into(),
            found: self.0.remove(name).unwrap_or(0),
            published: Some(count),
        };
        let mut counts: Vec<Count> = PUBLISHED.iter().filter(|_| whole_track).map(compare).collect();
        counts.extend(self.0.into_iter().map(|(name, found)| Count { name: name.into(), found, published: None }));
        counts
    }
}
