// One `tiller lsp` for the window, whatever projects are open in it.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { window } from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  State,
  type DynamicFeature,
  type StaticFeature,
} from "vscode-languageclient/node";

import { cursor } from "./cursor";
import { MissingProgram } from "./missing";
import { environment, program, serverSettings } from "./settings";
import { Status } from "./status";
import { Suggestions } from "./suggestions";

class Client extends LanguageClient {
  /** The extension registers the server's commands itself, so that they exist when it is not running. */
  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== ExecuteCommandRequest.method) {
      super.registerFeature(feature);
    }
  }
}

export class Server {
  readonly log = window.createOutputChannel("tiller", { log: true });
  private readonly status = new Status();
  private readonly missing = new MissingProgram();
  private readonly suggestions = new Suggestions();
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
    this.missing.clear();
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
          ...this.suggestions.middleware,
          handleWorkDoneProgress: (token, progress, next) => {
            this.status.setWorking(token, progress.kind !== "end");
            next(token, progress);
          },
        },
      },
    );
    client.onNotification("tiller/completionsImproved", this.suggestions.refresh);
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
      this.missing.report();
      return undefined;
    }
  }
}
