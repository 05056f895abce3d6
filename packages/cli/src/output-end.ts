import { errnoOf } from "@skapi/host/files";
import { note } from "./terminal.ts";

const ended = new AbortController();

/** Aborts when stdout takes no more. Only a command that does nothing but print may stop for it. */
export const outputEnded: AbortSignal = ended.signal;

/** A command finishes its work, and keeps its exit code, whether or not anyone reads about it. */
export function outliveReaders(): void {
  process.stdout.on("error", (error) => {
    // A reader that has had enough, such as `head`, is no failure.
    if (errnoOf(error) !== "EPIPE" && !outputEnded.aborted) {
      note(`error: Cannot write the result: ${error.message}`);
      process.exitCode ||= 1;
    }
    ended.abort();
  });
  process.stderr.on("error", () => {});
}
