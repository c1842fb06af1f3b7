// What both drawings are laid out with: text widths, and the SVG that they are drawn in.

import { svg } from "../shared/dom.js";

const SMALLEST_SCALE = 0.75;

const canvas = document.createElement("canvas").getContext("2d");
const wordFont = `18px ${getComputedStyle(document.documentElement).getPropertyValue("--words")}`;

function width(text, font) {
  canvas.font = font;
  return canvas.measureText(text).width;
}

export const wordWidth = (text) => width(text, wordFont);
export const labelWidth = (text) => width(text, "12px system-ui, sans-serif");

/** On a narrow screen it shrinks while it stays legible, and then scrolls. */
export function scaledSvg(width, height, attributes, ...parts) {
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, ...attributes }, ...parts);
  drawing.style.width = `clamp(${SMALLEST_SCALE * width}px, 100%, ${width}px)`;
  return drawing;
}
