"""Reads an agent's Markdown into a tree of harmless elements, which the page builds without parsing HTML."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

Tree = str | list[object]  # text, or `[tag, attributes, *children]`

MAX_CHARACTERS = 20_000  # a longer text is shown as it was typed
MAY_BE_MARKDOWN = re.compile(r"[*`|]|__|~~|\]\(|^ *([-+>]|#+|\d+[.)]) ", re.MULTILINE)
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
TAGS = {"p", "strong", "em", "s", "ul", "ol", "li", "blockquote", "hr"}
TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url  # it is only ever shown


# Raw HTML, entities, backslashes and indents are left as they were typed.
PARSER = _Parser("zero").enable(
    "backticks blockquote emphasis fence heading hr image link list newline strikethrough table".split()  # noqa: SIM905
)


def rich_text(text: str) -> Tree | None:
    """Return the tree of a text's Markdown, or None if it has none or the tree would hide a letter or digit.

    A link or an image becomes its words followed by its address, so nothing can be fetched or disguised.
    """
    if len(text) > MAX_CHARACTERS or not MAY_BE_MARKDOWN.search(text):
        return None
    try:
        tree: Tree = ["div", {}, *_children(SyntaxTreeNode(PARSER.parse(text)))]
        shown = _words_of(tree)
    except RecursionError:  # hundreds of asterisks on each side of a word
        return None
    return tree if LETTER_OR_DIGIT.findall(shown) == LETTER_OR_DIGIT.findall(text) else None


def _words_of(tree: object) -> str:
    """Return the text that a tree shows, with the numbers of its list items."""
    if not isinstance(tree, list):
        return str(tree)
    _, attributes, *children = tree
    return attributes.get("value", "") + "".join(map(_words_of, children))


def _children(node: SyntaxTreeNode) -> list[Tree]:
    return [tree for child in node.children for tree in _trees(child)]


def _trees(node: SyntaxTreeNode) -> Iterator[Tree]:
    match node.type:
        case "text":
            yield node.content
        case "softbreak" | "hardbreak":
            yield "\n"
        case "code_inline":
            yield ["code", {}, node.content]
        case "fence":
            yield ["pre", {}, ["small", {}, f"{node.info}\n" if node.info else ""], node.content]
        case "link" | "image":
            yield from _children(node)
            yield ["small", {}, f" ({node.attrs.get('href', node.attrs.get('src'))})"]
        case "heading":
            yield ["p", {}, ["strong", {}, *_children(node)]]
        case "list_item" if node.info:
            yield ["li", {"value": node.info}, *_children(node)]  # or a browser would number it anew
        case _ if node.tag in TAGS | TABLE_TAGS:
            yield [node.tag, {}, *_children(node)]
        case _:
            yield from _children(node)
    if node.block and node.type != "inline":
        yield " "  # so that a search does not join the last word of one block to the first of the next
