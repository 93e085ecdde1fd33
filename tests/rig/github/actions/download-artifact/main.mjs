import client from "@actions/artifact";
import { getInput, setFailed } from "@actions/core";
import { minimatch } from "minimatch";

async function download(name, pattern, path) {
  const found = name
    ? [(await client.getArtifact(name)).artifact]
    : (await client.listArtifacts()).artifacts.filter((each) => minimatch(each.name, pattern));
  // Like the real action, it gives each match a folder, unless they are merged or there is only one.
  const isMerged = getInput("merge-multiple") === "true" || found.length === 1;
  for (const each of found) {
    await client.downloadArtifact(each.id, { path: isMerged ? path : `${path}/${each.name}` });
  }
}

download(getInput("name"), getInput("pattern"), getInput("path")).catch(setFailed);
