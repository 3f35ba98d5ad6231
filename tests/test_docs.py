import re
import sys

import pytest

from tests.workflow.running import ROOT, call

PAGES = [ROOT / "README.md", ROOT / "results" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_the_examples_run(page, tmp_path):
    (tmp_path / "examples.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    call([sys.executable, "examples.py"], tmp_path)


@pages_with("yaml")
def test_the_example_settings_are_valid(page):
    import yaml

    from dissim.study.settings import complete_settings

    for block in blocks(page, "yaml"):
        if not block.startswith("# profile"):
            changes = yaml.safe_load(block)
            assert complete_settings(changes, ROOT).keys() >= changes.keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = target.partition("#")
        linked = page.parent / file if file else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_manual_names_everything_that_a_user_can_choose():
    import dissim
    from dissim.measures.preprocessing import STEPS
    from dissim.measures.presets import PRESETS
    from dissim.measures.registry import MEASURES
    from dissim.measures.scalings import SCALINGS

    studies = [file.stem for file in ROOT.glob("workflow/studies/*.yaml") if file.stem != "own"]
    names = [*dissim.__all__, *MEASURES, *PRESETS, *STEPS, *SCALINGS, *studies]
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in names if not re.search(rf"`(dissim\.)?{name}`", manual)] == []
