// Reads a list of workflows' texts. For each, prints the errors that GitHub's own parser finds,
// and the tokens that GitHub would send to a runner.
import { readFileSync } from "node:fs";
import { convertWorkflowTemplate, NoOperationTraceWriter, parseWorkflow } from "@actions/workflow-parser";

async function parse(content) {
  const { context, value } = parseWorkflow({ name: "workflow.yml", content }, new NoOperationTraceWriter());
  if (value) await convertWorkflowTemplate(context, value); // which checks needs, ids and events
  return { errors: context.errors.getErrors().map((error) => error.message), tokens: value };
}

Promise.all(JSON.parse(readFileSync(0, "utf8")).map(parse)).then((all) => console.log(JSON.stringify(all)));
