import type { NetworkState } from "@skapi/protocol/network-state";
import { type Line, oneLine, styled } from "../terminal.ts";

/** For `status` and `network list`. `label` starts each network's first line. */
export function networkLines(networks: NetworkState[], label: string = ""): Line[] {
  const indent = " ".repeat(label.length || 2);
  return networks.flatMap(({ network, connected, problem, warning, key }) => {
    const held = key === null ? "" : key === "owner" ? ", with an owner's key" : ", as a guest";
    const head = `${label}${network}${held}, ${connected ? "connected" : "not connected"}`;
    return [
      connected ? head : styled("red", head),
      ...(problem === null ? [] : [styled("red", indent + oneLine(problem))]),
      ...(warning === null ? [] : [styled("yellow", indent + warning)]),
    ];
  });
}
