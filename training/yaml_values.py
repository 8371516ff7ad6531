"""Reads YAML as people mean it: `1e-4` is a number, and a key given twice is a mistake."""

import re
from typing import Any

import yaml

from ..configuration.errors import AnaphorError

_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # only libyaml takes a tab between key and value


class _Loader(_SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[object, object]:
        keys = [key for key, _ in node.value]
        for index, key in enumerate(keys):
            if key.value in [earlier.value for earlier in keys[:index]]:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


# YAML 1.1 wants both a point and a sign in such a number.
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), None)


def parse_yaml(content: bytes, place: str) -> object:
    """`content` is UTF-8, or UTF-16 with a byte order mark. `place` names it in an error."""
    try:
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark and b"\n" in content else ""
        hint = "; indent with spaces, not tabs" if re.search(rb"^ *\t", content, re.MULTILINE) else ""
        raise AnaphorError(f"{place}{line}: not valid YAML: {error.problem}{hint}") from None
    except yaml.YAMLError:
        raise AnaphorError(f"{place}: not valid YAML: it must be UTF-8 text, without control characters") from None
    except ValueError as error:  # such as a date that does not exist
        raise AnaphorError(f"{place}: not valid YAML: {error}") from None
