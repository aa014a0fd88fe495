//! Turns a finished track into the files of an install.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::archive::{self, Entry, Resource};
use super::library::{Listing, plib};
use super::placement::Block;
use super::visibility::World;
use super::zipping::zipped;
use super::{Category, Family, Season, Track, element, names, route, texture, xml};
use crate::File;
use crate::bytes::Bytes;

const VISIBILITY_LISTS: usize = 2;

fn shader_entry(index: usize, family: Family) -> String {
    format!(r"shaders\_0x{index:08X}\{}.shaderbin", family.name())
}

fn material_entry(index: usize, season: Season) -> String {
    let folder = if season == Season::Summer { String::new() } else { format!(r"{}\", season.name()) };
    format!(r"materials\{folder}_0x{index:08X}.materialbin")
}

impl Track<'_> {
    pub fn into_files(self) -> Vec<File> {
        let families: Vec<_> =
            BTreeSet::from_iter(self.parents.iter().map(|parent| parent.family)).into_iter().collect();
        let mut files = vec![
            ("bin.zip".to_owned(), self.bin_zip(&families)),
            ("AssetManifest.xml".to_owned(), self.loose_manifest()),
            (format!("Ribbon_00/{}_00.pvs", self.name.to_ascii_lowercase()), self.pvs(&families)),
            (
                "triggerzones/tz_world_constraints/landmark_triggers.tz".to_owned(),
                route::trigger_zones(&self.landmarks),
            ),
        ];
        let [first, second] = self.chunk_entries();
        for (number, mut entries) in [(0, first), (2, second), (3, Vec::new())] {
            entries.extend(self.ground.iter().filter(|(own, _)| *own == number).map(|(_, entry)| entry.clone()));
            if number == 3 && entries.is_empty() {
                continue;
            }
            let chunk = archive::chunk(&entries);
            files.push((format!("GeoChunk{number}.minizip"), chunk.archive));
            files.push((format!("ChunkContentsMiniZip{number}.txt"), chunk.contents));
            files.push((format!("ChunkMap{number}.dat"), chunk.map));
        }
        for season in Season::ALL {
            for (category, name, _) in Category::ALL {
                let path = format!("Ribbon_00/instancetemplates/{}/objects/{name}.plib", season.name());
                files.push((path, self.library(category, season)));
            }
        }
        let name = self.name;
        let track = files.into_iter().map(|(path, data)| (format!("media/Tracks/{name}/{path}"), data));
        let mut open_world = Vec::new();
        for race in &self.races {
            open_world.push((format!("AITracks/Route{}.owt", race.id), race.owt()));
            open_world.push((format!("AITracks/Route{}.nav", race.id), race.nav()));
        }
        if !self.network.nodes.is_empty() {
            open_world.push((format!("Freeroam/{name}_00.nav"), self.network.nav()));
            open_world.push(("Freeroam/Ambient_RuralTrain_RuralLine.owcp".into(), self.network.owcp()));
        }
        let open_world = open_world.into_iter().map(|(path, data)| (format!("media/OpenWorld/{name}/{path}"), data));
        track
            .chain(open_world)
            .chain(self.loose.iter().cloned())
            .chain(names::files(&self.races, &self.landmarks))
            .collect()
    }

    /// The entries of chunks 0 and 2. The second holds the top tier of each texture that has several.
    fn chunk_entries(&self) -> [Vec<Entry>; 2] {
        let models = self.models.par_iter().enumerate().map(|(id, entry)| {
            let path = format!("{}_cluster{:03}.i.modelbin", entry.stem, entry.cluster);
            Entry { path, resource: Resource::Model, id, data: entry.model.modelbin() }
        });
        let mut first: Vec<_> = models.collect();
        for (id, (file, blocks)) in self.placements.iter().enumerate() {
            let blocks = blocks
                .iter()
                .map(|(template, placements)| Block { stem: &self.templates[template.0].stem, placements });
            let data = file.pgeo(&blocks.collect::<Vec<_>>());
            first.push(Entry { path: self.path(&file.path()), resource: Resource::Placements, id, data });
        }
        let mut second = Vec::new();
        let painted = self.textures.par_iter().with_max_len(1);
        let painted: Vec<_> =
            painted.map(|entry| texture::tiers((entry.paint)(), entry.encoding, entry.guid)).collect();
        for (index, tiers) in painted.into_iter().enumerate() {
            let top = tiers.len() - 1;
            for (tier, data) in tiers.into_iter().enumerate() {
                let path = format!("{}_quality{}.pb", self.textures[index].stem, tier + 1);
                let chunk = if tier == top && tier > 0 { &mut second } else { &mut first };
                chunk.push(Entry { path, resource: Resource::Texture, id: index << 4 | tier, data });
            }
        }
        // The layout of a visibility list is unknown. These stand for the game's only DEFLATE entries with bare names.
        first.extend((0..VISIBILITY_LISTS).map(|id| {
            let data = Bytes::of(|out| out.list(0..self.instances.len(), Bytes::size));
            Entry { path: format!("__{id:05}.pvsz"), resource: Resource::Visibility, id, data }
        }));
        first.extend((0..self.least_entries.saturating_sub(first.len())).map(|id| {
            let path = format!(r"scene\tbheightfield\autoterrain_x{}_z0_square{}.phys", id / 36 * 1023, id % 36);
            Entry { path: self.path(&path), resource: Resource::Collision, id, data: vec![0; 4] }
        }));
        [first, second]
    }

    fn library(&self, category: Category, season: Season) -> Vec<u8> {
        let listings = self.templates.iter().filter(|entry| entry.category == category).map(|entry| Listing {
            stem: &entry.stem,
            model: &entry.seasons[season as usize],
            impostor: entry.impostor.as_ref(),
        });
        plib(category, &listings.collect::<Vec<_>>())
    }

    fn pvs(&self, families: &[Family]) -> Vec<u8> {
        let in_bin = |entry: String| format!(r"game:\media\{}", self.path(&format!(r"bin\{entry}")));
        let world = World {
            track: &self.name.to_ascii_lowercase(),
            instances: &self.instances,
            bounds: self.models.iter().map(|entry| entry.model.bounds()).collect(),
            textures: self.textures.len(),
            shaders: families.iter().enumerate().map(|(index, &family)| in_bin(shader_entry(index, family))).collect(),
            materials: (0..self.parents.len()).map(|index| in_bin(material_entry(index, Season::Summer))).collect(),
            visibility_lists: VISIBILITY_LISTS,
        };
        world.pvs()
    }

    fn bin_zip(&self, families: &[Family]) -> Vec<u8> {
        let (mut entries, mut shaders, mut materials) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &family) in families.iter().enumerate() {
            let name = shader_entry(index, family);
            shaders.push(format!(r#"<Shader Name="{name}" Source="{}" />"#, family.source()));
            entries.push((name, family.shaderbin()));
        }
        for (index, parent) in self.parents.iter().enumerate() {
            let name = material_entry(index, Season::Summer);
            materials.push(format!(r#"<Material Name="{name}" Source="{}.material" />"#, self.parent_stem(parent)));
            entries.extend(Season::ALL.map(|season| (material_entry(index, season), parent.materialbin(season))));
        }
        let manifest = element("AssetManifest", [element("Shaders", shaders), element("Materials", materials)]);
        entries.push(("AssetManifest.xml".to_owned(), xml(&manifest)));
        zipped(entries)
    }

    fn loose_manifest(&self) -> Vec<u8> {
        let textures = self.textures.iter().enumerate().map(|(index, entry)| {
            let (stem, hash) = (&entry.stem, entry.hash());
            format!(r#"<Texture Source="{stem}.swatch" SourceHash="{hash}" PVSTextureIndex="{index}" />"#)
        });
        let mut uses = vec![String::new(); self.models.len()];
        let rows = self
            .instances
            .iter()
            .enumerate()
            .flat_map(|(owner, (_, models))| models.iter().map(move |&model| (owner, model)));
        for (row, (owner, model)) in rows.enumerate() {
            let id = super::guid_text(super::guid(&format!("instance {owner}")));
            uses[model] += &format!(r#"<Instance Id="{id}" Ribbon="0" Index="{row}" />"#);
        }
        let models = self.models.iter().zip(uses).enumerate().map(|(number, (entry, uses))| {
            let (track, stem) = (self.name.to_ascii_lowercase(), &entry.stem);
            let mesh = format!(r#"<Mesh Name="{}" Source="{stem}.max" />"#, stem.rsplit('\\').next().unwrap_or(stem));
            format!(r#"<Model Name="{track}out.{number:05}.modelbin">{mesh}{uses}</Model>"#)
        });
        let sections = [
            element("Shaders", []),
            element("Materials", []),
            element("Textures", textures),
            element("Models", models),
        ];
        xml(&element("AssetManifest", sections))
    }
}
