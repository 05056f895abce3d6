import { messageOf } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { bubblewrap } from "./bubblewrap.ts";
import { findPrograms } from "./find-program.ts";
import type { Jail } from "./jail.ts";
import { isMachine } from "./seccomp.ts";
import { selfTest } from "./self-test.ts";

const INSTALL =
  "sudo apt install bubblewrap (or dnf install bubblewrap, or conda install -c conda-forge bubblewrap)";

function remedyFor(problem: string): string {
  if (problem.includes("Unknown option")) {
    return " It needs bubblewrap 0.8 or later: conda install -c conda-forge bubblewrap";
  }
  if (!/namespace|uid map|RTM_NEWADDR|mount proc/i.test(problem)) return "";
  return " This system keeps bubblewrap from making namespaces. On Ubuntu, give it an AppArmor profile, as docs/reference/scripts.md shows.";
}

async function platformJail(): Promise<Jail> {
  const { platform, arch } = process;
  if (platform === "darwin") return (await import("./seatbelt.ts")).seatbelt();
  if (platform !== "linux" || !isMachine(arch)) {
    throw new Error(`There is no jail for ${platform} on ${arch}. Use Linux or macOS.`);
  }
  const [program] = findPrograms("bwrap");
  if (program === undefined) throw new Error(`bubblewrap is not installed. Run: ${INSTALL}`);
  return bubblewrap(program, arch);
}

let opening: Promise<Result<Jail>> | undefined;

/**
 * This machine's jail, once it has passed its self-test, or else the cause and the fix. A failure
 * is not remembered, so that installing what is missing needs no restart.
 */
export function openJail(): Promise<Result<Jail>> {
  return (opening ??= platformJail()
    .then(async (jail): Promise<Result<Jail>> => {
      await selfTest(jail);
      return { ok: true, value: jail };
    })
    .catch((error: unknown) => {
      opening = undefined;
      return { ok: false, error: messageOf(error) + remedyFor(messageOf(error)) };
    }));
}
