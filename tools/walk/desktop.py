"""A virtual screen with Blender on it. Buttons are found as a person finds them: by reading."""

import csv
import difflib
import io
import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image, ImageGrab

from ..environment import BuildError

Found = TypeVar("Found")
Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""

SCREEN = (0, 0, 1600, 1000)
ENLARGEMENT = 3


def _plain(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


class Desktop:
    def __init__(self, display: str, folder: Path, pictures: Path) -> None:
        self._display, self._folder, self.pictures = display, folder, pictures

    def do(self, *arguments: object) -> str:
        """Run xdotool."""
        env = os.environ | {"DISPLAY": self._display}
        return subprocess.run(["xdotool", *map(str, arguments)], env=env, capture_output=True, text=True).stdout

    def picture(self, name: str, box: Box = SCREEN) -> None:
        # Drawing without a graphics card can take seconds.
        for _ in range(3):
            self.ask("0")
            time.sleep(0.5)
        ImageGrab.grab(box, xdisplay=self._display).save(self.pictures / f"{name}.png")

    def until(self, look: Callable[[], Found | None], what: str, seconds: float = 30) -> Found:
        deadline = time.monotonic() + seconds
        while not (found := look()):
            if time.monotonic() > deadline:
                ImageGrab.grab(xdisplay=self._display).save(self.pictures / "stuck.png")
                raise BuildError(f"the walk never saw {what}; see {self.pictures / 'stuck.png'}")
            time.sleep(0.02)
        return found

    def ask(self, expression: str) -> Any:
        """The value of an expression in Blender, as soon as Blender is not busy."""
        (partial := self._folder / "question.partial").write_text(expression, encoding="utf-8")
        partial.replace(self._folder / "question.txt")
        answer = self._folder / "answer.json"
        self.until(answer.exists, "an answer from Blender", 180)
        reply = json.loads(answer.read_text(encoding="utf-8"))
        answer.unlink()
        if "error" in reply:
            raise BuildError(f"{expression}: {reply['error']}")
        return reply["value"]

    def expect(self, expression: str, seconds: float = 30) -> Any:
        return self.until(lambda: self.ask(expression), expression, seconds)

    def window(self) -> Box:
        """The window that has the focus."""
        shape = dict(re.findall(r"(\w+)=(-?\d+)", self.do("getactivewindow", "getwindowgeometry", "--shell")))
        x, y, width, height = (int(shape[name]) for name in ("X", "Y", "WIDTH", "HEIGHT"))
        return x, y, x + width, y + height

    def _read(self, text: str, box: Box) -> tuple[int, int] | None:
        grey = ImageGrab.grab(box, xdisplay=self._display).getchannel("R")
        large = grey.resize((grey.width * ENLARGEMENT, grey.height * ENLARGEMENT), Image.Resampling.LANCZOS)
        # In the red channel, the theme's text is light on every kind of button, and so are its warnings.
        large.point(lambda level: min(255, max(0, (225 - level) * 3))).save(file := io.BytesIO(), "PPM")
        command, env = ["tesseract", "-", "-", "--psm", "11", "tsv"], os.environ | {"OMP_THREAD_LIMIT": "1"}
        table = subprocess.run(command, input=file.getvalue(), env=env, capture_output=True).stdout.decode()
        words = [row for row in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=3) if _plain(row["text"])]
        runs = [
            words[start : start + count] for start in range(len(words)) for count in range(1, len(text.split()) + 2)
        ]

        def likeness(run: list[dict[str, str]]) -> float:
            return difflib.SequenceMatcher(None, _plain("".join(word["text"] for word in run)), _plain(text)).ratio()

        best = max(runs, key=likeness, default=None)
        if not best or likeness(best) < 0.85:
            return None
        left, top, width, height = (int(best[0][name]) // ENLARGEMENT for name in ("left", "top", "width", "height"))
        return box[0] + left + width // 2, box[1] + top + height // 2

    def find(self, text: str, box: Box = SCREEN) -> tuple[int, int]:
        return self.until(lambda: self._read(text, box), f'"{text}"')

    def point(self, x: float, y: float) -> None:
        # Blender notices a button only when the mouse moves over it.
        self.do("mousemove", int(x) - 1, int(y), "sleep", 0.1, "mousemove", int(x), int(y), "sleep", 0.1)
        self.ask("0")

    def click_at(self, x: float, y: float) -> None:
        self.point(x, y)
        self.do("mousedown", 1, "sleep", 0.05, "mouseup", 1, "sleep", 0.3)
        self.ask("0")

    def click(self, text: str, box: Box = SCREEN, right: int = 0) -> tuple[int, int]:
        """On the text, or so many pixels to its right."""
        x, y = self.find(text, box)
        self.click_at(x + right, y)
        return x + right, y

    def press(self, *keys: str) -> None:
        for key in keys:
            self.do("key", key, "sleep", 0.2)
            self.ask("0")

    def enter(self, text: object) -> None:
        self.do("type", "--delay", 30, "--", text)
        self.press("Return")
