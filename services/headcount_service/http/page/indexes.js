// Which index, and which version of it, the page asks.

import { amend, link, readAddress } from "../shared/address.js";
import { byId, fill, html } from "../shared/dom.js";
import { Failure } from "../shared/task.js";
import { NO_VIEW } from "./places.js";

/** @import {Server} from "./types.js" */

/** List the indexes, and find the address's. @param {Server} server @param {boolean} isAsked */
export function chooseIndex({ indexes, default: usual }, isAsked) {
  const fingerprint = readAddress().get("fingerprint");
  const name = readAddress().get("index") || (fingerprint ? null : usual);
  const current = indexes
    .filter((index) => index.current)
    .sort((a, b) => a.name.localeCompare(b.name));
  const chosen = (fingerprint ? indexes : current).find(
    (index) =>
      (!name || index.name === name) && (!fingerprint || index.fingerprint === fingerprint),
  );
  const newest = current.find((index) => index.name === (chosen?.name ?? name));
  const isOld = chosen && !chosen.current;
  fill(
    byId("index"),
    !chosen?.current && new Option(isOld ? `${chosen.name} (older)` : "Choose…", "", false, true),
    current.map((index) => new Option(index.name, index.name, false, index === chosen)),
  );
  const onwards =
    newest && link({ ...NO_VIEW, fingerprint: newest.fingerprint }, "Use the newest version");
  fill(
    byId("version"),
    isOld &&
      html("p", { class: "notice" }, `This is an older version of ${chosen.name}. `, onwards),
  );
  if (!chosen) {
    if (onwards) throw new Failure(`This version of ${name} is no longer served.`, onwards);
    const advice = current.length ? "Choose another, or sign out to give another token." : "";
    throw new Failure(
      `This server has no index ${name ? `“${name}” ` : ""}for you. ${advice}`.trim(),
      "",
    );
  }
  if (isAsked) amend({ index: chosen.name, fingerprint: chosen.fingerprint });
  return chosen;
}
