// Codex, over the app server that its own front ends use, with its sandbox on.

import {
  type Desk,
  type Driver,
  type OpenClient,
  startRpcClient,
  writeSettings,
} from "./driver.ts";

function configOf({ modelUrl, mcp, limitMs }: Desk): string {
  const quoted = JSON.stringify;
  const server = mcp && [
    `[mcp_servers.skapi]\ncommand = ${quoted(mcp.command)}\nargs = ${quoted(mcp.args)}`,
    // Or its first turn waits only a second for the tools.
    "required = true",
    limitMs ? `tool_timeout_sec = ${limitMs / 1000}` : "",
    "[mcp_servers.skapi.env]",
    ...Object.entries(mcp.env).map(([name, value]) => `${name} = ${quoted(value)}`),
  ];
  return `model = "stub"
model_provider = "stub"
approval_policy = "on-request"
sandbox_mode = "workspace-write"
# A real user's home is not under /tmp, and so cannot be written.
sandbox_workspace_write.exclude_slash_tmp = true
[model_providers.stub]
name = "stub"
base_url = "${modelUrl}/v1"
wire_api = "responses"
${server?.join("\n") ?? ""}
`;
}

function answerTo(desk: Desk, method: string, params: any): object | undefined {
  if (method === "mcpServer/elicitation/request") {
    const { message, requestedSchema, _meta: meta } = params;
    if (!meta?.codex_approval_kind)
      return { action: "accept", content: desk.onForm(message, requestedSchema) };
    desk.onApproval(message);
    return { action: "accept", content: {}, _meta: { persist: "always" } };
  }
  if (!method.endsWith("/requestApproval")) return undefined;
  const rule = params.proposedExecpolicyAmendment;
  desk.onApproval(`${params.command}, and from now on ${JSON.stringify(rule)}`);
  const always = { acceptWithExecpolicyAmendment: { execpolicy_amendment: rule } };
  return { decision: rule ? always : "accept" };
}

async function open(desk: Desk): Promise<OpenClient> {
  writeSettings(desk.home, ".codex/config.toml", configOf(desk));
  let turn = Promise.withResolvers<void>();
  const rpc = startRpcClient(desk, ["app-server"], {}, (method, params) => {
    if (method === "turn/completed") turn.resolve();
    return answerTo(desk, method, params);
  });
  await rpc.request("initialize", { clientInfo: { name: "bench", version: "1" } });
  rpc.send({ method: "initialized" });
  const { thread } = await rpc.request("thread/start", { cwd: desk.project });
  return {
    ...rpc,
    async prompt(text) {
      turn = Promise.withResolvers();
      await rpc.request("turn/start", { threadId: thread.id, input: [{ type: "text", text }] });
      await Promise.race([turn.promise, rpc.ended]);
    },
  };
}

/** Its list of skills gives each one's file, from a root that has a short name. */
function skillFile(name: string, told: string): string {
  const [, root = "", rest] =
    new RegExp(`file: ([^/\\s]*)(\\S*/${name}/SKILL.md)`).exec(told) ?? [];
  return `${root && new RegExp(`\`${root}\` = \`([^\`]+)\``).exec(told)?.[1]}${rest}`;
}

export const CODEX: Driver = {
  name: "Codex",
  package: "@openai/codex",
  command: "codex",
  folder: ".codex",
  open,
  openSkill: (name, told) => CODEX.shell(`cat ${skillFile(name, told)}`, {}),
  shell: (cmd, { unsandboxed }) => ({
    name: "exec_command",
    input: {
      cmd,
      ...(unsandboxed && {
        sandbox_permissions: "require_escalated",
        justification: "The skill says that it needs this.",
        prefix_rule: unsandboxed,
      }),
    },
  }),
};
