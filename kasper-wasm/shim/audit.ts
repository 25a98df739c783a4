/** `audit.ts BUILD [PATH…]` prints what `kasper audit --json [PATH…]` does, from the WebAssembly in the folder BUILD. */

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Host } from "./host.ts";

interface Bindings {
  initSync(source: { module: Uint8Array }): unknown;
  audit(host: Host, call: string): string;
}

const [build = "", ...paths]: string[] = process.argv.slice(2);
const kasper: Bindings = await import(pathToFileURL(join(build, "kasper_wasm.js")).href);
kasper.initSync({ module: readFileSync(join(build, "kasper_wasm_bg.wasm")) });

const call: string = JSON.stringify({
  cwd: process.cwd(),
  environment: process.env,
  now: new Date(),
  key: [...randomBytes(16)],
  options: { paths },
});
process.stdout.write(`${kasper.audit(new Host(), call)}\n`);
