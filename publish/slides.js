const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];
const getBottom = (element) => element.getBoundingClientRect().bottom;

// Convert the notes' formulas to MathML, because the speaker window does not load MathJax.
async function typesetNotes() {
  const notes = queryAll("aside.notes");
  const texts = notes.flatMap((note) => queryAll("*", note).filter((item) => !item.closest("code")));
  for (const text of texts.flatMap((item) => [...item.childNodes])) {
    if (text.nodeType !== Node.TEXT_NODE) continue;
    const parts = [];
    for (const part of text.data.split(/(\$\$[^]+?\$\$|\$[^]+?\$)/)) {
      const [, dollars, tex] = part.match(/^(\$\$?)([^]+?)\1$/) ?? [];
      parts.push(tex ? await convertToMathML(tex, dollars === "$$") : part);
    }
    text.replaceWith(...parts);
  }
}

async function convertToMathML(tex, display) {
  const container = document.createElement("span");
  container.innerHTML = await MathJax.tex2mmlPromise(tex, { display });
  // Browsers support neither mathvariant=double-struck nor mlabeledtr, so replace both.
  for (const letter of queryAll("[mathvariant=double-struck]", container)) {
    const bmpLetter = [..."ℂℍℕℙℚℝℤ"].find((item) => item.normalize("NFKC") === letter.textContent);
    letter.textContent = letter.textContent.replace(
      /[A-Z]/, (capital) => bmpLetter ?? String.fromCodePoint(0x1d538 + capital.charCodeAt() - 65));
  }
  for (const row of queryAll("mlabeledtr", container)) {
    row.append(row.firstElementChild);
    row.outerHTML = `<mtr>${row.innerHTML}</mtr>`;
  }
  return container.firstElementChild;
}

// Recursively move the last steps of an overflowing slide to a continuation slide.
function paginateSlide(slide) {
  const body = slide.querySelector(".body");
  const moved = [];
  const isOverflowing = () => body.lastElementChild && getBottom(body.lastElementChild) > getBottom(body) + 1;
  const isUnbalanced = () => moved.length && moved.length < body.children.length - 1;
  while (isOverflowing() || isUnbalanced()) {
    const last = queryAll(`[data-step="${body.lastElementChild.dataset.step}"]`, body);
    if (last.length === body.children.length) break;
    last.forEach((element) => element.remove());
    moved.unshift(...last);
  }
  if (!moved.length) return;
  const next = slide.cloneNode(true);
  next.className = "continued";
  next.querySelector(".body").replaceChildren(...moved);
  slide.after(next);
  paginateSlide(next);
}

// Use a larger font on a text-only slide if the text still fits.
function enlargeShortText(body) {
  if (!body.children.length || body.querySelector(":scope > :not(.paragraph, .item)")) return;
  body.classList.add("large-text");
  const textHeight = getBottom(body.lastElementChild) - body.children[0].getBoundingClientRect().top;
  body.classList.toggle("large-text", textHeight < 0.85 * body.clientHeight);
}

function assignFragmentIndices(slide) {
  const first = slide.querySelector("[data-step]")?.dataset.step;
  for (const element of queryAll(".fragment", slide)) {
    if (element.dataset.step === first) element.classList.remove("fragment");
    else element.dataset.fragmentIndex = element.dataset.step;
  }
}

const getRangeInput = (slide) => slide?.querySelector(".pcteach-slider input");
const getPlayButton = (slide) => slide?.querySelector(".pcteach-slider button");

function pauseSlider(slide) {
  if (getPlayButton(slide)?.timer) getPlayButton(slide).click();
}

function showFrame(slide, frame) {
  pauseSlider(slide);
  getRangeInput(slide).value = frame;
  getRangeInput(slide).oninput();
}

function playFromStart(slide) {
  if (!getRangeInput(slide)) return;
  showFrame(slide, 0);
  getPlayButton(slide).click();
}

// The speaker's preview is a second instance of the deck, and posts its slider state to the first.
const isPreview = /receiver/.test(location.search);
function syncAudienceWindow() {
  const slide = Reveal.getCurrentSlide();
  const slider = { frame: getRangeInput(slide).value, playing: Boolean(getPlayButton(slide).timer) };
  if (isPreview) parent.opener.postMessage({ slider }, "*");
}
addEventListener("message", ({ data: { slider } }) => {
  if (!slider || !getRangeInput(Reveal.getCurrentSlide())) return;
  showFrame(Reveal.getCurrentSlide(), slider.frame);
  if (slider.playing) getPlayButton(Reveal.getCurrentSlide()).click();
});

function initSliders() {
  for (const slider of queryAll(".pcteach-slider")) {
    const slide = slider.closest("section");
    slider.dataset.preventSwipe = "";
    slider.addEventListener("input", () => { pauseSlider(slide); syncAudienceWindow(); });
    slider.addEventListener("click", (event) => event.isTrusted && syncAudienceWindow());
    // Release the focus, or the slider would capture the keys that navigate between slides.
    slider.addEventListener("pointerup", () => setTimeout(() => document.activeElement.blur()));
  }
  const keys = {
    A: ["Play or pause the slider", (slide) => getPlayButton(slide).click()],
    Z: ["Slider back", (slide) => showFrame(slide, +getRangeInput(slide).value - 1)],
    X: ["Slider forward", (slide) => showFrame(slide, +getRangeInput(slide).value + 1)],
  };
  for (const [key, [description, action]] of Object.entries(keys)) {
    Reveal.addKeyBinding({ keyCode: key.charCodeAt(), key, description }, () => {
      if (!getRangeInput(Reveal.getCurrentSlide())) return;
      action(Reveal.getCurrentSlide());
      syncAudienceWindow();
    });
  }
  Reveal.on("slidechanged", ({ previousSlide, currentSlide }) => {
    pauseSlider(previousSlide);
    playFromStart(currentSlide);
  });
  playFromStart(Reveal.getCurrentSlide());
}

// Limit upscaling to twice the image's nominal width, so that it stays sharp.
document.addEventListener("load", ({ target }) => {
  if (!target.naturalWidth) return;
  const width = target.getAttribute("width") ?? target.naturalWidth;
  target.style.maxWidth = `min(100%, ${2 * width}px)`;
}, true);

MathJax.tex = { inlineMath: [["$", "$"], ["\\(", "\\)"]] };
MathJax.output.linebreaks = { inline: false, width: "1170px" };
MathJax.startup = {
  elements: [".page"],
  async pageReady() {
    await MathJax.startup.defaultPageReady();
    if (!isPreview) await typesetNotes();
    document.body.offsetHeight; // force a layout, which starts loading the fonts
    await document.fonts.ready;
    queryAll("section").forEach(paginateSlide);
    queryAll("section").forEach(assignFragmentIndices);
    queryAll(".body").forEach(enlargeShortText);
    document.body.classList.remove("measuring");
    await Reveal.initialize({
      width: 1280, height: 720, margin: 0, maxScale: 8, center: false, controls: false,
      hash: true, slideNumber: "c/t", transition: "none",
      scrollActivationWidth: null, pdfSeparateFragments: false, plugins: [RevealNotes],
    });
    initSliders();
  },
};
