"""From a study's settings to all its jobs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from dissim.base.errors import InputError
from dissim.datasets.fingerprint import fingerprint
from dissim.study.choices import (
    choose_representations,
    model_representations,
    own_code,
    representation_code,
)
from dissim.study.digests import PACKAGE, code_digest, digest, library_versions
from dissim.study.experiment import Experiment
from dissim.study.facts import Facts, expected_facts
from dissim.study.folders import data_megabytes, data_paths, data_source, results_folder
from dissim.study.jobs import Cost, Jobs
from dissim.study.settings import Settings, complete_settings
from dissim.study.sizes import sample_sizes

TEMPLATES = PACKAGE / "reporting" / "templates"
THOUSAND_A_CLASS = ("digits", "nist")
TASK_DATA = {"nist_3_8": "nist", "nist_all": "nist", "mnist": "mnist"}


def package_code(*packages: str) -> list[Path]:
    """All modules of some packages, for jobs that load modules by name."""
    return [file for name in packages for file in sorted((PACKAGE / name).glob("*.py"))]


class Study:
    """A study, planned as far as its settings allow.

    Where the rest depends on what the data turns out to be, `results` is None until `plan` has
    been given the facts that the job `data` finds.

    Parameters
    ----------
    changes : dict
        The user's settings.
    root : Path
        The folder that holds the Snakefile.
    conda : bool
        Whether the jobs run in the conda environment.
    """

    def __init__(self, changes: Settings, root: Path, *, conda: bool = False) -> None:
        self.settings = settings = complete_settings(changes, root)
        self.folder = results_folder(settings, root)
        self.jobs = Jobs(root, self.folder, settings["jobs"]["max_memory_gb"], conda)
        self.parts = set(settings["parts"])
        for part in sorted(self.parts & {"diagnostics", "editing", "sensitivity"}):
            if "curves" not in self.parts:
                raise InputError(f"parts: {part} needs curves too")
        self.data = self._load_data()
        self.accuracy = self._score_accuracy() if "accuracy" in self.parts else []
        code = [*PACKAGE.rglob("*.py"), *TEMPLATES.iterdir(), *root.glob("workflow/*/*.py")]
        code_version = code_digest([*code, *own_code(settings)]), library_versions()
        self.digest = digest([settings, self.data, self.accuracy, code_version])
        self.results: list[str] | None = None
        if facts := expected_facts(settings["data"]):
            self.plan(facts)

    @property
    def files(self) -> dict[str, str]:
        """The main files that the study leaves."""
        names = {"report": "report.html", "provenance": "provenance.json"}
        if "curves" in self.parts:
            names |= {"errors": "errors.csv", "summary": "summary.csv", "claims": "claims.csv"}
        if "model" in self.parts and self.settings["model"]["save"]:
            names["model"] = "model.dissim"
        return {key: f"{self.folder}/{name}" for key, name in names.items()}

    def plan(self, facts: Facts) -> None:
        """Add the remaining jobs, and list in `results` the folders to publish."""
        settings, add = self.settings, self.jobs.add
        if len(facts.counts) < 2:
            raise InputError("the data has only one class, and classifying needs two or more")
        sample = sample_sizes(facts.counts, settings["experiment"]["objects"])
        drawn = {"sizes": sample, "seed": settings["seed"] if sample != facts.counts else 0}
        cost = Cost(400 + 1e-3 * sum(facts.counts), 10 + 2e-4 * sum(facts.counts))
        self.cast = add("cast_objects", "all", drawn, cost, data=self.data)
        self.figures: list[str] = []
        sections: dict[str, Any] = {"accuracy": self.accuracy}
        experiment = None
        if "curves" in self.parts:
            chosen = choose_representations(
                settings["representations"], settings["definitions"], facts
            )
            experiment = Experiment(
                self.jobs, settings, facts, self.data, self.cast, sample, chosen
            )
            sections |= self._curves(experiment)
        if "model" in self.parts:
            sections |= self._model(facts, experiment)
        if "search_costs" in self.parts:
            sections["searches"] = self._count_searches(facts)
        shown = experiment.representations if experiment else {}
        report = add(
            "write_report",
            "all",
            {"settings": settings, "name": Path(self.folder).name, "representations": shown},
            Cost(600 + 1e-3 * sum(facts.counts), 30),
            [*TEMPLATES.iterdir(), *package_code("images")],
            data=self.data,
            cast=self.cast,
            figures=self.figures,
            **sections,
        )
        self.results = [report]
        for key, paths in self.jobs.known[Path(report).name].inputs.items():
            self.results += paths if key not in ("data", "cast", "edits") else []

    def _download(self, name: str, md5: str | None = None) -> str:
        return self.jobs.add("download_data", name, {"name": name, "md5": md5}, Cost(300, 1800))

    def _load_data(self) -> str:
        data, paths = self.settings["data"], data_paths(self.settings)
        options, code = data["options"], package_code("datasets")
        downloads = []
        if paths:
            label = "own"
            reading = {"paths": paths, "options": options, "state": fingerprint(paths, **options)}
        else:
            label = data["builtin"]
            # The seed picks the objects, which matters only where some are left out or perturbed.
            fixed = label in THOUSAND_A_CLASS and data["per_class"] == 1000
            if label in THOUSAND_A_CLASS and (data["per_class"] or 0) > 1000:
                raise InputError(f"data.per_class: {label} has only 1000 objects a class")
            seed = 0 if fixed and "copies" not in options else self.settings["seed"]
            picked = {"classes": data["classes"], "per_class": data["per_class"], "seed": seed}
            reading = {"builtin": label, "options": options | picked}
            downloads = [] if label == "digits" else [self._download(label, options.get("md5"))]
            code += (PACKAGE / "datasets" / "shipped").glob("*.npz")
        reading["source"] = data_source(self.settings)
        small = label in THOUSAND_A_CLASS and "copies" not in options
        # Files grow when they are decoded, by how much is not known, but the readers' limits hold.
        megabytes = min(12000, 1000 + 10 * data_megabytes(paths)) if paths else 2000
        cost = Cost() if small else Cost(megabytes, 1200, siblings=1)
        return self.jobs.add("load_data", label, reading, cost, code, downloads=downloads)

    def _draw(self, subject: str, options: Settings | None = None, **inputs: Any) -> None:
        settings = {"subject": subject, **(options or {})}
        self.figures.append(
            self.jobs.add("draw_figures", subject, settings, Cost(600, 60), **inputs)
        )

    def _curves(self, experiment: Experiment) -> dict[str, Any]:
        settings, counts = self.settings, experiment.facts.counts
        described = experiment.describe("diagnostics" in self.parts)
        measurements = experiment.evaluate()
        edits, edited = experiment.edit() if "editing" in self.parts else ([], [])
        variants = {}
        for name, definitions in (
            settings["variants"].items() if "sensitivity" in self.parts else ()
        ):
            chosen = choose_representations(
                experiment.names, settings["definitions"] | definitions, experiment.facts
            )
            variants[name] = replace(experiment, representations=chosen)
        fraction = settings["experiment"]["test_fraction"]
        summing_up = {
            "combination": next(iter(experiment.combinations), []),
            "overlap": fraction / (1 - fraction),
            "metric": "balanced_error" if max(counts) > 2 * min(counts) else "error",
            "variants": list(variants),
        }
        batches = [variant.evaluate() for variant in variants.values()]
        tables = self.jobs.add(
            "aggregate_results",
            "all",
            summing_up,
            Cost(400 + 10 * settings["experiment"]["runs"], 60),
            measurements=measurements,
            described=described,
            edits=edits,
            edited=edited,
            variant_measurements=[path for paths in batches for path in paths],
            variants_described=[variant.describe(False) for variant in variants.values()],
        )
        self._draw("curves", tables=tables, described=described)
        if edits:
            methods = {key: settings["editing"][key] for key in ("editors", "selectors")}
            self._draw("editing", methods, tables=tables)
        if "diagnostics" in self.parts:
            self._draw("diagnostics", described=described, cast=self.cast)
        return {"tables": tables, "described": described, "edits": edits[:1]}

    def _model(self, facts: Facts, experiment: Experiment | None) -> dict[str, Any]:
        model, objects = self.settings["model"], sum(facts.counts)
        names = model_representations(self.settings, facts)
        training = {"representations": names, "seed": self.settings["seed"]}
        splits = {"count": model["count"], "protocol": None}
        if model["assess_on"] == "runs":
            if experiment is None:
                raise InputError("model.assess_on: runs needs the part curves; set it to folds")
            count = min(model["count"], self.settings["experiment"]["runs"])
            splits = {"count": count, "protocol": experiment.protocol}
        code = [*package_code("images", "measures"), *own_code({"names": names})]
        siblings = 1 if objects > 5000 else 2
        megabytes = min(4000, 900 + 0.25 * objects) + 3 * facts.megabytes
        fit = Cost(megabytes, 60 + 0.01 * objects, siblings)
        fits = replace(fit, seconds=fit.seconds * model["count"])
        inputs: dict[str, Any] = {"data": self.data, "cast": self.cast}
        assessed = self.jobs.add("assess_model", "all", training | splits, fits, code, **inputs)
        self._draw("model", assessed=assessed, cast=self.cast)
        if not model["save"]:
            return {"assessed": assessed}
        trained = self.jobs.add("train_model", "all", training, fit, code, **inputs)
        return {"assessed": assessed, "model": trained}

    def _count_searches(self, facts: Facts) -> str:
        if facts.kind == "matrices":
            raise InputError(
                "parts: search_costs computes distances itself, and cannot use matrices"
            )
        grid, definitions = dict(self.settings["search_costs"]), self.settings["definitions"]
        names = grid.pop("representations")
        chosen = choose_representations(
            self.settings["representations"] if names == "auto" else names, definitions, facts
        )
        chosen = dict(list(chosen.items())[:1]) if names == "auto" else chosen
        comparing = {"grid": grid, "seed": self.settings["seed"], "representations": chosen}
        code = [file for each in chosen.values() for file in representation_code(each)]
        cost = Cost(1500, 60 + 2e-4 * max(grid["objects"]) ** 2 * len(chosen), siblings=2)
        searches = self.jobs.add("count_searches", "all", comparing, cost, code, data=self.data)
        self._draw("searches", searches=searches)
        return searches

    def _score_accuracy(self) -> list[str]:
        tasks, letters = self.settings["accuracy"]["tasks"], self.settings["accuracy"]["letters"]
        if not tasks and not letters:
            raise InputError("accuracy.tasks is empty, and accuracy.letters is not set")
        scoring = {"tasks": tasks, "letters": letters, "state": letters and fingerprint(letters)}
        scoring["sets"] = sorted({TASK_DATA[task] for task in tasks})
        downloads = [self._download(name) for name in scoring["sets"]]
        code = package_code("datasets", "images", "measures")
        cost = Cost(4000, 1800, siblings=1)
        return [self.jobs.add("score_accuracy", "all", scoring, cost, code, downloads=downloads)]
