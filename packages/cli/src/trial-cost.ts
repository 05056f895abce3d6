import { type Tokens, countedCost } from "@skapi/agent/model-call";
import { costNotes, costText, tokensText } from "@skapi/client/words/costs";
import { count } from "@skapi/client/words/format";
import type { Limits } from "@skapi/host/home/config-schema";
import { usdOf } from "@skapi/protocol/cost";

export interface TrialCost {
  tokens: { input: number; output: number };
  /** In USD. Null if a model has no known price. */
  cost: string | null;
  lines: string[];
}

/** `limits` are given if the requests were one job's. */
export function trialCost(requests: readonly Tokens[], limits?: Limits): TrialCost {
  const sum = (of: (used: Tokens) => number): number =>
    requests.reduce((total, used) => total + of(used), 0);
  const tokens = { input: sum(({ input }) => input), output: sum(({ output }) => output) };
  const rows = [...new Set(requests.map(({ model }) => model))].map((model) => {
    const own = (of: (used: Tokens) => number): number =>
      sum((used) => (used.model === model ? of(used) : 0));
    return {
      model,
      cost: usdOf(own(({ cost }) => cost ?? 0)),
      costEstimated: usdOf(own(({ cost, isEstimate }) => (isEstimate ? (cost ?? 0) : 0))),
      tokensUnpriced: own(({ cost, input, output }) => (cost === null ? input + output : 0)),
      tokensEstimated: own(({ isEstimate, input, output }) => (isEstimate ? input + output : 0)),
    };
  });
  const lines = [
    `Cost: ${costText(rows)}, for ${count(requests.length, "model request")} with ${tokensText(rows, tokens.input)} tokens in and ${tokens.output} out.`,
    ...costNotes(rows),
    ...(limits && sum(countedCost) > limits.job_cost
      ? ["A caller's job would have been cut off, since that is more than limits.job_cost."]
      : []),
  ];
  const isKnown = requests.every(({ cost }) => cost !== null);
  return {
    tokens,
    cost: isKnown ? usdOf(sum(({ cost }) => cost ?? 0)) : null,
    lines: requests.length > 0 ? lines : [],
  };
}
