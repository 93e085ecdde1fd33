import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { getInput, getState, saveState } from "@actions/core";

const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY, GITHUB_REF: ref, GITHUB_SHA: sha } = process.env;
const login = Buffer.from(`x-access-token:${getInput("token")}`).toString("base64");
// These last only as long as the step, as with `persist-credentials: false`.
const settings = [
  "safe.directory=*",
  `http.${server}/.extraHeader=Authorization: basic ${login}`,
  `url.${server}/.insteadOf=git@${new URL(server).hostname}:`,
].flatMap((setting) => ["-c", setting]);
const git = (...words) => execFileSync("git", [...settings, ...words], { stdio: "inherit" });

function checkOut() {
  if (existsSync(".git")) {
    git("clean", "--quiet", "-ffdx");
    git("reset", "--quiet", "--hard");
  } else {
    git("init", "--quiet");
    git("remote", "add", "origin", `${server}/${GITHUB_REPOSITORY}`);
  }
  const depth = getInput("fetch-depth") === "0" ? [] : [`--depth=${getInput("fetch-depth")}`];
  const everything = ["--tags", "+refs/heads/*:refs/remotes/origin/*"];
  if (existsSync(".git/shallow")) everything.unshift("--unshallow");
  const wanted = depth.length ? [...depth, "--no-tags"] : everything;
  git("fetch", "--quiet", "--no-recurse-submodules", "origin", ...wanted, sha);
  const branch = ref.match(/^refs\/heads\/(.*)/);
  git("checkout", "--quiet", "--force", ...(branch ? ["-B", branch[1]] : ["--detach"]), sha);

  if (["true", "recursive"].includes(getInput("submodules"))) {
    const recursive = getInput("submodules") === "recursive" ? ["--recursive"] : [];
    git("submodule", "--quiet", "sync", ...recursive);
    git("submodule", "--quiet", "update", "--init", "--force", ...depth, ...recursive);
  }
}

if (getState("hasRun")) {
  git("version");
} else {
  saveState("hasRun", true);
  checkOut();
}
