/** `.ci/run` names it too. */
export const RELEASE_1_COMMIT = "8ebc87154621d9d22d8b3690fa4405a3f4b310f4";
