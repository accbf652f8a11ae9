export type ProgramName = "temporal" | "bwrap";

export interface Program {
  name: ProgramName;
  /** What a person calls it. */
  title: string;
  condaPackage: string;
  /** The makers' release index, where they publish binaries. */
  releases?: string;
  /** What to do when Ratchet cannot get it. */
  advice: string;
}

export const programs: Record<ProgramName, Program> = {
  temporal: {
    name: "temporal",
    title: "the Temporal CLI",
    condaPackage: "temporalio-cli",
    releases: "https://temporal.download/cli",
    advice:
      "Install it (`brew install temporal`, or see https://docs.temporal.io/cli) so that it is on PATH, " +
      "or set TEMPORAL_ADDRESS to a running Temporal server.",
  },
  bwrap: {
    name: "bwrap",
    title: "bubblewrap",
    condaPackage: "bubblewrap",
    advice: "Install it with `apt install bubblewrap`, `dnf install bubblewrap` or `pacman -S bubblewrap`.",
  },
};
