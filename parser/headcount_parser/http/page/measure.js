// Text widths, for laying out a drawing before it is in the page.

const canvas = document.createElement("canvas").getContext("2d");
const wordFont = `18px ${getComputedStyle(document.documentElement).getPropertyValue("--words")}`;

function width(text, font) {
  canvas.font = font;
  return canvas.measureText(text).width;
}

export const wordWidth = (text) => width(text, wordFont);
export const labelWidth = (text) => width(text, "12px system-ui, sans-serif");
