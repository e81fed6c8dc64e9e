"""Sphinx's settings for the book."""

import json
from pathlib import Path
from typing import Any

project = html_title = "infocut"
extensions = ["myst_nb", "sphinx-mathjax-offline"]
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # it would turn a user's -- into a dash
html_theme = "sphinx_book_theme"
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
html_context = {"default_mode": "light"}  # the figures are drawn for a white page
html_show_copyright = html_use_index = html_copy_source = False
html_show_search_summary = False  # a page on file:// may not fetch another
html_theme_options = {
    "home_page_in_toc": True,
    "use_download_button": False,
    "use_fullscreen_button": False,
    "navbar_persistent": [],
    "article_header_end": ["search-button.html", "toggle-secondary-sidebar.html"],
    "footer_content_items": [],
}


def _load_order(app: Any) -> list[list[str]]:
    """Return each page of the reading order, followed by its sheets."""
    return json.loads(Path(app.srcdir, "order.json").read_bytes())


def set_neighbours(app: Any, page: str, _: str, context: dict[str, Any], __: Any) -> None:
    """Let "previous" and "next" run through the leading runs only. A sheet has its lesson's neighbours."""
    order = _load_order(app)
    for index in (index for index, pages in enumerate(order) if page in pages):
        for direction, step in ("prev", -1), ("next", 1):
            context[direction] = None
            if 0 <= index + step < len(order):
                target = order[index + step][0]
                title = app.builder.render_partial(app.env.titles[target])["title"]
                context[direction] = {"link": context["pathto"](target), "title": title}


def exclude_repeats_from_search(app: Any, environment: Any) -> None:
    """Sheets and the gallery repeat the lessons' words, and would crowd them out of the results."""
    for page in ["gallery", *(sheet for _, *sheets in _load_order(app) for sheet in sheets)]:
        environment.metadata[page]["no-search"] = ""


def setup(app: Any) -> None:
    app.connect("html-page-context", set_neighbours)
    app.connect("env-updated", exclude_repeats_from_search)
