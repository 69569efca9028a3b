"""Arguments as a user types them: literals, which are never run as code."""

from __future__ import annotations

import ast
import functools
import inspect
import math
import os
from typing import TYPE_CHECKING

from ppotui_spaces import Refusal

if TYPE_CHECKING:
    from collections.abc import Callable

WORDS = {"true": True, "false": False, "inf": math.inf}


class Names(ast.NodeTransformer):
    """Turns the words that Python has no literal for into constants."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(WORDS[node.id.lower()]) if node.id.lower() in WORDS else node


def keyword(key: str, text: str) -> object:
    """Return the value that an env-arg's text spells."""
    if key == "xml_file" and os.path.isfile(text):
        return os.path.abspath(text)  # Gymnasium looks for a bare name among its own models.
    try:
        return ast.literal_eval(Names().visit(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, TypeError, ValueError):
        return text


def call_arguments(text: str) -> tuple[list[object], dict[str, object]]:
    """Return the arguments in a text such as `(0.1, clip=true)`. A bare word is a string."""
    source = "call" + text
    malformed = Refusal("write its arguments as in a Python call, such as (0.1, clip=true)")
    try:
        call = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError):
        raise malformed from None
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
        raise malformed

    def value(node: ast.expr) -> object:
        node = Names().visit(node)
        try:
            return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)
        except (TypeError, ValueError):
            raise Refusal(
                f"{ast.get_source_segment(source, node)} is not a literal; "
                "for other arguments, name a function of yours that wraps the environment"
            ) from None

    keywords = {item.arg: value(item.value) for item in call.keywords if item.arg}
    if len(keywords) != len(call.keywords):  # One is repeated, or is **more.
        raise malformed
    return [value(node) for node in call.args], keywords


def signature_of(function: Callable[..., object]) -> inspect.Signature:
    # Python 3.8 would give the signature of Generic.__new__, which takes anything.
    if inspect.isclass(function) and inspect.isfunction(function.__init__):
        function = functools.partial(function.__init__, None)
    try:
        return inspect.signature(function)
    except ValueError:  # A compiled class may not say what it takes.
        return inspect.signature(lambda *_, **__: None)
