// One `tiller lsp` for the window, whatever projects are open in it.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { commands, window, workspace } from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  State,
  type DynamicFeature,
  type StaticFeature,
  type TextDocumentPositionParams,
} from "vscode-languageclient/node";

import { environment, program, serverSettings, wantsGhostText } from "./settings";
import { Status } from "./status";

class Client extends LanguageClient {
  /** The extension registers the server's commands itself, so that they exist when it is not running. */
  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== ExecuteCommandRequest.method) {
      super.registerFeature(feature);
    }
  }
}

function cursor(): TextDocumentPositionParams | undefined {
  const editors = [window.activeTextEditor, ...window.visibleTextEditors];
  const editor = editors.find((each) => each?.document.languageId === "lean4");
  // The walkthrough may fill the window, and its commands need only a project.
  const uri = editor?.document.uri ?? workspace.workspaceFolders?.at(0)?.uri;
  const { line, character } = editor?.selection.active ?? { line: 0, character: 0 };
  return uri && { textDocument: { uri: uri.toString() }, position: { line, character } };
}

async function refreshGhostText({
  textDocument,
  position,
}: TextDocumentPositionParams): Promise<void> {
  const now = cursor();
  const isStillThere =
    now?.textDocument.uri === textDocument.uri &&
    now.position.line === position.line &&
    now.position.character === position.character;
  if (isStillThere) {
    // VS Code would keep the item that it shows, wherever that stands in the new list.
    await commands.executeCommand("editor.action.inlineSuggest.hide");
    await commands.executeCommand("editor.action.inlineSuggest.trigger");
  }
}

async function reportMissing(): Promise<void> {
  const message =
    "The tiller program does not run: install it, or give its full path in tiller.path.";
  if (await window.showErrorMessage(message, "Open Settings")) {
    await commands.executeCommand("workbench.action.openSettings", "tiller.path");
  }
}

export class Server {
  readonly log = window.createOutputChannel("tiller", { log: true });
  private readonly status = new Status();
  /** Each start waits for the one before it, so that two servers never run. */
  private client = Promise.resolve<Client | undefined>(undefined);

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  async configure(): Promise<void> {
    const settings = { tiller: serverSettings() };
    await (
      await this.client
    )?.sendNotification(DidChangeConfigurationNotification.type, { settings });
  }

  /** A code action brings its place; a key or the palette means the cursor. */
  async execute(command: string, place = cursor()): Promise<void> {
    if (!(await this.client)?.isRunning()) {
      await this.restart();
    }
    await (
      await this.client
    )?.sendRequest(ExecuteCommandRequest.type, { command, arguments: [place] });
  }

  async dispose(): Promise<void> {
    await this.stop();
    this.status.dispose();
    this.log.dispose();
  }

  private async stop(): Promise<void> {
    // A server that does not answer `shutdown` is killed, which serves as well.
    await (await this.client)?.dispose().catch(() => undefined);
  }

  private async start(): Promise<Client | undefined> {
    // Not the workspace, where a relative path would name a program of the project's choosing.
    const options = { cwd: homedir(), env: environment() };
    const client = new Client(
      "tiller",
      { command: program(), args: ["lsp"], options },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "lean4" })),
        initializationOptions: serverSettings,
        outputChannel: this.log,
        middleware: {
          provideInlineCompletionItems: (document, position, context, token, next) =>
            wantsGhostText() ? next(document, position, context, token) : undefined,
          handleWorkDoneProgress: (token, progress, next) => {
            this.status.setWorking(token, progress.kind !== "end");
            next(token, progress);
          },
        },
      },
    );
    client.onNotification("tiller/completionsImproved", refreshGhostText);
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) {
        this.status.setRunning(newState === State.Running);
      }
    });
    try {
      // For a missing program the client would show three errors, none with a remedy.
      await promisify(execFile)(program(), ["--version"], options);
      await client.start();
      return client;
    } catch (error) {
      this.log.error(String(error));
      this.status.setRunning(false);
      void reportMissing();
      return undefined;
    }
  }
}
