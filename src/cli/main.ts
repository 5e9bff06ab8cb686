import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };

await new Command("seshi").version(manifest.version).parseAsync();
