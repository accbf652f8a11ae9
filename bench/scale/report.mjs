/** Prints what `work` gives, with the processor time that it took, which leaves out the loading of the source. */
export async function report(work) {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ ...result, seconds: (user + system) / 1e6 }));
}
