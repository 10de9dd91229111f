"""The long sweeps that produce data/. Each module here lists its own in ``STUDIES``."""

import pkgutil
from importlib import import_module

from pcteach.experiments import Study


def find_studies() -> dict[str, Study]:
    """Return every study, keyed by the name of its file."""
    modules = (import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__))
    return {study.name: study for module in modules for study in module.STUDIES}
