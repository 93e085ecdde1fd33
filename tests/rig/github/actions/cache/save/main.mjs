import { saveCache } from "@actions/cache";
import { getInput, setFailed } from "@actions/core";

saveCache([getInput("path")], getInput("key")).catch(setFailed);
