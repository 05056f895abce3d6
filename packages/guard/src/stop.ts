/** Why a call must fail. `evidence` is for the owner alone: it may quote the private text. */
export interface Stop {
  /** Only a recital counts towards a quarantine. */
  recital: boolean;
  evidence: string;
}

/** Ends a check, from however deep in it. */
export class Stopped extends Error {
  readonly stop: Stop;

  constructor(stop: Stop) {
    super(stop.evidence);
    this.stop = stop;
  }
}

export function recital(evidence: string): Stopped {
  return new Stopped({ recital: true, evidence });
}
