// The editor's settings, as the server takes them.

import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { workspace } from "vscode";

/** Only these reach the server. Those that name a program, a model or a server have machine scope. */
const FORWARDED = { lean: ["workers"], model: ["name", "server"], search: ["thoughts", "timeout"] };

/** What the user has set in the editor. The rest is left to tiller's configuration file. */
export function serverSettings(): object {
  const tables = Object.entries(FORWARDED).map(([table, keys]): [string, object] => {
    const section = workspace.getConfiguration(`tiller.${table}`);
    const isSet = (key: string): boolean => {
      const found = section.inspect(key);
      return (found?.workspaceValue ?? found?.globalValue ?? "") !== "";
    };
    return [table, Object.fromEntries(keys.filter(isSet).map((key) => [key, section.get(key)]))];
  });
  return Object.fromEntries(tables);
}

export function wantsGhostText(): boolean {
  return workspace.getConfiguration("tiller").get("ghostText", true);
}

export function program(): string {
  const path = workspace.getConfiguration("tiller").get<string>("path") || "tiller";
  return path.replace(/^~(?=\/)/, homedir());
}

/** An editor started from the desktop may lack the folders that installers add to a shell's PATH. */
export function environment(): NodeJS.ProcessEnv {
  const usual = [".cargo", ".local", ".elan"].map((folder) => join(homedir(), folder, "bin"));
  return { ...process.env, PATH: [process.env.PATH ?? [], usual].flat().join(delimiter) };
}
