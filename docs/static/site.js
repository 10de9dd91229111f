// Search summaries fetch each result page, which browsers block on file:// URLs.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

// file:// URLs ignore the download attribute, so NAME.ipynb.js calls this with the file's content.
function saveNotebook(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

document.querySelector(".download-links a[download]")?.addEventListener("click", (event) => {
  if (location.protocol !== "file:") return;
  event.preventDefault();
  const src = `${event.target.href}.js`;
  document.head.append(Object.assign(document.createElement("script"), { src }));
});

function openFigureDialog(figure) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  const { src, alt, naturalWidth, naturalHeight } = figure;
  const scale = 0.96 * Math.min(innerWidth / naturalWidth, innerHeight / naturalHeight);
  const width = Math.max(naturalWidth * scale, Math.min(figure.getAttribute("width") ?? naturalWidth, 960));
  dialog.append(Object.assign(new Image(width), { src, alt }));
  dialog.className = "enlarged";
  dialog.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  dialog.showModal();
}

for (const figure of document.querySelectorAll("article img:not([alt=''])")) {
  figure.tabIndex = 0;
  figure.onclick = () => openFigureDialog(figure);
  figure.onkeydown = (event) => event.key === "Enter" && openFigureDialog(figure);
}

// Reduce the font size of formulas that still overflow after MathJax's line breaking.
function shrinkWideFormulas() {
  for (const container of document.querySelectorAll("div.math")) {
    container.style.fontSize = "";
    for (let size = 95; container.scrollWidth > container.clientWidth && size >= 60; size -= 5)
      container.style.fontSize = `${size}%`;
  }
}

addEventListener("load", async () => {
  if (!window.MathJax) return;
  await MathJax.startup.promise;
  await document.fonts.ready;
  shrinkWideFormulas();
  const article = document.querySelector("article");
  let width = article.clientWidth, timer;
  async function retypesetFormulas() {
    if (width === article.clientWidth) return;
    width = article.clientWidth;
    await MathJax.startup.document.rerenderPromise(MathJax._.core.MathItem.STATE.METRICS);
    shrinkWideFormulas();
  }
  addEventListener("resize", () => {
    clearTimeout(timer);
    timer = setTimeout(retypesetFormulas, 200);
  });
});
