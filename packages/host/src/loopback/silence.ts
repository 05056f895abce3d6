import { SECOND } from "@skapi/protocol/units";

const { get } = process.getBuiltinModule("node:http");

/** For each server that owes an answer to a knock, how many seconds it has. */
const owed = new Map<string, number>();

/** Any answer will do. Ticks are counted, so that this process's own sleep is not. */
function knock(url: string): void {
  owed.set(url, 0);
  const timer = setInterval(() => owed.set(url, (owed.get(url) ?? 0) + 1), SECOND).unref();
  get(url, { agent: false }, (response) => response.resume())
    .on("socket", (socket) => socket.unref())
    .on("error", () => {})
    .on("close", () => {
      clearInterval(timer);
      owed.delete(url);
    });
}

/** A request may rightly take hours. So while one is open, the server is asked whether it lives. */
export function watchForSilence(
  url: string,
  limitSeconds: number,
  onSilent: () => void,
): Disposable {
  return setInterval(() => {
    const seconds = owed.get(url);
    if (seconds === undefined) knock(url);
    else if (seconds >= limitSeconds) onSilent();
  }, 2 * SECOND).unref();
}
