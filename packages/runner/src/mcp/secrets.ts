// What the owner's settings give a server in confidence, and how that is kept out of all that it says.
import type { HostedMcpServer, McpServer } from "@skapi/host/home/config-schema";
import { redactor } from "@skapi/tools/web/bound-headers";

export type Redact = <Value>(said: Value) => Value;

const SECRET_NAME = /(?:key|token|secret|password)$/i;
/** A shorter value would also match ordinary words. */
const MIN_SECRET_LENGTH = 8;

function tokenOf({ token, token_env: variable }: HostedMcpServer): string | undefined {
  return (token ?? (variable && process.env[variable]))?.trim() || undefined;
}

export function tokenHeaders(server: HostedMcpServer): Record<string, string> {
  const token = tokenOf(server);
  if (token === undefined) {
    if (server.token_env === undefined) return {};
    throw new Error(`it has no token: ${server.token_env} is not set`);
  }
  // Refused here, since the HTTP client's own error would quote the value.
  if (/[^ -~]/.test(token)) throw new Error("its token must be printable ASCII");
  const { token_header: name } = server;
  return name ? { [name]: token } : { Authorization: `Bearer ${token.replace(/^Bearer +/i, "")}` };
}

function secretsOf(server: McpServer): [string, string][] {
  const named =
    "url" in server ? [...new URL(server.url).searchParams] : Object.entries(server.env);
  const token = "url" in server ? tokenOf(server) : undefined;
  return [
    ...(token === undefined ? [] : [["token", token] satisfies [string, string]]),
    ...named.filter(([name, value]) => SECRET_NAME.test(name) && value.length >= MIN_SECRET_LENGTH),
  ];
}

/** For a text, or for all the texts and keys in a JSON value. */
export function redactionFor(server: McpServer): Redact {
  const secrets = secretsOf(server);
  const inText = redactor(secrets);
  function redact(said: unknown): unknown {
    if (typeof said === "string") return inText(said);
    if (typeof said !== "object" || said === null || JSON.isRawJSON(said)) return said;
    if (Array.isArray(said)) return said.map(redact);
    return Object.fromEntries(Object.entries(said).map(([key, one]) => [inText(key), redact(one)]));
  }
  return secrets.length === 0 ? (said) => said : (redact as Redact);
}
