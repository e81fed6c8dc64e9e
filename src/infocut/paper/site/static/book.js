// On a narrow screen the page's contents open in a dialog, which the theme leaves over the section that was chosen.
addEventListener("click", ({ target }) => target.closest('dialog a[href^="#"]')?.closest("dialog").close());
