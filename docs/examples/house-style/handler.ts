const KEBAB_CASE = /^[a-z\d]+([-.][a-z\d]+)*$/;

export default function checkName({ path }: { path: string }): { follows: boolean } {
  return { follows: KEBAB_CASE.test(path.slice(path.lastIndexOf("/") + 1)) };
}
