/** A caller's own name for a job, such as a commit's id. It holds within the caller's account. */
export const JOB_KEY = /^[!-~]{1,200}$/;
export const JOB_KEY_FORM = "1 to 200 ASCII letters, digits or signs, with no space";
