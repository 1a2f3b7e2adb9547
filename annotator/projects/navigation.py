"""A project's tabs and sub-pages. A page belongs to the one whose address is its longest prefix."""

from dataclasses import dataclass

from django.urls import reverse

from annotator.purposes.lookup import purpose_of
from annotator.teams.models import Role
from corpus.models import Project


@dataclass(frozen=True)
class Page:
    url_name: str
    title: str
    role: Role = Role.LEAD


DASHBOARD, EXPORT = Page("dashboard", "When to stop"), Page("export", "Export")
SHARES, SCORECARD = Page("results", "Shares"), Page("scorecard", "Scorecard")
DOCUMENTS, DISPUTES = Page("documents", "Documents"), Page("disputes", "Disputes")
IMPORT = Page("imports", "Import", Role.ADMIN)
# A tab opens its first page. A purpose may put other pages under it.
TABS = {
    "Review": [Page("review", "Review", Role.ANNOTATOR)],
    "Dashboard": [DASHBOARD, Page("costs", "Costs"), Page("audits", "Audits")],
    "Results": [SHARES, SCORECARD, EXPORT],
    "Data": [
        DOCUMENTS,
        Page("labels", "Labels"),
        Page("llm", "Ask an LLM"),
        DISPUTES,
        Page("doubtful", "Doubtful examples"),
        IMPORT,
    ],
    "Settings": [
        Page("settings", "Project"),
        Page("team", "Team"),
        Page("agreement", "Double review"),
        Page("review-log", "Review log"),
        Page("log", "Changes"),
        Page("jobs", "Jobs"),
    ],
}
# Pages whose address does not lie under their place's.
PLACED_UNDER = {"history": "review", "delete-project": "settings", "source": "scorecard"}


@dataclass(frozen=True)
class Link:
    title: str
    address: str
    is_current: bool


@dataclass(frozen=True)
class Navigation:
    tabs: list[Link]
    pages: list[Link]  # Of the current tab.


def navigation(project: Project, role: Role, url_name: str, path: str) -> Navigation:
    if url_name in PLACED_UNDER:
        path = reverse(PLACED_UNDER[url_name], args=[project.pk])
    offered = [
        (tab, page.title, reverse(page.url_name, args=[project.pk]))
        for tab, pages in purpose_of(project).tabs.items()
        for page in pages
        if role.includes(page.role)
    ]
    here = max((address for *_, address in offered if path.startswith(address)), key=len, default="")
    links: dict[str, list[Link]] = {}
    for tab, title, address in offered:
        links.setdefault(tab, []).append(Link(title, address, address == here))
    current = next((tab for tab, _, address in offered if address == here), "")
    tabs = [Link(tab, pages[0].address, tab == current) for tab, pages in links.items()]
    return Navigation(tabs, links.get(current, []))
