// Starts tiller beside the Lean 4 extension. All proving is the server's.

import { commands, workspace, type ExtensionContext } from "vscode";
import type { TextDocumentPositionParams } from "vscode-languageclient";

import { doctor } from "./doctor";
import { openPathSetting } from "./missing";
import { Server } from "./server";

const SERVER_COMMANDS = [
  "certificate",
  "stockCertificate",
  "search",
  "fill",
  "cancel",
  "init",
  "model",
];

let server: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const running = (server = new Server());
  const forward = (command: string) =>
    commands.registerCommand(command, (place?: TextDocumentPositionParams) =>
      running.execute(command, place),
    );
  context.subscriptions.push(
    ...SERVER_COMMANDS.map((name) => forward(`tiller.${name}`)),
    commands.registerCommand("tiller.restart", () => running.restart()),
    commands.registerCommand("tiller.openPathSetting", openPathSetting),
    commands.registerCommand("tiller.doctor", () => {
      doctor(running.log);
    }),
    commands.registerCommand("tiller.commands", () =>
      commands.executeCommand("workbench.action.quickOpen", ">tiller: "),
    ),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("tiller.path")) {
        await running.restart();
      } else if (change.affectsConfiguration("tiller")) {
        await running.configure();
      }
    }),
  );
  await running.restart();
}

export async function deactivate(): Promise<void> {
  await server?.dispose();
}
