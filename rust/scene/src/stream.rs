use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crate::{Error, Mesh, MeshId, Plan, Report, Result, Texture, TextureId, TextureInfo};

/// Decodes the meshes and textures of a plan, from any thread.
pub trait Assets: Send + Sync {
    /// Decodes a mesh. Parts of it that are lost go in `report`.
    fn mesh(&self, id: MeshId, report: &mut Report) -> Result<Mesh>;
    /// Reads a texture.
    fn texture(&self, id: TextureId) -> Result<Texture>;
    /// The archives that they come from, each with the size that it had when it was opened.
    fn archives(&self) -> Vec<(PathBuf, u64)>;
}

/// What a reader returns.
pub struct Scene {
    /// Names, placements and counts.
    pub plan: Plan,
    /// The way to its vertices and pixels.
    pub assets: Arc<dyn Assets>,
}

impl Scene {
    /// Fails if an archive has changed size or gone, as when the game is updated. What was read cannot be trusted then.
    pub fn check_archives(&self) -> Result<()> {
        self.assets.archives().iter().try_for_each(|(path, size)| match path.metadata() {
            Ok(now) if now.len() == *size => Ok(()),
            Ok(_) => {
                Err(Error::at(path, "its size changed while it was being read; try again once the game is updated"))
            }
            Err(_) => Err(Error::at(path, "it vanished while it was being read")),
        })
    }

    /// A texture, or its neutral stand-in if it is damaged.
    pub fn texture(&self, id: TextureId, report: &mut Report) -> Texture {
        read_texture(&*self.assets, id, &self.plan[id], report)
    }

    /// A mesh, unless it is damaged or has no triangles.
    pub fn mesh(&self, id: MeshId, report: &mut Report) -> Option<Mesh> {
        read_mesh(&*self.assets, id, &self.plan[id].name, report)
    }
}

fn read_texture(assets: &dyn Assets, id: TextureId, info: &TextureInfo, report: &mut Report) -> Texture {
    catch_panic(&info.name, || assets.texture(id)).unwrap_or_else(|error| {
        report.warn("Damaged textures, replaced by a neutral value", error);
        Texture::solid(info.neutral)
    })
}

fn read_mesh(assets: &dyn Assets, id: MeshId, name: &str, report: &mut Report) -> Option<Mesh> {
    let mesh = catch_panic(name, || assets.mesh(id, report));
    let mesh = mesh.map_err(|error| report.warn("Damaged models, left out", error)).ok();
    mesh.filter(|mesh| !mesh.triangles().is_empty())
}

/// One decoded asset.
#[derive(Debug)]
pub enum Asset {
    /// A texture; its neutral stand-in if it was damaged.
    Texture(TextureId, Texture),
    /// A mesh; `None` if it was damaged or has no triangles.
    Mesh(MeshId, Option<Mesh>),
}

/// Runs `work`, and turns a panic into an error about `name`, so that a bug costs one asset and not the program.
pub fn catch_panic<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::named(name, "reading it hit a bug in Trackside; please report this")))
}

fn by_name<T>(items: &[T], name: fn(&T) -> &str) -> impl Iterator<Item = (usize, &T)> {
    let mut numbered: Vec<_> = items.iter().enumerate().collect();
    numbered.sort_by_cached_key(|(_, item)| name(item).to_lowercase());
    numbered.into_iter()
}

type Job<T> = Box<dyn FnOnce(&dyn Assets) -> (T, Report) + Send>;

/// Decodes assets in parallel, a bounded way ahead of the consumer, and hands them over in order.
///
/// Dropping the stream cancels the work that has not started.
pub struct Stream<T> {
    assets: Arc<Arc<dyn Assets>>,
    waiting: VecDeque<(u64, Job<T>)>,
    running: VecDeque<(u64, Receiver<(T, Report)>)>,
    /// Losses met so far.
    pub report: Report,
}

impl<T: Send + 'static> Stream<T> {
    /// The most bytes in flight. An asset counts for at least a 512th of that, and at most a third.
    const WINDOW: u64 = 200_000_000;
    const BYTES_A_TRIANGLE: u64 = 100;

    /// Streams every texture, then each mesh that is `wanted`. `prepare` runs on the workers.
    ///
    /// Each kind comes in name order, in which Blender creates data-blocks many times faster.
    pub fn new(scene: &Scene, wanted: impl Fn(MeshId) -> bool, prepare: fn(Asset) -> T) -> Self {
        let cost = |bytes: u64| bytes.clamp(Self::WINDOW / 512, Self::WINDOW / 3);
        let mut waiting = VecDeque::<(u64, Job<T>)>::new();
        for (index, info) in by_name(&scene.plan.textures, |info| &info.name) {
            let (info, bytes) = (info.clone(), info.bytes);
            let job = move |assets: &dyn Assets| {
                let (id, mut report) = (TextureId(index), Report::default());
                let texture = read_texture(assets, id, &info, &mut report);
                (prepare(Asset::Texture(id, texture)), report)
            };
            waiting.push_back((cost(bytes), Box::new(job)));
        }
        for (index, info) in by_name(&scene.plan.meshes, |info| &info.name).filter(|(index, _)| wanted(MeshId(*index)))
        {
            let name = info.name.clone();
            let job = move |assets: &dyn Assets| {
                let (id, mut report) = (MeshId(index), Report::default());
                let mesh = read_mesh(assets, id, &name, &mut report);
                (prepare(Asset::Mesh(id, mesh)), report)
            };
            waiting.push_back((cost(info.triangles as u64 * Self::BYTES_A_TRIANGLE), Box::new(job)));
        }
        let assets = Arc::new(scene.assets.clone());
        let mut stream = Self { assets, waiting, running: VecDeque::new(), report: Report::default() };
        stream.top_up();
        stream
    }

    /// How many assets are still to come.
    pub fn remaining(&self) -> usize {
        self.waiting.len() + self.running.len()
    }

    /// The next asset; `None` if there is none, or if it is not ready within `timeout`.
    pub fn poll(&mut self, timeout: Duration) -> Option<T> {
        let received = self.running.front()?.1.recv_timeout(timeout);
        if received.as_ref().is_err_and(|error| *error == RecvTimeoutError::Timeout) {
            return None;
        }
        self.running.pop_front();
        self.top_up();
        let (item, report) = received.ok()?;
        self.report.merge(report);
        Some(item)
    }

    fn top_up(&mut self) {
        let mut load: u64 = self.running.iter().map(|(cost, _)| cost).sum();
        while load < Self::WINDOW
            && let Some((cost, job)) = self.waiting.pop_front()
        {
            let (sender, receiver) = channel();
            let assets: Weak<Arc<dyn Assets>> = Arc::downgrade(&self.assets);
            rayon::spawn_fifo(move || {
                // A panic that left a rayon job would abort the process.
                if let Some(assets) = assets.upgrade().map(|shared| Arc::clone(&*shared))
                    && let Ok(result) = catch_unwind(AssertUnwindSafe(|| job(&*assets)))
                {
                    let _ = sender.send(result);
                }
            });
            self.running.push_back((cost, receiver));
            load += cost;
        }
    }
}

impl<T: Send + 'static> Iterator for Stream<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        while self.remaining() > 0 {
            if let Some(item) = self.poll(Duration::from_secs(1)) {
                return Some(item);
            }
        }
        None
    }
}
