// Reads {expressions, context} and prints each value, by GitHub's own evaluator.
// With onlyParse, it prints whether each one parses.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { Evaluator, Lexer, Parser, data } = await import(pathToFileURL(process.argv[2]));
const input = JSON.parse(readFileSync(0, "utf8"));
const context = JSON.parse(JSON.stringify(input.context), data.reviver);

const parse = (text) => new Parser(new Lexer(text).lex().tokens, Object.keys(input.context), []).parse();

function parses(text) {
  try {
    return Boolean(parse(text));
  } catch {
    return false;
  }
}

const evaluate = (text) => new Evaluator(parse(text), context).evaluate().coerceString();
console.log(JSON.stringify(input.expressions.map(input.onlyParse ? parses : evaluate)));
