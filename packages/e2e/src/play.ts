// Parts for a stub model that uses tools.

import type { ModelRequest, ModelScript, StubModel, ToolCall } from "@skapi/testkit/stub-model";

export function read(path: string, more = {}): ToolCall {
  return { name: "Read", input: { file_path: path, ...more } };
}

export function write(path: string, content: string, more = {}): ToolCall {
  return { name: "Write", input: { file_path: path, content, ...more } };
}

export function edit(path: string, before: string, after: string, more = {}): ToolCall {
  return {
    name: "Edit",
    input: { file_path: path, old_string: before, new_string: after, ...more },
  };
}

export function bash(command: string): ToolCall {
  return { name: "Bash", input: { command } };
}

export function script(name: string, ...args: string[]): ToolCall {
  return { name: "RunScript", input: { script: name, args } };
}

/** Uses the tools in turn, and then answers with what they gave. */
export function play(...calls: ToolCall[]): ModelScript {
  return ({ toolResults }) => {
    const call = calls[toolResults.length];
    return call ? { calls: [call] } : toolResults.join("\n") || "Nothing to do.";
  };
}

/** One call's part for a model: it takes these steps in order, and then answers. */
export interface Part {
  /** Put this in the call's input. */
  cue: string;
  /** The model's last request so far, whose `toolResults` are those of the steps. */
  seen: ModelRequest | undefined;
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
