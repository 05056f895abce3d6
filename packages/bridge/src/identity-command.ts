import type { Home } from "@skapi/host/home/home";
import type { IdentityRequest, IdentityResult } from "@skapi/protocol/identity";
import { probe } from "./probe.ts";

/** The caller sees to it that no daemon runs during an export, an import or a reinstall. */
export async function runIdentityAction(
  home: Home,
  request: IdentityRequest,
): Promise<IdentityResult> {
  if (request.action === "probe") return probe(home);
  // Only now, since the probe must work where the SDK does not load.
  const { identityAction } = await import("./identity-actions.ts");
  return identityAction(home, request);
}
