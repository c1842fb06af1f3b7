// Rates over time, where a chart's labels are years or decades.

import { byId, html, svg } from "../shared/dom.js";
import { labelWidth } from "../shared/measuring.js";
import { BELOW_TITLE, barPicture, framed, MARGIN } from "./charts.js";
import { rate } from "./figures.js";

/** @import {Bar} from "./types.js" */

const HEIGHT = 200;
const WIDTH_WHEN_SAVED = 640;
const CARD_PADDING = 34;
const MOST_STEPS = 5;
const ROOM_FOR_A_YEAR = 48;

/**
 * A line to show above the bars, if there are enough periods; and the picture to save.
 * @param {string} title @param {string} caption @param {Bar[]} bars
 * @param {Bar[]} listed Those to save where there is no line.
 */
export function ratesChart(title, caption, bars, listed = bars) {
  const periods = bars.filter((bar) => /^\d{4}s?$/.test(bar.label) && bar.figures.length);
  const isTrend = periods.length > 2;
  const room = byId("results").clientWidth - CARD_PADDING;
  return {
    plot: isTrend && html("div", { class: "plot" }, trendPicture("", [caption], periods, room)),
    /** @param {string[]} captions */
    picture: (captions) =>
      isTrend
        ? trendPicture(title, captions, periods, WIDTH_WHEN_SAVED)
        : barPicture(title, captions, listed),
  };
}

/** From 0 to `most` or just past it, in steps of 1, 2 or 5 times a power of ten. @param {number} most */
function ticksUpTo(most) {
  if (!most) return [0, 1];
  const power = 10 ** Math.floor(Math.log10(most / MOST_STEPS));
  const step = power * ([1, 2, 5].find((times) => times * power * MOST_STEPS >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
}

/** @param {string} title @param {string[]} captions @param {Bar[]} bars @param {number} width */
function trendPicture(title, captions, bars, width) {
  const ticks = ticksUpTo(Math.max(...bars.map((bar) => bar.value)));
  const left = MARGIN + Math.max(...ticks.map((tick) => labelWidth(rate(tick))));
  const [room, floor] = [width - left - 2 * MARGIN, (title ? BELOW_TITLE : 0) + MARGIN + HEIGHT];
  /** @param {number} value */
  const heightOf = (value) => floor - (HEIGHT * value) / ticks[ticks.length - 1];
  const years = bars.map((bar) => Number.parseInt(bar.label, 10));
  const [first, last] = [Math.min(...years), Math.max(...years)];
  const points = bars.map((bar, at) => ({
    x: left + 12 + ((room - 24) * (years[at] - first)) / (last - first || 1),
    y: heightOf(bar.value),
  }));
  const scale = ticks.map((tick) => {
    const y = heightOf(tick);
    return [
      svg("line", { class: "grid", x1: left, x2: left + room, y1: y, y2: y }),
      svg("text", { class: "tag from-right", x: left - 6, y: y + 4 }, rate(tick)),
    ];
  });
  let free = 0;
  const marks = points.map(({ x, y }, at) => {
    const hasRoom = x >= free;
    if (hasRoom) free = x + ROOM_FOR_A_YEAR;
    return [
      svg("circle", { class: "column", cx: x, cy: y, r: 3 }),
      hasRoom && svg("text", { class: "tag", x, y: floor + 18 }, bars[at].label),
    ];
  });
  const line = svg("polyline", {
    class: "trend",
    points: points.map(({ x, y }) => `${x},${y}`).join(" "),
  });
  return framed(title, captions, width - MARGIN, floor + 18, [...scale, [line], ...marks]);
}
