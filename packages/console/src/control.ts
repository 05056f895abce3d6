import type { CONTROL_ROUTES } from "@skapi/protocol/control-api";
import type { LoginRoute } from "@skapi/protocol/control/console";
import { type ErrorInfo, SkapiError } from "@skapi/protocol/errors";
import type { Requester } from "@skapi/protocol/route";
import { MINUTE } from "@skapi/protocol/units";

const ACT_PATIENCE_MS = MINUTE;
const CODE_PREFIX = "#code=";
/** In session storage, which a reload keeps and which no other port can read. */
const TOKEN_KEY = "token";

async function post(
  path: string,
  secret: string,
  input: unknown,
  signal: AbortSignal = AbortSignal.timeout(ACT_PATIENCE_MS),
): Promise<never> {
  const headers = { authorization: `Bearer ${secret}` };
  let answer: { error?: ErrorInfo };
  try {
    const body = JSON.stringify(input);
    answer = await (await fetch(path, { method: "POST", headers, body, signal })).json();
  } catch (cause) {
    if (signal.aborted) throw new SkapiError("NO_ANSWER", "skapi is not answering.", { cause });
    throw new SkapiError("DAEMON_DOWN", "skapi has stopped or restarted.", { cause });
  }
  if (answer.error) throw new SkapiError(answer.error.code, answer.error.message);
  return answer as never;
}

/** The request may never have arrived, so it says nothing of what was asked about. */
export function isSilence({ code }: ErrorInfo): boolean {
  return code === "DAEMON_DOWN" || code === "NO_ANSWER";
}

export function hasCode(): boolean {
  return location.hash.startsWith(CODE_PREFIX);
}

/** Trades the link's code for a login. If that fails, the first request shows why. */
export async function enter(): Promise<void> {
  if (!hasCode()) return;
  const code = location.hash.slice(CODE_PREFIX.length);
  history.replaceState(null, "", "/");
  await post("/session", code, {}).then(
    ({ token }: { token: string }) => sessionStorage.setItem(TOKEN_KEY, token),
    () => {},
  );
}

export const control: Requester<Pick<typeof CONTROL_ROUTES, LoginRoute>> = (name, input, signal) =>
  post(`/v1/${name}`, sessionStorage.getItem(TOKEN_KEY) ?? "", input, signal);
