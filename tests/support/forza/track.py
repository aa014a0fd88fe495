"""Gathering the parts of an install, and writing it."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from .binary import SEASON_FOLDERS, pack, pgzp
from .materials import MaterialLibrary, manifest
from .models import Model
from .placement import Instance, pgeo, plib, pvs
from .races import owt, rtd
from .roads import nav
from .textures import TextureName

MODELS, TEXTURES = 4, 5
ROOT = "tracks\\brio"
CELL = 200
ENCRYPTED = 22
GRAPH = "OpenWorld/Brio/Freeroam/Brio_00.nav"
ROADS_AND_NAMES = Path(__file__).parents[2] / "data/forza-roads/media"
BORROWED = (
    "ObjectModelGame.zip",
    "Stripped/StringTables/EN.zip",
    "OpenWorld/Brio/Freeroam/Ambient_RuralTrain_RuralLine.owcp",
)
"""An install without them gets a warning."""


def archive(entries, encrypted=()):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as writer:
        for name, data in entries.items():
            writer.writestr(name, data)
    data = bytearray(file.getvalue())
    for name in encrypted:
        # The method, in the local header and in the directory.
        data[data.index(name.encode()) - 22] = data[data.rindex(name.encode()) - 36] = ENCRYPTED
    return bytes(data)


class Track:
    def __init__(self):
        self.library = MaterialLibrary()
        self.models, self.placements, self.instances, self.listed = [], [], [], []
        self.textures = defaultdict(list)
        self.templates = defaultdict(lambda: [[], [], [], []])
        self.zips, self.encrypted = defaultdict(dict), defaultdict(list)
        self.loose, self.frames = {}, []

    def defaults(self, family, **parameters):
        self.library.defaults.setdefault(family, {}).update(parameters)

    def texture(self, *tiers, name=None, chunks=(0, 0, 0, 0, 0)):
        """Tiers from quality 1 up, each a Texture, any bytes or None, and the chunk that holds each."""
        name = TextureName(f"{ROOT}\\textures\\{name or f'tex_{len(self.listed)}'}_abc1234")
        self.listed.append(name)
        for quality, (tier, chunk) in enumerate(zip(tiers, chunks, strict=False)):
            if tier is not None:
                word = TEXTURES << 24 | (len(self.listed) - 1) << 4 | quality
                self.textures[chunk].append((f"{name.path}_quality{quality + 1}.pb", word, bytes(tier)))
        return name

    def zipped(self, zip_path, entry, data, encrypted=False):
        """Add an entry to a zip below `media`, such as "_library/Textures.zip"."""
        self.zips[zip_path][entry] = bytes(data)
        self.encrypted[zip_path] += [entry] * encrypted

    def _files(self, stem, models, shipped=True):
        """The numbers of these models, which become the clusters of one stem."""
        taken = sum(path.startswith(f"{stem}_cluster") for path, _, _ in self.models)
        for cluster, model in enumerate(models, taken):
            self.models.append((f"{stem}_cluster{cluster:03}.i.modelbin", model, shipped))
        return range(len(self.models) - len(models), len(self.models))

    def model(self, name, *files, folder=None, zipped=False):
        """The path, without its extension, of a model of these files: in chunk 0, or `zipped` in the second store."""
        stem = f"{ROOT}\\scene\\models\\{folder or f'set{len(self.models)}'}\\{name}"
        if not zipped:
            self._files(stem.lower(), files)
        for number, file in enumerate(files if zipped else ()):
            self.zipped(
                f"Stripped/gs/{stem}.i.zip".replace("\\", "/"), f"{number:03}.i.modelbin", file.file(self.library)
            )
        return stem

    def race(self, number, nodes, adds=(), hides=()):
        self.loose[f"OpenWorld/Brio/AITracks/Route{number}.owt"] = owt(nodes)
        self.zipped("Stripped/gs/brio/routedefinitions.zip", f"route{number}_brio.rtd", rtd(adds, hides))

    def template(self, name, *files, category="BARRIERS", seasons=range(4), box=None, **where):
        """A template of these Model files. Call it again with the same name for other seasons' files."""
        stem = self.model(name, *files, **where)
        box = box if box is not None else files[0].box if files else np.zeros((2, 3))
        for season in seasons:
            self.templates[category][season].append((f"{name}_3D", f"{stem}.max", box))
        return category, f"{name}_3D"

    def place(self, template, records, hidden=(), route="", tag="", far=False):
        """One placement file of one block, in list A if `far`. `hidden` lists seasons."""
        x, _, z = (int(value // CELL) for value in records[0].position)
        name = f"c{CELL}_{template[0].lower()}_do_part{len(self.placements)}.pgeo"
        data = pgeo(*template, records, hidden, route, tag, far)
        self.placements.append((f"{ROOT}\\scene\\proc\\cellsize\\{CELL}\\{x}_{z}\\{name}", len(self.placements), data))

    def instance(self, name, *bands, folder="models\\placed", unshipped=(), **options):
        """Place by hand a Model, or None, for each distance band. The options are those of Instance."""
        stem, numbers = f"{ROOT}\\scene\\{folder}\\{name}", {model: n for n, (_, model, _) in enumerate(self.models)}
        for model in bands:
            if isinstance(model, Model) and model not in numbers:
                numbers[model] = self._files(stem, [model], model not in unshipped)[0]
        self.instances.append(Instance([numbers.get(model) for model in bands], **options))

    def terrain(self, *bands, suffix="", **options):
        """A cluster in world coordinates, named after the cell of its middle."""
        x, _, z = (int(value // 512) * 1023 for value in next(filter(None, bands)).translate)
        self.instance(f"autoterrain_x{x}_z{z}{suffix}", *bands, folder="tbheightfield", **options)

    def write(self, folder):
        """Returns the `media` folder."""
        models = [
            (path, MODELS << 24 | number, model.file(self.library))
            for number, (path, model, shipped) in enumerate(self.models)
            if shipped
        ]
        listed = "".join(
            f'<Texture Source="{name.path}.swatch" SourceHash="{name.hash}" PVSTextureIndex="{index}"/>'
            for index, name in enumerate(self.listed)
        )
        files = {
            "bin.zip": archive(self.library.entries()),
            "AssetManifest.xml": manifest(f"<Shaders/><Materials/><Textures>{listed}</Textures>"),
            "Ribbon_00/brio_00.pvs": pvs(self.instances, [model.box for _, model, _ in self.models], self.frames),
        }
        for chunk, entries in (self.textures | {0: self.placements + models + self.textures[0]}).items():
            lines = (f"<PREZIPPED>d:\\build\\zipcache\\pc\\{path}|0\r\n" for path, _, _ in entries)
            files[f"GeoChunk{chunk}.minizip"] = pgzp([data for _, _, data in entries])
            files[f"ChunkContentsMiniZip{chunk}.txt"] = "".join(lines).encode()
            files[f"ChunkMap{chunk}.dat"] = b"".join(pack("I", word) for _, word, _ in entries)
        for category in {"BARRIERS", *self.templates}:
            for season, templates in zip(SEASON_FOLDERS, self.templates[category], strict=True):
                files[f"Ribbon_00/instancetemplates/{season}/objects/{category}.plib"] = plib(category, templates)
        files = {f"Tracks/Brio/{name}": data for name, data in files.items()}
        files |= {name: (ROADS_AND_NAMES / name).read_bytes() for name in BORROWED} | {GRAPH: nav([], [])}
        files |= self.loose | {name: archive(entries, self.encrypted[name]) for name, entries in self.zips.items()}
        for name, data in files.items():
            path = folder / "media" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return folder / "media"
