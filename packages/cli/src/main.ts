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

const args = process.argv.slice(2);
// A link or an invite holds a key, which the list of processes would show to every user.
if (args.some((word) => /skapi1\.|wss?:\/\/[^/]*@/i.test(word))) process.title = "skapi";

await runProgram(args);
