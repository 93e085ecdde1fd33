import { restoreCache } from "@actions/cache";
import { getInput, getMultilineInput, setFailed, setOutput } from "@actions/core";

restoreCache([getInput("path")], getInput("key"), getMultilineInput("restore-keys"))
  .then((found) => found && setOutput("cache-hit", found === getInput("key")))
  .catch(setFailed);
