// The box of patterns: one a line.

import { byId } from "../shared/dom.js";
import { isPlainEnter } from "../shared/draft.js";

export const box = byId("patterns", HTMLTextAreaElement);

/** Without the spaces and the last blank lines that pasting brings. */
export const typedText = () =>
  box.value
    .replace(/[ \t]+/g, " ")
    .replace(/^[^\S\n]+$/gm, "")
    .replace(/^ | $/gm, "")
    .trimEnd();

/** @param {number} line From 1. */
export function selectLine(line) {
  const lines = box.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  box.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  box.focus();
  box.scrollTop = (box.scrollHeight * (line - 0.5)) / lines.length - box.clientHeight / 2;
}

/** @param {() => void} submit */
export function submitOnEnter(submit) {
  // After Enter at the end of a pattern, typing starts a new line. Within a list that waits for the
  // first letter, since a blank line would shift the rows below it.
  let newLineAt = -1;
  box.addEventListener("keydown", (event) => {
    if (!isPlainEnter(event)) return;
    const { value, selectionStart: caret } = box;
    const endsPattern =
      /[^\n]/.test(value.charAt(caret - 1)) && /^ *(\n|$)/.test(value.slice(caret));
    const endsList = endsPattern && !value.slice(caret).trim();
    if (!endsList) event.preventDefault();
    newLineAt = endsPattern && !endsList ? caret : -1;
    submit();
  });
  box.addEventListener("beforeinput", ({ inputType }) => {
    if (box.selectionEnd === newLineAt && inputType.startsWith("insert")) {
      box.setRangeText("\n", newLineAt, newLineAt, "end");
    }
    newLineAt = -1;
  });
  box.addEventListener("pointerdown", () => {
    newLineAt = -1;
  });
}
