import { chmod, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { execute } from "./execute.ts";

const Release = z.object({ archiveUrl: z.url(), fileToExtract: z.string().regex(/^\w[\w.-]*$/) });

const architectures: Partial<Record<string, string>> = { x64: "amd64", arm64: "arm64" };

/** Asks Temporal's release index what Temporal's own SDK asks it: which CLI suits this version of the SDK. */
export async function downloadRelease(releases: string, folder: string): Promise<string> {
  const arch = architectures[process.arch];
  if (!arch) throw new Error(`there is no build for ${process.arch}`);
  const query = new URLSearchParams({
    arch,
    platform: process.platform,
    format: "tar.gz",
    "sdk-name": "sdk-typescript",
    "sdk-version": createRequire(import.meta.url)("@temporalio/client/package.json").version,
  });
  const index = await get(`${releases}/default?${query}`, 30_000);
  const release = Release.safeParse(await index.json().catch(() => undefined));
  if (!release.success) throw new Error("the reply names no release");
  const { archiveUrl, fileToExtract } = release.data;

  const archive = join(folder, "release.tar.gz");
  await writeFile(archive, (await get(archiveUrl, 20 * 60 * 1000)).body ?? "");
  await execute("tar", ["-xzf", archive, "-C", folder, fileToExtract], 5 * 60 * 1000);
  await rm(archive);
  const executable = join(folder, fileToExtract);
  await chmod(executable, 0o755);
  return executable;
}

async function get(url: string, timeoutMs: number): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(timeoutMs) }).catch((error) => {
    // fetch says only "fetch failed", and keeps the reason in the cause.
    throw new Error(error.cause?.message || error.cause?.code || messageOf(error));
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`HTTP ${response.status}`);
}
