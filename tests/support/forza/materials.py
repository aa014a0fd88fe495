"""Material instances, their parents and the shaders that name their parameters."""

from dataclasses import dataclass

from .binary import SEASON_FOLDERS, SUMMER, Blob, bundle, counted, crc, floats, pack, str7
from .textures import TextureName


class Colour(tuple):
    def __new__(cls, red, green, blue, alpha=1.0):
        return super().__new__(cls, (red, green, blue, alpha))


@dataclass(frozen=True)
class Stored:
    """A parameter spelt out, for another type, a chosen key or a name that repeats."""

    kind: int
    data: bytes
    key: int | None = None
    name: str | None = None


def stored(value):
    match value:
        case Stored():
            return value
        case bool() | int():
            return Stored(4, pack("i", value))
        case float():
            return Stored(2, floats(value))
        case TextureName():
            return Stored(6, str7(value.game_path if value.spelt_out else "") + pack("I", value.hash))
        case Colour():
            return Stored(1, floats(value))
    return Stored({2: 11, 4: 0}[len(value)], floats(value))


class Material:
    """An instance of a parent of its own. Capitalised keywords are the instance's parameters.

    `parent` and `seasons` ({season: parameters}) are the parent's, and `cut_out` is its ATST byte.
    `damage` changes the instance's bytes."""

    parent_path = None
    """Set it to name a parent that bin.zip does not list."""

    def __init__(self, family, *, name=None, parent=None, seasons=None, cut_out=False, damage=bytes, **parameters):
        self.family, self.name, self.cut_out, self.damage = family, name or f"mat_{family}", cut_out, damage
        self.parameters, self.parent, self.seasons = parameters, parent or {}, seasons or {}


class MaterialLibrary:
    """The contents of bin.zip."""

    def __init__(self):
        self.defaults = {}
        self.declared = {}
        self.parents = []
        self.unlisted = set()
        """Families whose shader is under `shaderspg`, and in no bin.zip."""

    def parameter_list(self, family, parameters, count="B", trailer=bytes(12)):
        data, declared = pack(count, len(parameters)), self.declared.setdefault(family, {})
        for name, value in parameters.items():
            value = stored(value)
            name = value.name or name
            # As in the game, a key cannot be worked out from the name.
            key = value.key or crc(f"{family}/{name}/{value.kind}")
            declared[key] = name
            data += pack("BBIBIB", 3, 4, key, 1, crc(name), value.kind) + b"\xaa" * 16 + value.data
        return data + trailer

    def instance(self, material):
        if material not in self.parents:
            self.parents.append(material)
        own = f"Game:\\Media\\Tracks\\Brio\\Materials\\Parent_{self.parents.index(material)}.materialbin"
        path = material.parent_path or own
        values = Blob("MTPR", (2, 0), self.parameter_list(material.family, material.parameters))
        notes = [("Name", 0, material.name.encode()), ("ATST", 2, bytes(2))]
        return material.damage(bundle(Blob("MATI", (1, 0), str7(path), notes), values))

    def parent(self, material, season):
        family = material.family
        folder = "ShadersPG\\Objects" if family in self.unlisted else "Shaders"
        shader = str7(f"Game:\\Media\\_library\\{folder}\\{family}\\{family}.shaderbin") + str7("Standard") + str7("")
        notes = [("Name", 0, b"parent"), ("ATST", 2, bytes([material.cut_out, 0]))]
        values = self.parameter_list(family, material.parent | material.seasons.get(season, {}))
        return bundle(Blob("MATL", (1, 2), shader, notes), Blob("MTPR", (2, 0), values))

    def shader(self, family):
        defaults = self.parameter_list(family, self.defaults.get(family, {}), count="H", trailer=b"")
        names = (pack("I", crc(name)) + str7(name) + pack("IB", key, 0) for key, name in self.declared[family].items())
        return bundle(Blob("PARM", (1, 2), counted(names)), Blob("DFPR", (2, 1), defaults))

    def entries(self):
        entries, materials, shaders = {}, "", ""
        for number, material in enumerate(self.parents):
            file = f"_0x{number:08x}.materialbin"
            source = f"tracks\\brio\\materials\\parent_{number}.material"
            materials += f'<Material Name="materials\\{file}" Source="{source}"/>'
            for season, folder in enumerate(SEASON_FOLDERS):
                entry = f"materials/{file}" if season == SUMMER else f"materials/{folder}/{file}"
                entries[entry] = self.parent(material, season)
        for number, family in enumerate([family for family in self.declared if family not in self.unlisted]):
            name = f"shaders\\_0x{number:08x}\\{family}.shaderbin"
            shaders += f'<Shader Name="{name}" Source="_library\\shaders\\{family}.shader"/>'
            entries[name.replace("\\", "/")] = self.shader(family)
        sections = f"<Shaders>{shaders}</Shaders><Materials>{materials}</Materials>"
        return entries | {"AssetManifest.xml": manifest(sections)}


def manifest(sections):
    return f'<?xml version="1.0" encoding="utf-8"?><AssetManifest>{sections}</AssetManifest>'.encode("utf-8-sig")
