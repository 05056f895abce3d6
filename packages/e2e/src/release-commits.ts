/** The commit of each release. `.ci/run` reads them from here. */
export const RELEASE_COMMITS = {
  1: "8ebc87154621d9d22d8b3690fa4405a3f4b310f4",
  2: "6f643b6c6a572018c8d625c6f868db65e0c8ce8e",
} as const;

export type ReleaseNumber = keyof typeof RELEASE_COMMITS;
