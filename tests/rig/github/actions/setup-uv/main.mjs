import assert from "node:assert";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { addPath, getInput } from "@actions/core";

assert.equal(getInput("version"), "latest-known"); // the real action would check no other
const folder = `${process.env.RUNNER_TOOL_CACHE}/uv`;
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
// Links into uv's cache save much time, but need that cache to last.
const script = `#!/bin/sh
case " $* " in *" --no-cache "*) ;; *) export UV_LINK_MODE=symlink ;; esac
exec ${process.env.RIG_UV} "$@"
`;
writeFileSync(`${folder}/uv`, script, { mode: 0o755 });
addPath(folder);
