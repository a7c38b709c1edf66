"""Print each dependency that a user installs, pinned at its lower bound, for `make test-lowest`."""

import tomllib
from pathlib import Path


def pinned(requirement: str) -> str:
    """``a>=1.2,<2`` becomes ``a==1.2.0.*``, which admits a post-release, as conda-forge's are."""
    name, bounds = requirement.split(">=")
    release = [*bounds.partition(",")[0].split("."), "0", "0"][:3]
    return f"{name}=={'.'.join(release)}.*"


def pins() -> list[str]:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    extras = [group for name, group in project["optional-dependencies"].items() if name != "dev"]
    return [pinned(each) for group in (project["dependencies"], *extras) for each in group]


if __name__ == "__main__":
    print(*pins(), sep="\n")
