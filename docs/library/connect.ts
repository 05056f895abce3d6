import { connectDaemon, SkapiError } from "skapi";

await using agent = await connectDaemon();

const { skills } = await agent.discover("acme");
console.log(skills.map(({ name }) => name));

const job = await agent.jobs.start("acme", "shout", { request: "hello" });
const { result } = await agent.jobs.wait<{ result: string }>(job.job);
console.log(result); // HELLO

try {
  await agent.call("acme", "whisper", { request: "hello" });
} catch (error) {
  if (!(error instanceof SkapiError)) throw error;
  console.log(error.code); // UNKNOWN_SKILL
}
