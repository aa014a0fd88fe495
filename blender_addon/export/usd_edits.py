"""Changes to the .usdc that Blender has written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from . import collision

OBJECT_NAME = "userProperties:blender:object_name"


@contextmanager
def editing(path: Path) -> Iterator[Any]:
    """Gives its layer. The module `pxr` can be imported inside."""
    bpy.utils.expose_bundled_modules()
    from pxr import Sdf  # type: ignore[import-not-found]

    layer = Sdf.Layer.OpenAsAnonymous(str(path))
    with Sdf.ChangeBlock():
        yield layer
    layer.Export(str(path))


def objects(prim: Any) -> list[tuple[str, Any]]:
    """The name and the prim of each of Blender's objects below a prim."""
    own = [(prim.attributes[OBJECT_NAME].default, prim)] if OBJECT_NAME in prim.attributes else []
    return own + [found for child in prim.nameChildren if child.typeName == "Xform" for found in objects(child)]


def tidy(path: Path) -> None:
    """Blender puts the pictures in `textures`, where they could replace the artist's own, and draws collision boxes."""
    with editing(path) as layer:
        from pxr import Sdf, UsdUtils

        if (written := path.with_name("textures")).exists():
            folder = written.rename(path.with_name(f"{path.stem}_textures"))
            UsdUtils.ModifyAssetPaths(layer, lambda asset: asset.replace("./textures/", f"./{folder.name}/", 1))
        for name, box in objects(layer.pseudoRoot):
            for mesh in box.nameChildren if collision.is_name(name) else ():
                mesh.SetInfo("apiSchemas", Sdf.TokenListOp.Create(["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"]))
                for setting, value in (("purpose", "guide"), ("physics:approximation", "convexHull")):
                    Sdf.AttributeSpec(mesh, setting, Sdf.ValueTypeNames.Token, Sdf.VariabilityUniform).default = value
