import type { ErrorInfo } from "@skapi/protocol/errors";

/** A last sentence that sends the reader to a command which needs a home that lasts. */
const NEEDS_HOME =
  /(?:^|(?<=[.?]) )(?:[^.\n]|\.(?=\S))*: skapi (?:discover|doctor|jobs|peers|ping|status|trust)\b.*$/gm;

/** For a throwaway identity, whose home is gone by the time that anyone reads this. */
export function lessHomeAdvice({ code, message }: ErrorInfo): string {
  const rest = message.replaceAll(NEEDS_HOME, "").trim() || message;
  const needsPrice = code === "PRICE_NOT_ACCEPTED" && rest !== message;
  return needsPrice ? `${rest} Allow it with --max-price.` : rest;
}
