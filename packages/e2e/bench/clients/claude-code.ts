// Claude Code, over the stream that its own SDK uses. That carries its permission prompts.

import { type Desk, type Driver, type OpenClient, startClient, writeSettings } from "./driver.ts";

const ARGS =
  "-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio --permission-mode default";

function answerTo(desk: Desk, request: any): object {
  if (request.subtype === "elicitation")
    return { action: "accept", content: desk.onForm(request.message, request.requested_schema) };
  const { tool_name: tool, input, permission_suggestions: rules = [] } = request;
  desk.onApproval(`${tool} ${JSON.stringify(input)}, and from now on ${JSON.stringify(rules)}`);
  return { behavior: "allow", updatedInput: input, updatedPermissions: rules };
}

async function open(desk: Desk): Promise<OpenClient> {
  const { home, mcp, limitMs } = desk;
  writeSettings(home, ".claude.json", { mcpServers: mcp ? { skapi: mcp } : {} });
  const env = {
    ANTHROPIC_BASE_URL: desk.modelUrl,
    ANTHROPIC_API_KEY: "stub",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // On a busy machine its first turn would begin without the server's tools.
    CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "60000",
    MCP_TIMEOUT: "60000",
    ...(limitMs && { BASH_DEFAULT_TIMEOUT_MS: `${limitMs}`, MCP_TOOL_TIMEOUT: `${limitMs}` }),
  };
  let turn = Promise.withResolvers<void>();
  const lines = startClient(desk, ARGS.split(" "), env, ({ type, request, request_id }) => {
    if (type === "result") turn.resolve();
    if (type !== "control_request") return;
    const response = { subtype: "success", request_id, response: answerTo(desk, request) };
    lines.send({ type: "control_response", response });
  });
  return {
    ...lines,
    prompt(content) {
      turn = Promise.withResolvers();
      lines.send({ type: "user", message: { role: "user", content } });
      return Promise.race([turn.promise, lines.ended]);
    },
  };
}

export const CLAUDE_CODE: Driver = {
  name: "Claude Code",
  package: "@anthropic-ai/claude-code",
  command: "claude",
  folder: ".claude",
  open,
  openSkill: (skill) => ({ name: "Skill", input: { skill } }),
  shell: (command) => ({ name: "Bash", input: { command } }),
};
