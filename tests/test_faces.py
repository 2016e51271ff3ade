"""The faces parse, call an action and render, so they know little of what lies below."""

import ast
from pathlib import Path

import grimp

import brainmail

FACES = ("cli", "web", "mcp")
# The fourth face. The rest of its package finds replies their threads, and mails the answers.
REPLY_FACE = "brainmail.conversation.commands"
MOST_MODULES = 25
# What a face may take from a Brain. All else is for the actions.
OPEN_TO_FACES = {"config", "home", "close"}


def package_of(module):
    return module.removeprefix("brainmail.").partition(".")[0]


def test_the_faces_import_few_modules_besides_the_actions():
    # Imports within functions and under TYPE_CHECKING count too.
    graph = grimp.build_graph("brainmail", cache_dir=None)
    imported = {
        module
        for importer in graph.modules
        if package_of(importer) in FACES or importer == REPLY_FACE
        for module in graph.find_modules_directly_imported_by(importer)
    }
    own = (*FACES, "conversation", "actions")
    inner = sorted(module for module in imported if package_of(module) not in own)
    assert "brainmail.errors" in inner
    assert len(inner) <= MOST_MODULES, inner


def test_no_face_reaches_through_the_brain():
    root = Path(brainmail.__file__).parent
    reached = [
        f"{file.relative_to(root)}:{node.lineno}: {ast.unparse(node)}"
        for face in FACES
        for file in (root / face).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Attribute)
        and ast.unparse(node.value).rpartition(".")[2].lstrip("_") == "brain"
        and node.attr not in OPEN_TO_FACES
    ]
    assert reached == []
