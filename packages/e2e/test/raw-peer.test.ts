import { afterAll, expect, test } from "vitest";
import { FaultProxy } from "../src/fault-proxy.ts";
import { Net } from "../src/net.ts";
import { RawPeer } from "../src/raw-peer.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
afterAll(() => net.close());

test("a raw peer whose stream goes deaf gets each message once, in order, and streams anew", async () => {
  await using proxy = await FaultProxy.start(await net.relayUrl());
  await using sender = await RawPeer.start(await net.relayUrl(), { listen: false });
  await using peer = await RawPeer.start(proxy.url);
  const streamsOpened = () => proxy.calls.filter((call) => call === "SubscribeWelcomeMessages");

  proxy.mute();
  for (const text of ["1", "2"]) await sender.send(peer.id, text);
  await waitFor(() => peer.messages.length >= 2 && streamsOpened().length > 1);
  await sender.send(peer.id, "3");
  await waitFor(() => peer.lines.includes("3"));
  expect(peer.lines).toEqual(["1", "2", "3"]);
});
