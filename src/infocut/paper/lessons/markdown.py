"""Find the links, code and mathematics in a lesson's Markdown."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

CODE = r"(?<![\\`])(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)|<code>.*?</code>|<[a-zA-Z][\w+.-]*:[^\s>]*>"
"""A code span, or a URL in angle brackets."""
MATH = r"\$\$.+?\$\$|(?<!\\)\$(?=\S)[^$`]*?(?<=\S)\$(?!\d)"
LINK_LABEL = r"(?<!\\)\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
LINK = LINK_LABEL + r"\((?P<path>[^)#\s]*)(?P<fragment>#[^)\s]*)?(?P<title>\s[^)]*)?\)"
DEFINITION = r"(?m:^(?P<key> {0,3}\[(?!\^)[^\]\n]+\]: *)(?P<defined_path>[^#\s]+)(?P<defined_fragment>#\S*)?)"
"""The target of a reference-style link."""
NOT_RELATIVE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|[/<]|$")  # a scheme, an absolute or quoted path, or no path
_PARSER = MarkdownIt().disable("inline")


def split_blocks(text: str) -> Iterator[tuple[str, bool]]:
    """Yield consecutive parts of ``text``, such as paragraphs, each with whether it is a code block."""
    lines, tokens = re.findall(r".*\n?", text), _PARSER.parse(text)
    code_starts = {token.map[0] for token in tokens if token.map and token.type in ("fence", "code_block")}
    boundaries = {0, len(lines), *(line_index for token in tokens for line_index in token.map or [])}
    for start, stop in pairwise(sorted(boundaries)):
        yield "".join(lines[start:stop]), start in code_starts


def rewrite_links(text: str, convert_target: Callable[[str, str], str | None]) -> str:
    """Return ``text`` with each relative link's target replaced by ``convert_target(path, fragment)``.

    A link whose new target is None becomes its label. URLs, code and mathematics are left as they are.
    """

    def resolve_target(path: str, fragment: str) -> str | None:
        return path + fragment if NOT_RELATIVE.match(path) else convert_target(path, fragment)

    def rewrite_block(block: str) -> str:
        return re.sub(f"{CODE}|{MATH}|{LINK}|{DEFINITION}", rewrite_link, block, flags=re.DOTALL)

    def rewrite_link(match: re.Match[str]) -> str:
        if match["key"]:
            return match["key"] + (resolve_target(match["defined_path"], match["defined_fragment"] or "") or "#")
        if match["label"] is None:
            return match[0]
        label, target = rewrite_block(match["label"]), resolve_target(match["path"], match["fragment"] or "")
        return label if target is None else f"[{label}]({target}{match['title'] or ''})"

    return "".join(block if is_code else rewrite_block(block) for block, is_code in split_blocks(text))
