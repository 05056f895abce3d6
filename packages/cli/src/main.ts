import { errnoOf } from "@skapi/host/files";
import { runProgram } from "./program.ts";
import { note } from "./terminal.ts";

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on("error", (error) => {
  if (errnoOf(error) === "EPIPE") process.exit();
  note(`error: Cannot write the result: ${error.message}`);
  process.exit(1);
});
// Nor does the work stop because nobody reads about its progress.
process.stderr.on("error", () => {});

await runProgram(process.argv.slice(2));
