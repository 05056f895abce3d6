import { readNetworks } from "@skapi/host/home/agent-file";
import type { Home } from "@skapi/host/home/home";
import { messageOf } from "@skapi/protocol/errors";
import type { IdentityResults } from "@skapi/protocol/identity";
import { usableIdentity } from "./home-check.ts";
import { readIdentity } from "./identity-file.ts";
import { xmtpDatabase } from "./paths.ts";
import { databaseBytes } from "./xmtp/database.ts";

async function bindingProblem(): Promise<string | null> {
  try {
    await import("./xmtp/client.ts");
    return null;
  } catch (error) {
    const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
    return (
      `The XMTP library does not load on ${process.platform}-${process.arch}: ` +
      `${messageOf(cause)}. It needs macOS, or Linux with musl or glibc 2.25 or later. ` +
      "If this is one of those, install skapi again."
    );
  }
}

export async function probe(home: Home): Promise<IdentityResults["probe"]> {
  let id: string | null = null;
  let identityProblem: string | null = null;
  try {
    id = readIdentity(home)?.id ?? null;
    usableIdentity(home);
  } catch (error) {
    identityProblem = messageOf(error);
  }
  const bytes = readNetworks(home).reduce(
    (sum, { network }) => sum + databaseBytes(xmtpDatabase(home, network)),
    0,
  );
  return { bindingProblem: await bindingProblem(), identityProblem, id, databaseBytes: bytes };
}
