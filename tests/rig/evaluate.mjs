// Reads {expressions, context} and prints each value, by GitHub's own evaluator.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { Evaluator, Lexer, Parser, data } = await import(pathToFileURL(process.argv[2]));
const input = JSON.parse(readFileSync(0, "utf8"));
const context = JSON.parse(JSON.stringify(input.context), data.reviver);

const values = input.expressions.map((text) => {
  const tree = new Parser(new Lexer(text).lex().tokens, Object.keys(input.context), []).parse();
  return new Evaluator(tree, context).evaluate().coerceString();
});
console.log(JSON.stringify(values));
