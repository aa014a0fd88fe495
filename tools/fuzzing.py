"""Running `cargo fuzz` on every parser, starting from valid files."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from .environment import BUILD, ROOT, BuildError, run

CARGO_FUZZ = "cargo-fuzz@0.13.2"
WORK = BUILD / "fuzz"
# The core has no unsafe code, so it needs no sanitizer, nor therefore a nightly Rust.
OPTIONS = ["--sanitizer=none", "--debug-assertions", f"--fuzz-dir={ROOT / 'rust/checks/fuzz'}", f"--target-dir={WORK}"]
LIMITS = ["-timeout=10", "-rss_limit_mb=2048", "-malloc_limit_mb=512", "-max_len=120000"]


def fuzz(names: list[str], seconds: int) -> None:
    program = WORK / "bin/cargo-fuzz"
    if not program.exists():
        run("cargo", "install", "--quiet", "--locked", "--root", WORK, CARGO_FUZZ)
    run("cargo", "run", "--quiet", "--package", "trackside-checks", WORK / "corpus", quiet=True)
    known = sorted(folder.name for folder in (WORK / "corpus").iterdir())
    if unknown := set(names) - set(known):
        raise BuildError(f"there is no target {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    run(program, "build", *OPTIONS)

    def has_fault(name: str) -> bool:
        log = WORK / f"{name}.log"
        limits = [*LIMITS, f"-max_total_time={seconds}", f"-artifact_prefix={WORK / name}-"]
        with log.open("wb") as output:
            command = [str(program), "run", *OPTIONS, name, str(WORK / "corpus" / name), "--", *limits]
            code = subprocess.run(command, env=os.environ | {"RAYON_NUM_THREADS": "1"}, stderr=output).returncode
        last = log.read_text(encoding="utf-8", errors="replace").splitlines()[-1]
        print(f"{name}: {f'a fault; see {log.relative_to(ROOT)}' if code else last}", flush=True)
        return code != 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if any(list(pool.map(has_fault, names or known))):
            raise BuildError("fuzzing found faults")
