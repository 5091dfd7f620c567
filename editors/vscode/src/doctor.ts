// `tiller doctor`, for the project of the file in view.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { window, workspace, type OutputChannel } from "vscode";

import { environment, program } from "./settings";

export function doctor(output: OutputChannel): void {
  const file = window.activeTextEditor?.document.uri;
  const folder =
    file?.scheme === "file" ? dirname(file.fsPath) : workspace.workspaceFolders?.at(0)?.uri.fsPath;
  output.show(true);
  const options = { cwd: homedir(), env: environment() };
  execFile(program(), ["doctor", folder ?? "."], options, (error, findings) => {
    output.appendLine(`tiller doctor\n${findings || String(error?.message)}`);
  });
}
