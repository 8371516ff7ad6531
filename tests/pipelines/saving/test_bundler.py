import gc
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import invalidate_caches
from textwrap import dedent

import pytest

from anaphor.pipelines.saving.bundler import bundle
from anaphor.pipelines.saving.renaming import BundleError


@pytest.fixture
def joined(tmp_path, monkeypatch):
    """Writes the package `sample`, and gives the text that its modules make with `entry`."""
    monkeypatch.syspath_prepend(tmp_path)

    def join(entry, **modules):
        for name, source in ({"__init__": ""} | modules).items():
            path = tmp_path / "sample" / f"{name}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dedent(source), encoding="utf-8")
        invalidate_caches()
        code = bundle(dedent(entry), "sample", "the entry")
        return "\n".join([code.standard_imports, code.library_imports, code.sections])

    yield join
    for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
        del sys.modules[name]


def run(code):
    names = {"__name__": __name__}
    exec(code, names)
    return names


def test_sections_come_in_order_with_their_comments_and_merged_imports(joined):
    code = joined(
        "from .tools import (\n    area,  # a remark\n    side,\n)\nresult = area(side)",
        **{
            "tools/__init__": '"""Tools."""\nfrom math import floor\nfrom ..shapes import area, side\n__all__ = []',
            "shapes": """
                "Shapes."
                from math import pi

                side = 2  # metres

                # Of a circle.
                def area(r): return pi * r * r
            """,
            "unused": "raise RuntimeError",
        },
    )
    assert run(code)["result"] == pytest.approx(12.566, abs=1e-3)
    assert code.startswith("from math import floor, pi\n") and code.count("import") == 1
    assert code.index("# shapes.py\n#\n# Shapes.") < code.index("# tools/__init__.py") < code.index("# the entry")
    assert "side = 2  # metres\n\n# Of a circle." in code and "__all__" not in code


def test_a_shared_name_keeps_each_modules_meaning(joined):
    code = joined(
        "from .first import one\nfrom .second import two\nfrom .third import three\nresult = one(), two(), three()",
        first="""
            limit = 1
            class Box: pass
            def sum(values): return "first's"
            def one(): return limit, sum([])
        """,
        second="""
            from typing import Literal
            limit = 2
            class Box:
                limit = 3
                def inner(self, kind: Literal["Box"]) -> "list[Box]": return limit, self.limit
            def shadowed(limit=limit + 2): return limit
            def raise_it():
                global limit
                limit += 10
            def two():
                first = ["é", limit, f"é{limit}", "limit", dict(limit=limit), sum([limit, limit])]
                raise_it()
                second = [limit for limit in range(limit - 10)], (lambda: limit)(), shadowed(limit=5), shadowed()
                return first, second, Box().inner("Box"), Box.inner.__annotations__
        """,
        third="from .second import limit\ndef three(): return limit > 1",
    )
    one, (first, second, inner, annotations), three = run(code)["result"]
    assert one == (1, "first's") and three
    assert first == ["é", 2, "é2", "limit", {"limit": 2}, 4]
    assert second == ([0, 1], 12, 5, 4) and inner == (12, 3)
    assert annotations["return"] == "list[BoxSecond]" and annotations["kind"].__args__ == ("Box",)


def test_imports_under_other_names_and_under_one_name(joined):
    code = joined(
        "from .first import one as uno\nfrom .second import two\nresult = uno(), two()",
        first="""
            import os.path
            import json as codec
            from math import sqrt
            def one(): return sqrt(4), codec.dumps(os.path.extsep)
        """,
        second="""
            import base64 as codec
            from cmath import sqrt
            from .first import one as other
            def two():
                one = "a local"
                return sqrt(-4), codec.b64encode(b"a"), other()[0], one
        """,
    )
    assert run(code)["result"] == ((2, '"."'), (2j, b"YQ==", 2, "a local"))


def test_annotations_stay_as_each_module_has_them(joined):
    code = joined(
        "from .lazy import Node\nfrom .eager import Config",
        lazy="""
            from __future__ import annotations
            from typing import TYPE_CHECKING
            if TYPE_CHECKING:
                from .heavy import Heavy
            class Node:
                def link(self, other: Node | None, load: dict[
                    str, Heavy
                ] = {}) -> Heavy: ...
        """,
        eager="class Config:\n    sizes: list[int]",
        heavy="class Heavy: pass",
    )
    names = run(code)
    assert names["Node"].link.__annotations__ == {"other": "Node | None", "load": "dict[str, Heavy]", "return": "Heavy"}
    assert names["Config"].__annotations__ == {"sizes": list[int]} and "Heavy" not in names


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f():\n    from .other import shared", "line 2: move this import to the top level"),
        ("try:\n    from .other import shared\nexcept ImportError:\n    pass", "move this import"),
        ("from . import other", "does not define other"),
        ("from .other import *", r"does not define \*"),
        ("from math import *", "one by one"),
        ("from .nowhere import x", "no module sample.nowhere"),
        ("from .module import f", "import each other"),
        ("import sample.other", "as `from .x import y`"),
        ("here = __file__", "__file__ would mean another file"),
        ("import os; x = 1", "a line of its own"),
        ("from math import pi\npi = 3", "given another meaning"),
        ("shared = 2\nclass A:\n    shared = shared", "shared .* cannot be renamed"),
        ("try:\n    import shared\nexcept ImportError:\n    shared = None", "shared .* cannot be renamed"),
    ],
)
def test_what_would_not_work_in_one_file_is_refused(joined, source, cause):
    with pytest.raises(BundleError, match=cause):
        joined("from .other import shared\nfrom .module import f", module=f"{source}\nf = 1", other="shared = 1")


def test_threads_may_bundle_at_once():
    def let_the_other_thread_in(*_):  # a collection can come in the middle of anything
        time.sleep(1e-4)

    def bundled(depth):  # Python's fault shows only where the threads' stacks differ
        return (
            bundled(depth - 1) if depth else bundle("from .renaming import BundleError", "anaphor.pipelines.saving", "")
        )

    gc.callbacks.append(let_the_other_thread_in)
    try:
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(bundled, range(4)))
    finally:
        gc.callbacks.remove(let_the_other_thread_in)
    assert results == [bundled(0)] * 4
