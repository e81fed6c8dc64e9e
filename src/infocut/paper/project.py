"""A project's directory: find it, or copy the packaged template into it and keep the user's edits."""

import json
from hashlib import sha256
from pathlib import Path

from ..errors import InputError

MANIFEST_FILE = ".infocut-laid.json"
EXECUTED = Path("notebooks/executed")
TEMPLATE_PATTERNS = ["notebooks/*.py", "params/*.yaml", "examples/*.*", "docs/*.md"]


def project_root() -> Path:
    """Return the nearest directory, from the working directory up, that holds params/scenarios.yaml."""
    for directory in Path.cwd(), *Path.cwd().parents:
        if (directory / "params" / "scenarios.yaml").exists():
            return directory
    raise InputError("There is no params/scenarios.yaml here or above: run `infocut reproduce DIR` and work in DIR.")


def get_template_directory() -> Path:
    """Return the directory that holds notebooks/ and params/: inside an installed wheel, or else the checkout."""
    package = Path(__file__).parents[1]
    return package / "project" if (package / "project").is_dir() else package.parents[1]


def copy_project_template(root: Path) -> list[Path]:
    """Add missing files and bring unedited ones up to date. Return the edited files, which are kept as they are."""
    if (root / "src" / "infocut").is_dir():
        return []
    template, manifest = get_template_directory(), root / MANIFEST_FILE
    hashes = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    edited = []
    for source in sorted(file for pattern in TEMPLATE_PATTERNS for file in template.glob(pattern)):
        name, content = source.relative_to(template).as_posix(), source.read_bytes()
        target = root / name
        unedited_hashes = hashes.get(name), sha256(content).hexdigest()
        if target.exists() and sha256(target.read_bytes()).hexdigest() not in unedited_hashes:
            edited.append(target)
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
        hashes[name] = sha256(content).hexdigest()
    manifest.write_text(json.dumps(hashes, indent=1))
    return edited
