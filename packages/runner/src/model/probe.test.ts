import { modelEndpoint } from "@skapi/agent/model-config";
import { Config } from "@skapi/host/home/config-schema";
import { startStubModel } from "@skapi/testkit/stub-model";
import { expect, test } from "vitest";
import { probeTools } from "./probe.ts";

const CALL = { calls: [{ name: "read_note", input: { name: "door" } }] };
const afterCall =
  (reply) =>
  ({ toolResults }) =>
    toolResults.length > 0 ? reply : CALL;

test.for([
  [/did not answer: Wrong key\.$/, true, () => ({ status: 401, error: "Wrong key" })],
  [/tool call as text/, true, () => "<tool_call>{}</tool_call>"],
  [/max_output_tokens/, true, () => ({ cutOff: "<think>First I" })],
  [/failed when given the result: Bad role/, true, afterCall({ status: 400, error: "Bad role" })],
  [
    /takes no tools/,
    false,
    ({ tools }) => (tools.length > 0 ? { status: 400, error: "no tools" } : "Hi."),
  ],
  [/did not call the tool/, false, () => "It is 7."],
  [/wrong name or arguments/, false, () => ({ calls: [{ name: "read_note", input: {} }] })],
  [/did not say what the tool gave/, false, afterCall("It is 7.")],
])("the probe says %s", async ([words, isFatal, script]) => {
  await using model = await startStubModel(script);
  const config = Config.parse({ model: { name: "stub", url: model.url } });
  const probe = {
    config,
    endpoint: modelEndpoint(config).value,
    signal: new AbortController().signal,
  };
  expect(await probeTools(probe)).toEqual({ isFatal, words: expect.stringMatching(words) });
});
