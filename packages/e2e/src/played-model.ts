import type { ModelRequest, StubModel, ToolCall } from "@skapi/testkit/stub-model";

/** One call's part for a model: it takes these steps in order, and then answers. */
export interface Part {
  /** Put this in the call's input. */
  cue: string;
  /** The model's last request so far, whose `toolResults` are those of the steps. */
  seen: ModelRequest | undefined;
}

export const bash = (command: string): ToolCall => ({ name: "Bash", input: { command } });

export function script(name: string, ...args: string[]): ToolCall {
  return { name: "RunScript", input: { script: name, args } };
}

/** Takes the model over, and gives the way to hand it a part. Calls may run side by side. */
export function direct(model: StubModel): (steps: ToolCall[]) => Part {
  const parts: { part: Part; steps: ToolCall[] }[] = [];
  model.script = (request) => {
    const { part, steps } = parts[Number(/cue-(\d+)/.exec(request.user)?.[1])]!;
    part.seen = request;
    const next = steps[request.toolResults.length];
    return next === undefined ? "Done." : { calls: [next] };
  };
  return (steps) => {
    const part = { cue: `cue-${parts.length}`, seen: undefined };
    parts.push({ part, steps });
    return part;
  };
}
