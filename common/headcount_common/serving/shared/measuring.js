// The widths of texts in a drawing. The sizes are those of style.css.

const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d")
);
const wordFont = `18px ${getComputedStyle(document.documentElement).getPropertyValue("--words")}`;

/** @param {string} text @param {string} font */
function width(text, font) {
  canvas.font = font;
  return canvas.measureText(text).width;
}

/** @param {string} text */
export const wordWidth = (text) => width(text, wordFont);
/** @param {string} text */
export const labelWidth = (text) => width(text, "13px system-ui, sans-serif");
