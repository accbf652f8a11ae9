import { setImmediate as breathe } from "node:timers/promises";

/** Reads a table a page at a time. It holds no cursor between pages, so it keeps no writer waiting. */
export async function* pages<Row>(read: (after: Row | undefined) => Promise<Row[]>) {
  for (let rows = await read(undefined); rows.length; rows = await read(rows.at(-1))) {
    yield* rows;
    // SQLite answers without letting anything else run, such as a server's other requests.
    await breathe();
  }
}
