let isTight = false;

/** Left to itself, V8 lets the heap grow to four times what is in use, which is most of a large suite's memory. */
export async function keepHeapTight(): Promise<void> {
  const { setFlagsFromString } = await import("node:v8");
  if (isTight) return;
  isTight = true;
  setFlagsFromString("--heap-growing-percent=50");
  // Compiled code is kept at the end, and V8 takes it back only under the flags that it was kept under.
  process.prependListener("exit", () => setFlagsFromString("--heap-growing-percent=0"));
}
