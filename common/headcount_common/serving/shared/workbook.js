// A table as an xlsx file. Unlike CSV, it marks text as text, so `007`, `1/2` and `=1` stay so.

/** @typedef {string | number | bigint | null} Cell */

const MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";
// A spreadsheet keeps 15 digits of a number.
const ROUNDED_FROM = 1e15;
const LONGEST_TEXT = 32_767;

/**
 * @param {Cell[][]} rows The first is the header.
 * @param {Cell[][]} [asked] What the rows answer, for a second sheet.
 */
export function workbook(rows, asked) {
  const sheets = Object.entries({ Headcount: rows, ...(asked && { Asked: asked }) });
  const paths = sheets.map((_, at) => `sheet${at + 1}.xml`);
  const types = paths.map(
    (path) => `<Override PartName="/xl/${path}" ContentType="${TYPE}.worksheet+xml"/>`,
  );
  const names = sheets.map(
    ([name], at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at + 1}"/>`,
  );
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types">\
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>\
<Override PartName="/xl/workbook.xml" ContentType="${TYPE}.sheet.main+xml"/>\
${types.join("")}</Types>`,
    "_rels/.rels": relations("officeDocument", ["xl/workbook.xml"]),
    "xl/_rels/workbook.xml.rels": relations("worksheet", paths),
    "xl/workbook.xml": `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONS}">\
<sheets>${names.join("")}</sheets></workbook>`,
    ...Object.fromEntries(sheets.map(([, cells], at) => [`xl/${paths[at]}`, sheet(cells)])),
  };
  return new Blob(zip(parts), { type: `${TYPE}.sheet` });
}

/** @param {Cell[][]} rows */
function sheet(rows) {
  const lines = rows.map((row, at) => `<row r="${at + 1}">${row.map(cell).join("")}</row>`);
  const columns = '<cols><col min="1" max="1" width="36" customWidth="1"/></cols>';
  return `<worksheet xmlns="${MAIN}">${columns}<sheetData>${lines.join("")}</sheetData></worksheet>`;
}

/** @param {string} type @param {string[]} targets */
function relations(type, targets) {
  const listed = targets.map(
    (target, at) =>
      `<Relationship Id="r${at + 1}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${PACKAGE}/relationships">${listed.join("")}</Relationships>`;
}

/** @param {Cell} value */
function cell(value) {
  if (value === null || value === "") return "<c/>";
  if (typeof value !== "string" && value < ROUNDED_FROM) return `<c><v>${value}</v></c>`;
  const text = String(value)
    .slice(0, LONGEST_TEXT)
    .replace(/_(?=x[0-9a-f]{4}_)|[^\P{Cc}\t\n]|[\ufffe\uffff]/giu, escaped)
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<c t="inlineStr"><is><t xml:space="preserve">${text}</t></is></c>`;
}

/** The format's own way to write what XML can't hold. @param {string} character */
const escaped = (character) => `_x${character.charCodeAt(0).toString(16).padStart(4, "0")}_`;

/** An archive of XML files, without compression. @param {Record<string, string>} files */
function zip(files) {
  const encoder = new TextEncoder();
  const entries = [];
  const directory = [];
  let offset = 0;
  for (const [path, xml] of Object.entries(files)) {
    const name = encoder.encode(path);
    const data = encoder.encode(`<?xml version="1.0" encoding="UTF-8"?>\n${xml}`);
    // The version, flags, method, time and date; then the checksum, the sizes and the name's size.
    const shared = [
      shorts(20, 0, 0, 0, 0x21),
      longs(crc32(data), data.length, data.length),
      shorts(name.length, 0),
    ];
    entries.push(longs(0x04034b50), ...shared, name, data);
    directory.push(
      longs(0x02014b50),
      shorts(20),
      ...shared,
      shorts(0, 0, 0),
      longs(0, offset),
      name,
    );
    offset += 30 + name.length + data.length;
  }
  const size = directory.reduce((sum, part) => sum + part.byteLength, 0);
  const count = Object.keys(files).length;
  const end = [longs(0x06054b50), shorts(0, 0, count, count), longs(size, offset), shorts(0)];
  return [...entries, ...directory, ...end];
}

/** @param {number[]} numbers */
const shorts = (...numbers) => new Uint16Array(numbers);
/** @param {number[]} numbers */
const longs = (...numbers) => new Uint32Array(numbers);

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit += 1) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}
