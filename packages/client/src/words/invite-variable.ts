/** Where a runner keeps the invite of the peer that it calls by this name. */
export function inviteVariable(peer: string): string {
  return `SKAPI_INVITE_${peer.toUpperCase().replaceAll(/[^A-Z0-9]/g, "_")}`;
}
