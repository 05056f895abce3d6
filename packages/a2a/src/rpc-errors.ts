import { A2AError, RequestMalformedError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { type ErrorCode, errorInfo } from "@skapi/protocol/errors";

const IN_THE_REQUEST: ErrorCode[] = [
  "USAGE",
  "INVALID_INPUT",
  "BAD_FILE",
  "TOO_LARGE",
  "UNKNOWN_SKILL",
  "NO_SESSION",
];
const IN_THE_DAEMON: ErrorCode[] = ["INTERNAL", "STORAGE", "DAEMON_DOWN"];

/** A2A has few errors, so skapi's code starts the message and is in the metadata. */
export function inA2aTerms(error: unknown): A2AError {
  if (error instanceof A2AError) return error;
  const { code, message } = errorInfo(error);
  const options = { message: `${code}: ${message}`, metadata: { code } };
  if (IN_THE_REQUEST.includes(code)) return new RequestMalformedError(options);
  return IN_THE_DAEMON.includes(code)
    ? new A2AError(options)
    : new UnsupportedOperationError(options);
}

/** For a method whose failure the SDK would otherwise call an internal error. */
export function withA2aErrors<Arguments extends unknown[], Result>(
  method: (...given: Arguments) => Promise<Result>,
): (...given: Arguments) => Promise<Result> {
  return (...given) =>
    method(...given).catch((error: unknown) => Promise.reject(inA2aTerms(error)));
}
