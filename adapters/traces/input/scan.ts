import { MAX_DEPTH } from "../limits.ts";
import { NEWLINE, type Reading, type Window } from "./window.ts";

export const [QUOTE, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_BLOCK, CLOSE_BLOCK] = [34, 44, 58, 91, 93, 123, 125];
const BACKSLASH = 92;

/** How far the search for a JSON value's end has come. It checks no more than it needs to find that end. */
export interface Scan {
  state: "open" | "whole" | "broken" | "deep";
  length: number;
  lines: number;
  depth: number;
  inString: boolean;
  /** A value has just ended, so a `{` begins another record and this one was cut off. */
  afterValue: boolean;
}

const newScan = (): Scan => ({
  state: "open",
  length: 0,
  lines: 0,
  depth: 0,
  inString: false,
  afterValue: false,
});

function advance(scan: Scan, bytes: Buffer, start: number): void {
  let { state, depth, inString, afterValue, lines } = scan;
  let at = start + scan.length;
  const end = bytes.length;
  while (at < end && state === "open") {
    if (inString) {
      let byte = 0;
      while (at < end) {
        byte = bytes[at++] as number;
        if (byte === QUOTE || byte === NEWLINE) break;
        if (byte === BACKSLASH) at++;
      }
      if (byte === NEWLINE) state = "broken";
      else if (byte === QUOTE) {
        inString = false;
        if (depth === 0) state = "whole";
      }
      continue;
    }
    const byte = bytes[at] as number;
    const closes = byte === CLOSE_BLOCK || byte === CLOSE_LIST;
    if (depth === 0 && at > start && (byte <= 32 || byte === COMMA || closes)) {
      state = "whole";
      break;
    }
    at++;
    if (byte <= 32) {
      if (byte === NEWLINE) lines++;
    } else if (byte === OPEN_BLOCK || byte === OPEN_LIST) {
      if (afterValue) state = "broken";
      else if (++depth > MAX_DEPTH) state = "deep";
    } else {
      afterValue = byte !== COMMA && byte !== COLON;
      inString = byte === QUOTE;
      if (closes && --depth <= 0) state = depth === 0 ? "whole" : "broken";
    }
  }
  Object.assign(scan, { state, depth, inString, afterValue, lines, length: at - start });
}

/** Scans the value at the window's place. It stays open at the stream's end, and once it is longer than `most`. */
export function* scanValue(window: Window, most: number, scan = newScan()): Reading<Scan> {
  do advance(scan, window.bytes, window.at);
  while (scan.state === "open" && scan.length <= most && (yield* window.more()));
  return scan;
}

/** Goes to the end of a value without keeping it. */
export function* passOver(window: Window, scan: Scan): Reading {
  while (scan.state === "open" && !window.ended) {
    // One byte stays, since a scan must not stand at a value's first.
    const passed = Math.min(scan.length, window.left) - 1;
    window.at += passed;
    scan.length -= passed;
    yield* scanValue(window, scan.length, scan);
  }
  window.at += Math.min(scan.length, window.left);
  window.line += scan.lines;
}
