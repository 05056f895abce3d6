import { messageOf } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { bubblewrap } from "./bubblewrap.ts";
import { findPrograms } from "./find-program.ts";
import type { Jail } from "./jail.ts";
import { isMachine, type Processor } from "./seccomp.ts";
import { selfTest, testSeal } from "./self-test.ts";

const INSTALL =
  "sudo apt install bubblewrap (or dnf install bubblewrap, or conda install -c conda-forge bubblewrap)";
const NO_CAPABILITIES =
  "This system denies bubblewrap its capabilities, so a program can also see the paths of the jail's folders. On Ubuntu, give it an AppArmor profile, as docs/reference/scripts.md shows.";

function remedyFor(problem: string): string {
  if (problem.includes("Unknown option")) {
    return " It needs bubblewrap 0.8 or later: conda install -c conda-forge bubblewrap";
  }
  if (!/namespace|uid map|RTM_NEWADDR|mount proc/i.test(problem)) return "";
  return " This system keeps bubblewrap from making namespaces. On Ubuntu, give it an AppArmor profile, as docs/reference/scripts.md shows.";
}

async function tested(jail: Jail): Promise<Jail> {
  await selfTest(jail);
  return jail;
}

/** The strongest jail that this system allows. */
async function linuxJail(program: string, machine: Processor): Promise<Jail> {
  const jail = await tested(bubblewrap(program, machine, true)).catch(() => undefined);
  if (jail === undefined)
    return tested({ ...bubblewrap(program, machine, false), whyUnsealed: NO_CAPABILITIES });
  return { ...jail, whyUnsealed: await testSeal(jail) };
}

async function platformJail(): Promise<Jail> {
  const { platform, arch } = process;
  if (platform === "darwin") return tested((await import("./seatbelt.ts")).seatbelt());
  if (platform !== "linux" || !isMachine(arch)) {
    throw new Error(`There is no jail for ${platform} on ${arch}. Use Linux or macOS.`);
  }
  const [program] = findPrograms("bwrap");
  if (program === undefined) throw new Error(`bubblewrap is not installed. Run: ${INSTALL}`);
  return linuxJail(program, arch);
}

let opening: Promise<Result<Jail>> | undefined;

/**
 * This machine's jail, once it has passed its self-test, or else the cause and the fix. A failure
 * is not remembered, so that installing what is missing needs no restart.
 */
export function openJail(): Promise<Result<Jail>> {
  return (opening ??= platformJail()
    .then((jail): Result<Jail> => ({ ok: true, value: jail }))
    .catch((error: unknown) => {
      opening = undefined;
      return { ok: false, error: messageOf(error) + remedyFor(messageOf(error)) };
    }));
}
