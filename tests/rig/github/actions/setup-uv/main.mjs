import assert from "node:assert";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { addPath, getInput } from "@actions/core";

assert.equal(getInput("version"), "latest-known"); // the real action would check no other
const folder = `${process.env.RUNNER_TOOL_CACHE}/uv`;
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
symlinkSync(process.env.RIG_UV, `${folder}/uv`);
addPath(folder);
