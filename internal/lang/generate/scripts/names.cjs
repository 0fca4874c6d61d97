// Prints the globals of JavaScript's hosts and of TypeScript's libraries, or the members of its primitives.
const path = require("node:path");
const [list, packages] = process.argv.slice(2);
const installed = (name) => path.join(packages, "node_modules", name);

function globals() {
  const ts = require(installed("typescript"));
  const file = installed("typescript/lib/lib.esnext.full.d.ts");
  const roots = [file, installed("typescript/lib/lib.webworker.d.ts"), installed("@types/node/index.d.ts")];
  const program = ts.createProgram(roots, { types: [], target: ts.ScriptTarget.ESNext });
  const meaning = ts.SymbolFlags.Value | ts.SymbolFlags.Type | ts.SymbolFlags.Namespace;
  const declared = program.getTypeChecker().getSymbolsInScope(program.getSourceFile(file), meaning);
  const hosts = Object.values(require(installed("globals")));
  return [...declared.map((symbol) => symbol.name), ...hosts.flatMap(Object.keys)];
}

function inherited() {
  return [Object, Function, String, Number].flatMap((type) => Object.getOwnPropertyNames(type.prototype));
}

console.log({ globals, inherited }[list]().filter((name) => /^[\w$]+$/.test(name)).join("\n"));
