// Saving what is shown: a drawing as a picture that stands alone, and a table as a spreadsheet.

import { button, html, svg } from "./dom.js";
import { Task } from "./task.js";
import { workbook } from "./workbook.js";

/**
 * @import {Cell} from "./workbook.js"
 * @typedef {(label: string) => void} Say
 * @typedef {object} Forms
 * @property {(signal: AbortSignal, say: Say) => Cell[][] | Promise<Cell[][]>} [table]
 * @property {() => Cell[][]} [asked] What the table answers, for a sheet of its own.
 * @property {() => SVGSVGElement} [picture]
 */

const STYLES = ["fill", "stroke", "stroke-width", "stroke-dasharray"];
const TEXT_STYLES = ["text-anchor", "font-family", "font-size", "font-style", "font-weight"];
const PNG_SCALE = 2;
// Browsers give an empty picture for a larger canvas.
const LONGEST_SIDE = 16_000;

/** @param {string} name @param {Blob} blob */
export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} name The files', without an ending. @param {Forms} forms */
export function saveButtons(name, { table, asked, picture }) {
  const task = new Task();
  /**
   * @param {string} label @param {string} ending
   * @param {(signal: AbortSignal, say: Say) => Blob | Promise<Blob>} make
   */
  const saving = (label, ending, make) =>
    button(label, () =>
      task.run("Saving…", async (signal, say) =>
        download(`${name}.${ending}`, await make(signal, say)),
      ),
    );
  return html(
    "div",
    { class: "tools", role: "group", "aria-label": `Save ${name}` },
    html("span", { class: "faint" }, "Save"),
    table &&
      saving("Spreadsheet", "xlsx", async (signal, say) =>
        workbook(await table(signal, say), asked?.()),
      ),
    picture && [
      saving("PNG", "png", () => asPng(standingAlone(picture()))),
      saving(
        "SVG",
        "svg",
        () => new Blob([asText(standingAlone(picture()))], { type: "image/svg+xml" }),
      ),
    ],
    task.element,
  );
}

/** With its styles written out, in the light colours, on white. @param {SVGSVGElement} drawing */
function standingAlone(drawing) {
  const holder = html("div", { class: "unseen light" }, drawing);
  document.body.append(holder);
  for (const part of drawing.querySelectorAll(":not(g)")) {
    const style = getComputedStyle(part);
    for (const name of part.matches("text") ? ["fill", ...TEXT_STYLES] : STYLES) {
      const value = style.getPropertyValue(name);
      part.setAttribute(name, value === "rgba(0, 0, 0, 0)" ? "none" : value);
    }
  }
  holder.remove();
  const { width, height } = drawing.viewBox.baseVal;
  const background = svg("rect", { width, height, fill: "white" });
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, width, height }, background, [
    ...drawing.children,
  ]);
}

/** XML can't hold control characters. @param {SVGSVGElement} drawing */
function asText(drawing) {
  const text = new XMLSerializer().serializeToString(drawing);
  return text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}

/** @param {SVGSVGElement} drawing @returns {Promise<Blob>} */
async function asPng(drawing) {
  const { width, height } = drawing.viewBox.baseVal;
  const scale = Math.min(PNG_SCALE, LONGEST_SIDE / Math.max(width, height));
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(asText(drawing))}` });
  await image.decode();
  const canvas = new OffscreenCanvas(Math.ceil(scale * width), Math.ceil(scale * height));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
