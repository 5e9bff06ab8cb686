// Builds the one bundle that the plugin and the installed command share: `node scripts/bundle.ts [FOLDER]`.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { thirdPartyLicenses } from "./licenses.ts";

const root = join(import.meta.dirname, "..");

/** Importing a built-in module reads all of its lazy exports, which loads much of Node. Asking for it does not. */
const lazyBuiltins: Plugin = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

export async function bundle(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  const command = await build({
    absWorkingDir: root,
    entryPoints: ["src/cli/main.ts"],
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    // Each command loads only the chunks that it needs.
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node24",
    minify: true,
    // Chunk names hash their sources' paths, which must not depend on where node_modules really is.
    preserveSymlinks: true,
    plugins: [lazyBuiltins],
    external: ["bufferutil", "utf-8-validate", "pg-native"],
    banner: { js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    metafile: true,
    logLevel: "warning",
  });
  const page = await build({
    absWorkingDir: root,
    entryPoints: [
      "src/web/page/index.html",
      "src/web/page/icon.svg",
      "src/web/page/main.tsx",
      "src/web/page/style.css",
    ],
    outdir: join(outdir, "page"),
    loader: { ".html": "copy", ".svg": "copy" },
    bundle: true,
    format: "esm",
    target: ["chrome123", "firefox121", "safari17.5"],
    minify: true,
    preserveSymlinks: true,
    metafile: true,
    logLevel: "warning",
  });
  writeFileSync(join(outdir, "THIRD-PARTY-LICENSES.txt"), thirdPartyLicenses(root, [command.metafile, page.metafile]));
}

if (import.meta.main) await bundle(process.argv[2] ?? join(root, "plugin/dist"));
