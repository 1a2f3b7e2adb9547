"""Getting about a project by its tabs."""


def go(page, tab, sub_page=None):
    for bar, name in (("Project", tab), ("Pages of this tab", sub_page)):
        if name:
            page.get_by_role("navigation", name=bar).get_by_role("link", name=name, exact=True).click()
            page.locator(f'nav[aria-label="{bar}"] [aria-current]', has_text=name).wait_for()
            page.wait_for_load_state()
