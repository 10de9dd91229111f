// Return the layout errors of each slide of the open deck, with all fragments shown.
const MIN_FONT_SIZE = { text: 30, code: 22 }; // pixels, of 720
const MIN_FIGURE_SCALE = 0.8; // below this, axis labels are too small

Reveal.configure({ fragments: false });
return Reveal.getSlides().flatMap((slide, index) => {
  Reveal.slide(index);
  const findAll = (selector) => [...slide.querySelectorAll(selector)];
  const findVisible = (selector) => findAll(selector).filter((element) => element.checkVisibility());
  const getBounds = (element) => element.getBoundingClientRect();
  const errors = [];

  const top = getBounds(slide.querySelector("h2")).bottom - 1;
  const bottom = getBounds(slide.querySelector("footer")).top + 1;
  for (const element of findVisible(".body > *, .body :is(mjx-math, table, pre, code, img)")) {
    const { left, right, top: above, bottom: below } = getBounds(element);
    const isOutOfBounds = left < 0 || right > 1280 || above < top || below > Math.min(bottom, 720);
    if (isOutOfBounds || (element.matches("pre") && element.scrollWidth > element.clientWidth))
      errors.push("overflows");
  }
  for (const element of findVisible("h2, .body :is(p, li, th, td, pre, code, mjx-container)")) {
    const minSize = element.closest("pre, code") ? MIN_FONT_SIZE.code : MIN_FONT_SIZE.text;
    if (parseFloat(getComputedStyle(element).fontSize) < minSize) errors.push("has small text");
  }
  for (const image of findVisible(".body img")) {
    const { width, height } = getBounds(image);
    const pixelRatio = image.naturalWidth / (image.getAttribute("width") ?? image.naturalWidth);
    const scale = pixelRatio * Math.min(width / image.naturalWidth, height / image.naturalHeight);
    if (!(scale >= MIN_FIGURE_SCALE))
      errors.push("has a small figure");
  }
  if (findVisible(".body :is(img, pre)").length > 1) errors.push("has two figures or listings");
  if (!slide.matches(".title") && !findVisible(".body > *").length) errors.push("is empty");
  if (/course\.(claim|check|hint|solution)\b|plt\./.test(slide.querySelector(".page").textContent))
    errors.push("shows check or plot code");

  const textOnly = slide.cloneNode(true);
  textOnly.querySelectorAll("mjx-container, math, pre, code").forEach((element) => element.remove());
  if (/\$|\\[a-z]|\*/.test(textOnly.textContent) || findAll("mjx-merror, merror").length)
    errors.push("has raw TeX or Markdown");
  const headline = slide.querySelector("h2").innerText;
  return [...new Set(errors)].map((error) => `${index + 1}, "${headline}", ${error}`);
});
