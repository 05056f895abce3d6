import { healthFault } from "@skapi/protocol/control/faults";
import { MINUTE } from "@skapi/protocol/units";
import { afterEach, expect, test, vi } from "vitest";
import { NewsDesk } from "./news.ts";

afterEach(() => vi.useRealTimers());

test("a blip is no news, a flood is told once a minute, and a failed command is run again", async () => {
  vi.useFakeTimers();
  let [told, works] = [[], false];
  const desk = new NewsDesk(async ({ event, code }) => (told.push(`${event} ${code}`), works));
  async function see(faults, askers = [], looks = 2) {
    told = [];
    const waiting = askers.map((id) => ({ kind: "trust_request", peer: { id } }));
    for (let look = 0; look < looks; look++) await desk.look({ faults, waiting });
    return told;
  }
  const down = [healthFault("network_down", "Down.", "local")];
  expect([await see(down, [], 1), await see([])]).toEqual([[], []]);
  expect(await see(down)).toEqual(["fault network_down"]);
  works = true;
  vi.advanceTimersByTime(MINUTE);
  expect(await see(down, ["a", "b"])).toEqual(["fault network_down", "waiting trust_request"]);
  expect(await see(down, ["a", "b", "c"])).toEqual([]);
  vi.advanceTimersByTime(MINUTE);
  expect(await see([], ["a", "b", "c"])).toEqual(["waiting trust_request", "mended network_down"]);
});
