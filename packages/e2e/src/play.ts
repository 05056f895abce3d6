// Scripts for a stub model that works on files.

import type { ModelScript, ToolCall } from "@skapi/testkit/stub-model";

export function read(path: string): ToolCall {
  return { name: "Read", input: { file_path: path } };
}

export function write(path: string, content: string): ToolCall {
  return { name: "Write", input: { file_path: path, content } };
}

export function edit(path: string, before: string, after: string): ToolCall {
  return { name: "Edit", input: { file_path: path, old_string: before, new_string: after } };
}

/** Uses the tools in turn, and then answers with what they gave. */
export function play(...calls: ToolCall[]): ModelScript {
  return ({ toolResults }) => {
    const call = calls[toolResults.length];
    return call ? { calls: [call] } : toolResults.join("\n") || "Nothing to do.";
  };
}
