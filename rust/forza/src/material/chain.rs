//! Following a material instance to its parent and on to its shader.

use std::sync::Arc;

use trackside_scene::{Error, Key, Season};

use super::files::Files;
use super::parameters::{Parameters, Shader};
use crate::format::contents::{below_media, file_name, without_extension};
use crate::format::material::{MaterialFile, ShaderFile};
use crate::install::Install;
use crate::model::DAMAGED_MATERIAL;
use crate::model::Instance;
use crate::shared::{Cache, Log};

/// Horizon 6 has one parent; older games may have more.
const MOST_PARENTS: usize = 8;

/// A parent material, with a key of its content.
type Parent = (Key, Arc<MaterialFile>);

pub struct Chains<'a> {
    files: Files<'a>,
    log: &'a Log,
    parents: Cache<(String, Season), Option<Parent>>,
    shaders: Cache<String, Arc<Shader>>,
    merged: Cache<(Key, Season), Arc<Parameters>>,
}

impl<'a> Chains<'a> {
    pub fn open(install: &'a Install, log: &'a Log) -> Self {
        let files = Files::open(install, log);
        Self { files, log, parents: Cache::default(), shaders: Cache::default(), merged: Cache::default() }
    }

    /// As [`follow`](Self::follow), once for each distinct instance.
    pub fn merge(&self, instance: &Instance, season: Season) -> Arc<Parameters> {
        self.merged.get((instance.key, season), || Arc::new(self.follow(instance, season)))
    }

    /// The season picks the parent even when the mesh fell back to its summer instance.
    pub fn follow(&self, instance: &Instance, season: Season) -> Parameters {
        let (mut key, mut levels) = (instance.key, Vec::from_iter(instance.material.clone()));
        if let Some(fault) = levels.first().and_then(|level| level.fault.as_ref()) {
            self.log.warn(DAMAGED_MATERIAL, Error::named(&instance.name, fault));
        }
        let (mut family, mut shader) = (String::new(), Arc::default());
        while let Some(path) =
            levels.last().filter(|_| levels.len() <= MOST_PARENTS).map(|level| below_media(&level.parent))
        {
            if path.ends_with(".shaderbin") {
                (family, shader) = (without_extension(file_name(&path)).into(), self.shader(&path));
                break;
            }
            let Some((parent_key, parent)) = self.parent(&path, season) else { break };
            key = Key::of((key, parent_key));
            levels.push(parent);
        }
        Parameters { key, family, levels, shader }
    }

    fn parent(&self, path: &str, season: Season) -> Option<Parent> {
        if path.is_empty() {
            return None;
        }
        self.parents.get((path.into(), season), || {
            let parse = |bytes: &[u8]| Ok((Key::of_bytes(bytes), Arc::new(MaterialFile::parse(bytes)?)));
            let listed = self.files.listed(&[format!("{}.material", without_extension(path))], season, parse);
            let found = listed.or_else(|| self.files.unlisted(path, parse));
            let found = found.unwrap_or_else(|| Err(Error::named(path, "it is in none of the game's archives")));
            let parent = found.map_err(|error| self.log.warn(DAMAGED_MATERIAL, error)).ok()?;
            parent.1.fault.iter().for_each(|fault| self.log.warn(DAMAGED_MATERIAL, Error::named(path, fault)));
            Some(parent)
        })
    }

    fn shader(&self, path: &str) -> Arc<Shader> {
        self.shaders.get(path.into(), || {
            // The game path repeats the family as a folder, and the manifest's source does not.
            let folder = path.rsplit_once('\\').map_or("", |(folder, _)| folder);
            let sources = [folder, without_extension(path)].map(|stem| format!("{stem}.shader"));
            let listed = self.files.listed(&sources, Season::Summer, ShaderFile::parse);
            let is_listed = listed.is_some();
            let file = match listed.or_else(|| self.files.unlisted(path, ShaderFile::parse)) {
                Some(found) => found.map_err(|error| self.log.warn(DAMAGED_MATERIAL, error)).unwrap_or_default(),
                None => {
                    self.log.note("Shaders that are not shipped, whose parameters are known by hash", path);
                    ShaderFile::default()
                }
            };
            file.fault.iter().for_each(|fault| self.log.warn(DAMAGED_MATERIAL, Error::named(path, fault)));
            Arc::new(Shader::new(file, is_listed))
        })
    }
}
