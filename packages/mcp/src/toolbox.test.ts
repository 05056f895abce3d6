import { expect, test } from "vitest";
import { traitsOf } from "./clients.ts";
import { Toolbox } from "./toolbox.ts";

test("a tool that the user had is said to be gone, with the date that access ended", async () => {
  const peer = { id: "1", name: "acme", connected: true };
  const [until, goneAt] = ["2020-01-15T12:00:00Z", "2020-02-01T00:00:00Z"];
  const access = [{ skill: "trial", until, callsLeft: null, goneAt }];
  const card = { peer, skills: [], changes: [], facts: [], prices: [], access };
  const toolbox = new Toolbox({
    control: async (route) => (route === "peers/list" ? { peers: [peer] } : card),
    style: () => ({ client: traitsOf() }),
    closed: new AbortController().signal,
    onChange() {},
    log: expect.unreachable,
  });
  await expect(toolbox.find("acme__trial")).rejects.toThrow(/is gone: ended 2020-01-1/);
  await expect(toolbox.find("acme__other")).rejects.toThrow("No peer offers this tool");
});
