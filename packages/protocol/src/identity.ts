/** What `skapi identity` and `skapi doctor` ask of the bridge when it runs alone. */
export type IdentityRequest =
  /** Writes the whole agent to a new file and disables this home. The daemon must be stopped. */
  | { action: "export"; file: string }
  /** Fills an unused home from such a file, as the inbox's only installation. Daemon stopped. */
  | { action: "import"; file: string }
  /** Replaces the XMTP database and every installation with a fresh one. Daemon stopped. */
  | { action: "reinstall"; network?: string | undefined }
  | { action: "installations"; network?: string | undefined }
  /** Revokes these installations (an id's unambiguous start will do), or all but this home's. */
  | { action: "revoke"; installations?: string[] | undefined; network?: string | undefined }
  /** Loads the native binding and looks at the files. Needs no network, and changes nothing. */
  | { action: "probe" };

export interface Installation {
  id: string;
  /** Epoch milliseconds, by the clock of the machine that registered it. */
  createdAt: number | null;
  /** Whether it is this home's. */
  current: boolean;
}

interface Installed {
  /** The inbox id. */
  id: string;
  /** On the first network that took one. */
  installation: string;
  revoked: string[];
  /** The networks that could not be reached, while another could. */
  skipped: { network: string; problem: string }[];
}

export interface IdentityResults {
  export: { id: string; file: string; bytes: number };
  import: Installed & {
    name: string;
    network: string;
    /** Where the export's `config.yaml` was put, when the home had another of its own. */
    configAside: string | null;
  };
  reinstall: Installed;
  installations: { id: string; network: string; installations: Installation[]; limit: number };
  revoke: { id: string; revoked: string[] };
  probe: {
    /** Why the XMTP SDK's native binding does not load, with the fix. */
    bindingProblem: string | null;
    /** Why the bridge would refuse to start in this home, with the fix. */
    identityProblem: string | null;
    /** The inbox id. Null in a home that has never run. */
    id: string | null;
    /** The size of the XMTP databases. */
    databaseBytes: number;
  };
}

export type IdentityResult<Request extends IdentityRequest = IdentityRequest> =
  IdentityResults[Request["action"]];
