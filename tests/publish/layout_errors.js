// Return descriptions of the page's layout errors. `arguments[0]` selects the elements that may
// scroll horizontally; any other element that exceeds its container or the viewport is an error.
const [scrollableSelector] = arguments, errors = [];
const reportError = (element, fault) =>
  errors.push(`${fault}: <${element.localName} ${element.className}> ${element.textContent.slice(0, 60).toWellFormed()}`);
const page = document.documentElement, text = document.querySelector("article") ?? document.body;
if (page.scrollWidth > page.clientWidth) reportError(page, "horizontal scrollbar");

const isVisible = (element) => element.checkVisibility() && !element.closest("mjx-assistive-mml");
const contentBox = text.getBoundingClientRect();
const tolerance = text === document.body ? 1 : 6; // the theme gives tables a negative margin
for (const element of text.querySelectorAll("p, pre, code, table, img, dt, input, div, mjx-math")) {
  if (!isVisible(element) || element.closest(scrollableSelector)) continue;
  const box = element.getBoundingClientRect();
  if (box.width && (box.left < contentBox.left - tolerance || box.right > contentBox.right + tolerance)) reportError(element, "exceeds the content width");
  else if (element.localName !== "mjx-math" && element.clientWidth && element.scrollWidth > element.clientWidth + 2) reportError(element, "overflows");
}
for (const menu of document.querySelectorAll(".toc-drawer, .sidebar-drawer")) {
  const box = menu.getBoundingClientRect(), isDrawer = getComputedStyle(menu).position === "fixed";
  if (!isDrawer && (box.left < -1 || box.right > page.clientWidth + 1)) reportError(menu, "outside the viewport");
}

for (const error of text.querySelectorAll("mjx-merror, mjx-mtext[style*='color: red']")) reportError(error, "bad TeX");
const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const { data, parentElement } = walker.currentNode;
  if (/\$|\\[a-z(\[]/.test(data) && !parentElement.closest("pre, code, style, script, dt.sig")) reportError(parentElement, "raw TeX");
}
return errors;
