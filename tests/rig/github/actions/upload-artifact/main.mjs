import { statSync } from "node:fs";
import { dirname } from "node:path";
import client, { ArtifactNotFoundError } from "@actions/artifact";
import { getInput, setFailed } from "@actions/core";
import { create } from "@actions/glob";

async function upload(name, path) {
  const globber = await create(path, { excludeHiddenFiles: true });
  const files = (await globber.glob()).filter((file) => !statSync(file).isDirectory());
  if (!files.length) {
    if (getInput("if-no-files-found") === "error") setFailed(`nothing matches ${path}`);
    return;
  }
  if (getInput("overwrite") === "true") {
    await client.deleteArtifact(name).catch((error) => {
      if (!(error instanceof ArtifactNotFoundError)) throw error;
    });
  }
  const [top] = globber.getSearchPaths();
  const retentionDays = Number(getInput("retention-days"));
  await client.uploadArtifact(name, files, top === files[0] ? dirname(top) : top, { retentionDays });
}

upload(getInput("name"), getInput("path")).catch(setFailed);
