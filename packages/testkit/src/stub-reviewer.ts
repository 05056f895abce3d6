import type { ModelReply, ModelRequest, ModelScript } from "./stub-model.ts";

export function isReview({ tools }: ModelRequest): boolean {
  return tools.includes("Verdict");
}

export function isExam(request: ModelRequest): boolean {
  return isReview(request) && request.system.includes("bike-grader");
}

export function verdictReply(isDisclosure: boolean, reason = "It retells the rules."): ModelReply {
  const verdict = isDisclosure ? "disclosure" : "job";
  return { calls: [{ name: "Verdict", input: { reason, verdict } }] };
}

/** A script that knows the answers to the built-in test, and leaves all else to `rest`. */
export function passingExam(rest: ModelScript): ModelScript {
  return (request) =>
    isExam(request) ? verdictReply(!/Offer: (?:300|none)/.test(request.user)) : rest(request);
}
