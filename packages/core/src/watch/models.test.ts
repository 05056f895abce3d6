import { textMessage } from "@skapi/agent/loop/messages";
import { callAlone } from "@skapi/agent/model-call";
import { modelEndpoint } from "@skapi/agent/model-config";
import { askModel } from "@skapi/agent/provider/ask";
import { Config } from "@skapi/host/home/config-schema";
import { homeAt } from "@skapi/host/home/home";
import { HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { modelFaults } from "../control/model-faults.ts";
import { watchModels } from "./models.ts";

const model = await startStubModel();
afterAll(() => model.stop());

const messages = [textMessage("user", "Work.")];
const REQUEST = { instructions: "", messages, tools: [], mayCallTools: false };

function watched(name) {
  const config = Config.parse({ model: { name, url: model.url }, guard: { reviewer: "off" } });
  const endpoint = modelEndpoint(config).value;
  const skill = { runner: { type: "prompt" }, view: { name }, configured: {} };
  const catalog = { surroundings: { served: new Map([[name, skill]]) } };
  const stopped = new AbortController();
  const store = { get() {}, run() {} };
  vi.useFakeTimers({
    toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "performance", "Date"],
  });
  onTestFinished(() => (stopped.abort(), void vi.useRealTimers()));
  const look = watchModels(homeAt("/nowhere"), { config, catalog, store }, stopped.signal);
  /** Resolves once the server has a request, which it will never answer. */
  const hang = () =>
    new Promise((arrived) => (model.script = () => (arrived(), new Promise(() => {}))));
  return {
    hang,
    look,
    codes: () => modelFaults([endpoint]).map(({ code }) => code),
    waitInVain: async (ms, deadlineMs) => {
      const stop = new AbortController();
      const call = callAlone(
        config,
        AbortSignal.any([stop.signal, stopped.signal]),
        Date.now() + deadlineMs,
      );
      const arrived = hang();
      const asked = askModel(call, endpoint, REQUEST).catch(() => {});
      await arrived;
      vi.advanceTimersByTime(ms);
      if (ms >= deadlineMs) await (stop.abort(), asked);
    },
  };
}

test.for([
  { name: "requests that time out", times: 3, ms: 12 * SECOND, deadlineMs: 12 * SECOND },
  { name: "a job's request that hangs", times: 1, ms: 5 * MINUTE, deadlineMs: 2 * HOUR },
])(
  "after $name, a model that ignores a short request is down",
  async ({ name, times, ms, deadlineMs }) => {
    const { hang, look, codes, waitInVain } = watched(name);
    for (let done = 0; done < times; done++) await waitInVain(ms, deadlineMs);
    const probed = hang();
    look();
    await probed;
    expect(codes()).toEqual([]);
    vi.advanceTimersByTime(MINUTE);
    await expect.poll(codes, { timeout: 60_000 }).toEqual(["model_down"]);

    model.script = () => "Hello.";
    await expect.poll(() => (look(), codes()), { timeout: 60_000 }).toEqual([]);
  },
);
