"""A hook for MkDocs that keeps links to files outside docs/ working on the site.

The pages link to recipes, examples and source by their paths in the repository. Each file or folder that is
linked so gets a page under `repository/`, and the link is pointed at that page.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
# A block of code matches as a whole, so that nothing inside it is taken for a link.
CODE_OR_LINK = re.compile(r"(?s:(?P<fence>`{3,}).*?(?P=fence))|(?<=\]\()(?P<path>[^):#\s]+)(?=[)#])")
FENCE = "`" * 6  # longer than any in a file that is shown
UNSEARCHED = "---\nsearch: {exclude: true}\n---\n"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Point the links of every page at the site, and add a page for each file that they lead to."""
    waiting = [DOCS / page.src_uri for page in files.documentation_pages()]
    seen = set(waiting)
    while waiting:
        source = waiting.pop()
        markdown, targets = relinked(as_markdown(source), source)
        if page := files.get_file_from_path(address(source)):
            page.content_string = markdown
        else:
            files.append(File.generated(config, address(source), content=markdown))
        waiting += [target for target in targets - seen if not target.is_relative_to(DOCS)]
        seen |= targets
    return files


def address(path: Path) -> str:
    """Return the place on the site of a file or folder of the repository."""
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return f"repository/{path.relative_to(ROOT).as_posix().removesuffix('.md')}.md"


def as_markdown(path: Path) -> str:
    """Return a page as it is, any other file as a block of code, and a folder as links to its files."""
    title = f"{UNSEARCHED}# `{path.relative_to(ROOT).as_posix()}`\n\n"
    if path.is_dir():
        names = sorted(own.name for own in path.glob("[!.]*") if own.is_file())
        return title + "".join(f"- [`{name}`]({path.name}/{name})\n" for name in names)
    text = path.read_text(encoding="utf-8")
    return text if path.suffix == ".md" else f"{title}{FENCE}{path.suffix[1:]}\n{text}\n{FENCE}\n"


def relinked(markdown: str, source: Path) -> tuple[str, set[Path]]:
    """Return the page with its links pointed at the site, and the paths that they stand for."""
    targets = set()

    def point(match: re.Match[str]) -> str:
        if match["fence"]:
            return match[0]
        target = (source.parent / match["path"]).resolve()
        if not (target.exists() and target.is_relative_to(ROOT)):
            return match[0]  # MkDocs reports it as broken
        targets.add(target)
        return posixpath.relpath(address(target), posixpath.dirname(address(source)) or ".")

    return CODE_OR_LINK.sub(point, markdown), targets
