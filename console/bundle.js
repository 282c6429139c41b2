// node bundle.js FOLDER: writes there the files that src/console/files.cc embeds.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { argv } from "node:process";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const folder = argv[2];
const { outputFiles } = await build({
  entryPoints: { console: "src/main.tsx" },
  outdir: folder,
  write: false,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome117", "firefox121", "safari17"],
  logLevel: "warning",
});

mkdirSync(folder, { recursive: true });
for (const { path, contents } of outputFiles) {
  writeFileSync(join(folder, `${basename(path)}.gz`), gzipSync(contents, { level: 9 }));
}
for (const name of ["index.html", "icon.svg"]) {
  writeFileSync(join(folder, name), readFileSync(join("src", name)));
}
