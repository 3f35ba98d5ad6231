"""A study's settings: the defaults, the user's changes on top, checked against the schema."""

import difflib
import os
import re
from pathlib import Path
from typing import Any

import yaml

from dissim.base.errors import InputError

Settings = dict[str, Any]
PATHS = ("data", "path"), ("series", "folder"), ("series", "published"), ("accuracy", "letters")


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, where PyYAML would silently drop all but the last."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats the key {key.value}")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# YAML 1.1 takes 1e-3 for text, since it has no decimal point.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)


def read_settings(path: str | Path) -> Settings:
    """Read a YAML or JSON config file."""
    try:
        content = yaml.load(Path(path).read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the config file {path}: {error}") from None
    if not isinstance(content, dict | None):
        raise InputError(f"the config file {path} must hold lines of `key: value`")
    return content or {}


def merge(base: Settings, changes: Settings) -> Settings:
    """`base` with `changes` on top: mappings merge, and all else is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both else value
    return merged


def complete_settings(changes: Settings, root: Path) -> Settings:
    """All settings of a study, given the user's and the folder that holds the Snakefile."""
    defaults = read_settings(root / "config.yaml")
    settings = _validated(merge(defaults, changes), root)
    if settings["data"]["path"] is not None:
        if keys := changes["data"].keys() & {"builtin", "classes", "per_class"}:
            raise InputError(
                f"data.{min(keys)} is for the built-in digits, and cannot go with data.path"
            )
        own = merge(defaults, read_settings(root / "workflow" / "studies" / "own.yaml"))
        settings = _validated(merge(own, changes), root)
    _check_parts(settings)
    return _with_home(settings)


def _with_home(settings: Settings) -> Settings:
    """The settings with `~` spelt out in their paths, as a shell would do for the command line."""

    def expanded(path: Any) -> Any:
        if isinstance(path, list):
            return [*map(expanded, path)]
        return path and os.path.expanduser(path)  # noqa: PTH111

    for section, key in PATHS:
        settings = merge(settings, {section: {key: expanded(settings[section][key])}})
    return settings


def _check_parts(settings: Settings) -> None:
    parts, accuracy = settings["parts"], settings["accuracy"]
    for part in "diagnostics", "editing", "sensitivity":
        if part in parts and "curves" not in parts:
            raise InputError(f"parts: {part} needs curves too")
    if "model" in parts and "curves" not in parts and settings["model"]["assess_on"] == "runs":
        raise InputError("model.assess_on: runs needs the part curves; set it to folds")
    if "series" in parts and not settings["series"]["folder"]:
        raise InputError("the study series needs a folder: give it as DATA, or as series.folder")
    if "accuracy" in parts and not accuracy["tasks"] and not accuracy["letters"]:
        raise InputError("accuracy.tasks is empty, and accuracy.letters is not set: give either")


def _validated(settings: Settings, root: Path) -> Settings:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    schema = read_settings(root / "workflow" / "schemas" / "config.schema.yaml")
    settings = _typed(settings)
    error = best_match(Draft202012Validator(schema).iter_errors(settings))
    if error is None:
        return settings
    place = [str(part) for part in error.absolute_path]
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(str(key) for key in error.instance if key not in known)
        near = difflib.get_close_matches(key, known, n=1)
        hint = f"did you mean {near[0]}?" if near else f"the settings there are {', '.join(known)}"
        raise InputError(f"{'.'.join([*place, key])} is not a setting; {hint}")
    raise InputError(f"{'.'.join(place)}: {error.message}")


# Settings whose values are text even when they look like numbers.
TEXT = {
    *("study", "path", "letters", "representations", "combinations", "ignore_columns", "encoding"),
    *("labels", "variables", "md5", "label_column", "group_column", "name_column", "object_column"),
    *("folder", "published", "test", "feature_columns", "missing", "header"),
}


def _typed(value: Any, text: bool = False) -> Any:
    """Undo what YAML and Snakemake do to types: `1e-3` and nested `--config` values are strings."""
    if isinstance(value, dict):
        typed = {str(key): _typed(each, key in TEXT) for key, each in value.items()}
        # Only its author knows what the options of a user's own measure are meant to be.
        is_own = ":" in str(value.get("measure")) and "options" in value
        return typed | {"options": value["options"]} if is_own else typed
    if isinstance(value, list):
        return [_typed(each, text) for each in value]
    if text:
        return str(value) if type(value) in (int, float) else value
    if isinstance(value, str):
        try:
            value = float(value) if re.search("[.eE]", value) else int(value)
        except ValueError:
            return {"true": True, "false": False, "null": None}.get(value.lower(), value)
    return int(value) if isinstance(value, float) and value.is_integer() else value
