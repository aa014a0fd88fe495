"""Scripts that run in `bpy`, on the extension as a user installs it.

Importing this package points Blender and the index cache at a scratch profile, so it must come before `import bpy`.
"""

import os
import tempfile

PROFILE = tempfile.TemporaryDirectory(prefix="trackside-profile-", ignore_cleanup_errors=True)
os.environ["BLENDER_USER_RESOURCES"] = PROFILE.name
os.environ["TRACKSIDE_CACHE"] = f"{PROFILE.name}/cache"
