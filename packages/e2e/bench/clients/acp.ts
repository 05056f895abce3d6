// The Agent Client Protocol, by which editors drive Gemini CLI and opencode.

import { type Desk, type OpenClient, startRpcClient } from "./driver.ts";

export async function openAcp(
  desk: Desk,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<OpenClient> {
  const rpc = startRpcClient(desk, args, env, (method, params) => {
    if (method !== "session/request_permission") return undefined;
    const offered = (wanted: string): any =>
      params.options.find(({ kind }: any) => kind === wanted);
    const { optionId, name } = offered("allow_always") ?? offered("allow_once");
    desk.onApproval(`${params.toolCall.title}: ${name}`);
    return { outcome: { outcome: "selected", optionId } };
  });
  await rpc.request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await rpc.request("session/new", { cwd: desk.project, mcpServers: [] });
  return {
    ...rpc,
    prompt: (text) =>
      rpc.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }),
  };
}
